"""A modal or a "not" reaches a coordinated verb only if that verb has no tense of its own.

So "not" belongs to both verbs of "did not call or write", but only to the first of "did not call
but wrote". The role head often gives it to both.
"""

from collections.abc import Sequence

AUXILIARY_ROLES = frozenset(["ARGM-MOD", "ARGM-NEG"])


def reaches_predicate(tags: Sequence[str]) -> bool:
    """`tags` are the Penn tags from the modal or negation up to the predicate, with both."""
    conjunction = max((i for i, tag in enumerate(tags) if tag == "CC"), default=0)
    before = [tag for tag in tags[:conjunction] if tag.startswith("VB")]
    after = [tag for tag in tags[conjunction + 1 :] if tag != "RB"]
    if not before or not after:
        return True
    if after == ["VBD"] and "VB" not in before:
        return True  # it may be a participle that was mistagged, as in "was not hurt or robbed"
    return after[0] not in ("MD", "VBZ", "VBD")
