"""From a batch's frames to statements: one for each verb and conjunct, and each apposition."""

from collections.abc import Iterator, Sequence
from itertools import product

import msgspec
from msgspec.structs import replace

from polytag.bundle.rolesets import Roleset
from polytag.tasks.triples.clauses import Clause, read_clause
from polytag.tasks.triples.roles import Role
from polytag.tasks.triples.tree import NOUN_TAGS, Phrase, Tree
from polytag.tasks.triples.verbs import VerbGroup, continues, is_negative

_MOST_COMBINATIONS = 12  # of subjects and objects; more are left together in one statement


class Frames(msgspec.Struct, frozen=True, gc=False):
    verbs: list[int]  # each predicate's row
    rolesets: Sequence[Roleset | None]
    roles: list[list[Role]]
    # For a predicate that opens a list's item: the row at which its sentence starts.
    items: dict[int, int]


class Statement(msgspec.Struct, frozen=True, gc=False):
    clause: Clause  # an apposition's has no words in its verb group
    is_negated: bool
    under: Roleset | None


def find_statements(tree: Tree, frames: Frames, entity_at: Sequence[int]) -> Iterator[Statement]:
    """`entity_at` has, for each row, the number of its entity or -1."""
    clauses = _read_clauses(tree, frames)
    holders = _holders(tree, frames)
    for clause in clauses:
        head = tree.clause_head(clause.group.verb)
        while head not in holders and tree.relations[head] == "conj":
            head = tree.heads[head]
        subjects = (
            _conjuncts(tree, clause.subject, entity_at) if clause.object else [clause.subject]
        )
        objects = _conjuncts(tree, clause.object, entity_at)
        if len(subjects) * len(objects) > _MOST_COMBINATIONS:
            subjects, objects = [clause.subject], [clause.object]
        under = (
            None if clause.group.modal == tree.heads[head] else holders.get(head)
        )  # as in "has to"
        for subject, object_ in product(subjects, objects):
            core = [subject, object_, *(each for each in clause.details if each.label[3] != "M")]
            is_negated = clause.group.is_denied or any(
                is_negative(tree, r.phrase.head) for r in core if r
            )
            own = replace(clause, subject=subject, object=object_)
            yield Statement(own, is_negated, under)


def find_appositions(tree: Tree, sureness: Sequence[float]) -> Iterator[Statement]:
    """(Acme; is; a toolmaker). `sureness` has the probability of each row's relation."""
    for row, relation in enumerate(tree.relations):
        head = tree.heads[row]
        if relation == "appos" and head < row and {tree.tags[row], tree.tags[head]} <= NOUN_TAGS:
            first = tree.phrase(head, without=("nsubj", "cop"), before=row)
            second = tree.phrase(row)
            if tree.tags[second.start - 1] == "-LRB-":  # an acronym, or an aside
                continue
            if first.end == second.start and tree.tags[row].startswith("NNP"):
                first, second = second, first  # "the poet Burns" says that Burns is a poet
            subject, object_ = (
                Role("ARG1", first, sureness[row]),
                Role("ARG2", second, sureness[row]),
            )
            yield Statement(
                Clause(VerbGroup(row, [], set(), False, None), None, subject, object_, []),
                False,
                None,
            )


def _read_clauses(tree: Tree, frames: Frames) -> list[Clause]:
    """Each clause is read after the one that leads it, which is higher in the tree or the list."""
    light = {
        verb
        for verb, roles in zip(frames.verbs, frames.roles, strict=True)
        if {role.label for role in roles} == {"V", "ARGM-PRR"}
    }
    wanted = {
        tree.clause_head(verb): (verb, roleset, roles)
        for verb, roleset, roles in zip(frames.verbs, frames.rolesets, frames.roles, strict=True)
        if _is_stated(tree, verb, roles, light)
    }
    leaders = {head: _leader(tree, head) for head in wanted}
    previous = None
    for head, (verb, _, _) in wanted.items():
        if (
            verb in frames.items
            and previous is not None
            and wanted[previous][0] >= frames.items[verb]
        ):
            leaders[head] = previous
        if verb in frames.items or tree.relations[head] == "root":
            previous = head

    clauses: dict[int, Clause | None] = {}
    for first in wanted:
        waiting, head = [], first
        while head in wanted and head not in clauses:
            clauses[head] = None
            waiting.append(head)
            head = leaders[head]
        for head in reversed(waiting):
            verb, roleset, roles = wanted[head]
            leader = clauses.get(leaders[head])
            clauses[head] = read_clause(tree, verb, roleset, _with_light_verb(roles), leader)
    completed = {leaders[head] for head in wanted if continues(tree, head)}
    stated = (clause for head, clause in clauses.items() if head not in completed)
    return [each for each in stated if each and (each.subject or each.object)]


def _is_stated(tree: Tree, verb: int, roles: list[Role], light: set[int]) -> bool:
    """Verbs state things, and so does the noun in "made an offer", in place of its light verb."""
    if tree.tags[verb].startswith("VB"):
        return verb not in light and tree.relations[verb] not in (
            "amod",
            "compound",
            "case",
            "aux",
        )
    return any(role.label == "ARGM-LVB" and role.phrase.head in light for role in roles)


def _with_light_verb(roles: list[Role]) -> list[Role]:
    return [replace(role, label="V") if role.label == "ARGM-LVB" else role for role in roles]


def _leader(tree: Tree, head: int) -> int:
    return tree.heads[head] if tree.relations[head] in ("conj", "xcomp", "advcl") else -1


def _holders(tree: Tree, frames: Frames) -> dict[int, Roleset | None]:
    """By a clause's head, the roleset of the frame that it is a numbered argument or purpose of."""
    holders = {}
    for verb, roleset, roles in zip(frames.verbs, frames.rolesets, frames.roles, strict=True):
        own = tree.clause_head(verb)
        for child in tree.dependents(verb, ("xcomp", "ccomp")):
            holders[child] = roleset
        for role in roles:
            label, phrase = role.label, role.phrase
            is_held = label.removeprefix("C-")[3:4].isdigit() or label == "ARGM-PRP"
            is_noun = tree.relations[own] in ("acl", "acl:relcl") and tree.heads[own] == phrase.head
            if is_held and phrase.head != own and not is_noun and tree.is_clause(phrase):
                holders[phrase.head] = roleset
    return holders


def _conjuncts(tree: Tree, role: Role | None, entity_at: Sequence[int]) -> list[Role | None]:
    """Split "Beta and Gamma", but not "Johnson and Johnson", "its owner and chief" or "A or B"."""
    if role is None or tree.tags[head := role.phrase.head] not in NOUN_TAGS:
        return [role]
    rows = [row for row in tree.dependents(head, ("conj",)) if row < role.phrase.end]
    if not rows or tree.is_clause(role.phrase):
        return [role]
    phrases = [tree.phrase(row) for row in rows]
    joined_by = {tree.lemmas[each] for row in rows for each in tree.dependents(row, ("cc",))}
    are_apart = all(
        tree.tags[each.head] in NOUN_TAGS
        and (entity_at[each.head] < 0 or entity_at[each.head] != entity_at[head])
        and not (tree.tags[each.start] == "NN" and tree.tags[role.phrase.start] in ("DT", "PRP$"))
        for each in phrases
    )
    if not are_apart or not joined_by <= {"and", "nor"} or phrases[-1].end != role.phrase.end:
        return [role]
    first = Phrase(role.phrase.start, tree.phrase(head, before=rows[0]).end, head)
    return [replace(role, phrase=phrase) for phrase in (first, *phrases)]
