"""Mends a frame's roles with the tree, so that they can stand in a statement of their own."""

import msgspec
from msgspec.structs import replace

from polytag.tasks.triples.tree import NOUN_CLAUSES, SUBJECTS, Phrase, Tree

FROM_TREE = 0.5  # stands for the score of a role that the role head missed and the tree supplies

_NOT_PARTICIPANTS = frozenset(["V", "C-V", "ARGM-NEG", "ARGM-MOD", "ARGM-DIS", "ARGM-LVB"])
_CONDITIONS = frozenset(["if", "unless", "provide", "provided", "whether", "without", "long"])


class Role(msgspec.Struct, frozen=True, gc=False):
    label: str
    phrase: Phrase
    score: float

    @property
    def is_numbered(self) -> bool:
        return self.label[3:4].isdigit()


def participants(tree: Tree, head: int, roles: list[Role]) -> list[Role]:
    """The roles that a statement lists, for the clause whose head word is `head`."""
    labels = {role.label for role in roles}
    kept = []
    for role in roles:
        if role.label.startswith("R-"):
            # A relative pronoun stands for its noun, which the role head has usually marked too.
            if role.label[2:] not in labels and tree.relations[head] in NOUN_CLAUSES:
                noun = tree.phrase(tree.heads[head], before=head)
                kept.append(Role(role.label[2:], noun, FROM_TREE))
        elif role.label not in _NOT_PARTICIPANTS and not _is_aside(tree, role):
            kept.append(_without_afterthought(tree, role))
    # A phrase such as "as a gift" is not lost where the role head missed it.
    missed = (_with_preposition(tree, row) for row in tree.dependents(head, ("obl",)))
    return kept + [Role("ARGM-ADV", each, FROM_TREE) for each in missed if _is_free(each, roles)]


def _with_preposition(tree: Tree, noun: int) -> Phrase:
    phrase = tree.phrase(noun)
    return replace(phrase, start=min([phrase.start, *tree.dependents(noun, ("case",))]))


def _is_free(phrase: Phrase, roles: list[Role]) -> bool:
    return all(r.phrase.end <= phrase.start or phrase.end <= r.phrase.start for r in roles)


def missed_object(tree: Tree, verb: int, roles: list[Role]) -> Role | None:
    """The tree's object or complement of a verb, if no role holds it and one is free for it."""
    label = next((x for x in ("ARG1", "ARG2") if all(role.label != x for role in roles)), None)
    for row in tree.dependents(verb, ("obj", "xcomp", "ccomp")) if label else ():
        phrase = tree.phrase(row)
        if label and _is_free(phrase, roles) and phrase.start > verb:
            return Role(label, phrase, FROM_TREE)
    return None


def described(tree: Tree, head: int, subject: Role) -> Role:
    """In "Beta is a firm that makes drills", or "Beta, a firm that", it is Beta that makes them."""
    noun = subject.phrase.head
    if tree.relations[head] not in (*NOUN_CLAUSES, "conj") or tree.tags[noun] not in ("NN", "NNS"):
        return subject
    if tree.relations[noun] == "appos":
        return replace(subject, phrase=tree.phrase(tree.heads[noun], before=noun))
    owners = tree.dependents(noun, SUBJECTS)
    if owners and tree.dependents(noun, ("cop",)) and tree.tags[owners[0]] in ("NNP", "NNPS"):
        return replace(subject, phrase=tree.phrase(owners[0]))
    return subject


def _is_aside(tree: Tree, role: Role) -> bool:
    """A clause such as "although it rained" is a statement of its own. A condition is a detail."""
    if role.phrase.end - role.phrase.start == 1 and tree.tags[role.phrase.head] == "WRB":
        return tree.relations[tree.heads[role.phrase.head]] != "root"  # "when", outside a question
    if role.label not in ("ARGM-ADV", "ARGM-PRD") or not tree.is_clause(role.phrase):
        return False
    return _CONDITIONS.isdisjoint(tree.lemmas[role.phrase.start : role.phrase.start + 3])


def _without_afterthought(tree: Tree, role: Role) -> Role:
    """Leave off a clause after a comma, as in "Beta, which makes drills", which is stated apart."""
    phrase = role.phrase
    if phrase.end - phrase.start > 3 and not tree.is_clause(phrase):
        for row in range(phrase.head + 1, phrase.end - 2):
            if tree.tags[row] == "," and tree.tags[row + 1] in (
                "WDT",
                "WP",
                "WP$",
                "WRB",
                "VBN",
                "VBG",
            ):
                return replace(role, phrase=replace(phrase, end=row))
    return role
