"""A frame as a clause: which of its roles is the subject, and which the object."""

import msgspec
from msgspec.structs import replace

from polytag.bundle.rolesets import Roleset
from polytag.tasks.triples.roles import FROM_TREE, Role, described, missed_object, participants
from polytag.tasks.triples.tree import NOUN_CLAUSES, SUBJECTS, Tree
from polytag.tasks.triples.verbs import VerbGroup, continues, is_passive, read_verb_group


class Clause(msgspec.Struct, frozen=True, gc=False):
    group: VerbGroup
    roleset: Roleset | None
    subject: Role | None
    object: Role | None
    details: list[Role]


def read_clause(
    tree: Tree, verb: int, roleset: Roleset | None, roles: list[Role], leader: Clause | None
) -> Clause:
    """`leader` is the clause that this one may share a subject with, and perhaps auxiliaries."""
    head = tree.clause_head(verb)
    own = participants(tree, head, roles)
    subject = _subject(tree, verb, own) or _borrowed_subject(tree, verb, roleset, own, leader)
    others = [
        replace(role, label=role.label[2:]) if role.label.startswith("C-") else role
        for role in own
        if not (subject and role.phrase.head == subject.phrase.head)
    ]
    object_ = _object(tree, others) or missed_object(tree, verb, [*own, *filter(None, [subject])])
    details = [role for role in others if role is not object_]
    if leader and continues(tree, head):
        # "has agreed" and "to buy" make one relation, with the details of both.
        details += [r for r in leader.details if not r.is_numbered and r.phrase.end <= verb]
        if subject and leader.subject:
            subject = replace(leader.subject, label=subject.label)
    group = read_verb_group(tree, verb, roles, leader.group if leader else None)
    return Clause(group, roleset, subject and described(tree, head, subject), object_, details)


def _subject(tree: Tree, verb: int, roles: list[Role]) -> Role | None:
    """The role that holds the tree's subject, or else the lowest numbered one before the verb."""
    numbered = [role for role in roles if role.is_numbered]
    for row in tree.dependents(tree.clause_head(verb), SUBJECTS):
        for role in numbered:
            if role.phrase.start <= row < role.phrase.end:
                return role

    def may_be_subject(role: Role) -> bool:
        if role.label == "ARG0":
            return not is_passive(tree, verb)
        # One that follows is the subject of a main clause, as in "Founded in 1990, Acme grew".
        is_elsewhere = (
            tree.relations[role.phrase.head] in SUBJECTS and tree.heads[role.phrase.head] != verb
        )
        return role.phrase.start < verb or is_elsewhere

    return min(filter(may_be_subject, numbered), key=lambda role: role.label, default=None)


def _borrowed_subject(
    tree: Tree, verb: int, roleset: Roleset | None, roles: list[Role], leader: Clause | None
) -> Role | None:
    """A subject that the role head missed, under the lowest role that is still free."""
    head = tree.clause_head(verb)
    relation, above = tree.relations[head], tree.heads[head]
    subjects = [row for row in tree.dependents(head, SUBJECTS) if tree.tags[row][0] != "W"]
    if relation == "xcomp":  # in "asked her to go" the object goes
        subjects += tree.dependents(above, ("obj", "iobj"))
    if subjects:
        phrase = tree.phrase(subjects[0])
    elif relation in NOUN_CLAUSES and (relation == "acl:relcl" or tree.tags[verb] != "VB"):
        phrase = tree.phrase(above, before=head)
    elif leader and leader.subject:
        phrase = leader.subject.phrase
    else:
        return None
    taken = {role.label for role in roles} | ({"ARG0"} if is_passive(tree, verb) else set())
    possible = roleset.meanings if roleset else ("ARG0", "ARG1")
    label = next(
        (each for each in ("ARG0", "ARG1") if each in possible and each not in taken), None
    )
    return Role(label, phrase, FROM_TREE) if label else None


def _object(tree: Tree, roles: list[Role]) -> Role | None:
    """What is acted on, or else who acts in a passive, or else another role with no preposition."""
    by_label = {role.label: role for role in reversed(roles)}
    bare = (r for r in roles if r.is_numbered and tree.tags[r.phrase.start] not in ("IN", "TO"))
    return by_label.get("ARG1") or by_label.get("ARG0") or by_label.get("ARG2") or next(bare, None)
