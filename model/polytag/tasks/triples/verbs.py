"""A clause's verb group: its auxiliaries, its modal, and whether it is negated."""

import msgspec

from polytag.tasks.triples.roles import Role
from polytag.tasks.triples.tree import NOUN_TAGS, SUBJECTS, Tree

_AUXILIARIES = frozenset(["aux", "aux:pass"])
_NEGATIONS = frozenset(["not", "n't", "never", "neither", "nor", "without"])
_NEGATIVE_PRONOUNS = frozenset(["nobody", "nothing", "none", "neither", "nowhere", "no-one"])
# "In no event" and its like negate a clause. "With no help" and "no doubt" do not.
_OCCASIONS = frozenset("event case circumstance time point stage account way means respect".split())


class VerbGroup(msgspec.Struct, frozen=True, gc=False):
    verb: int
    words: list[int]  # the rows of the verb and its particle
    helpers: set[int]  # the rows of its auxiliaries and its "not"
    is_denied: bool  # by a "not" or the like, and not just by a subject such as "nobody"
    modal: int | None


def read_verb_group(
    tree: Tree, verb: int, roles: list[Role], leader: VerbGroup | None
) -> VerbGroup:
    """`leader` is the group of the verb that this one completes or is coordinated with."""
    head = tree.clause_head(verb)
    words = [
        x for r in roles if r.label in ("V", "C-V") for x in range(r.phrase.start, r.phrase.end)
    ]
    negations = _negations(tree, head, roles)
    helpers = {*tree.dependents(head, _AUXILIARIES), *negations}
    helpers.update(r.phrase.head for r in roles if r.label == "ARGM-MOD" and r.phrase.head < verb)
    modal = next((row for row in sorted(helpers) if tree.tags[row] == "MD"), None)
    is_denied = bool(negations) or any(_is_no_occasion(tree, role.phrase.head) for role in roles)
    if leader and continues(tree, head):
        helpers.update(leader.helpers, leader.words, tree.dependents(head, ("mark",)))
        modal = leader.verb if tree.lemmas[leader.verb] == "have" else leader.modal
        is_denied |= leader.is_denied
    elif leader and modal in (None, leader.modal) and _shares_auxiliaries(tree, verb, leader.verb):
        helpers.update(
            x for x in leader.helpers if not (negations and tree.lemmas[x] in _NEGATIONS)
        )
        modal = leader.modal
        is_denied |= leader.is_denied
    return VerbGroup(verb, words, helpers - {verb}, is_denied, modal)


def continues(tree: Tree, head: int) -> bool:
    """Whether a clause completes the verb before it, with the same subject: "failed to buy"."""
    first = tree.heads[head]
    return (
        tree.relations[head] == "xcomp"
        and first < head
        and tree.tags[first].startswith("VB")
        and not tree.dependents(first, ("obj", "iobj"))
    )


def is_negative(tree: Tree, noun: int) -> bool:
    """Whether a noun phrase denies its clause: "nobody", "no buyer", "neither Acme nor Beta"."""
    if tree.relations[noun] == "conj" and tree.tags[tree.heads[noun]] in NOUN_TAGS:
        noun = tree.heads[noun]
    if tree.lemmas[noun] in _NEGATIVE_PRONOUNS:
        return True
    return tree.tags[noun] in NOUN_TAGS and any(
        tree.lemmas[child] in ("no", "neither") and tree.relations[child] in ("det", "cc:preconj")
        for child in tree.children[noun]
    )


def is_passive(tree: Tree, verb: int) -> bool:
    auxiliaries = tree.dependents(verb, _AUXILIARIES)
    if not auxiliaries and tree.relations[verb] == "conj":
        auxiliaries = tree.dependents(tree.heads[verb], _AUXILIARIES)
    is_perfect = bool(auxiliaries) and tree.lemmas[auxiliaries[-1]] == "have"
    return tree.tags[verb] == "VBN" and tree.relations[verb] != "cop" and not is_perfect


def _negations(tree: Tree, head: int, roles: list[Role]) -> list[int]:
    """The words that negate a verb. The "not" of "not only" does not."""
    rows = [x for r in roles if r.label == "ARGM-NEG" for x in range(r.phrase.start, r.phrase.end)]
    for child in tree.dependents(head, ("advmod", "cc", "cc:preconj", "mark")):
        if tree.lemmas[child] in _NEGATIONS:
            rows.append(child)
        elif tree.lemmas[child] in ("long", "longer") and tree.lemma_beside(child, -1) == "no":
            rows += child - 1, child
    return [x for x in rows if tree.lemma_beside(x, 1) not in ("only", "just", "merely")]


def _is_no_occasion(tree: Tree, noun: int) -> bool:
    return tree.lemmas[noun] in _OCCASIONS and is_negative(tree, noun)


def _shares_auxiliaries(tree: Tree, verb: int, leader: int) -> bool:
    """As "keep" does in "shall not sublet or keep", but not "left" in "did not wait but left"."""
    head = tree.clause_head(verb)
    stands_alone = any(
        tree.relations[child] in SUBJECTS
        or tree.relations[child] == "mark"
        or tree.lemmas[child] == "but"
        for child in tree.children[head]
    )
    first_word = min([verb, *tree.dependents(head, _AUXILIARIES)])
    is_alike = tree.tags[first_word] in ("VB", "VBP", tree.tags[leader])
    is_level = tree.relations[head] not in ("advcl", "xcomp") or tree.tags[verb] == "VB"
    return is_alike and is_level and not stands_alone
