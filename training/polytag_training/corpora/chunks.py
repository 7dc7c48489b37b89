"""Chunks from trees, by the conventions of CoNLL-2000 (Tjong Kim Sang and Buchholz, 2000).

A chunk runs from the start of a phrase to its head. What follows the head is chunked apart.
"""

from collections.abc import Iterator, Sequence

from polytag.results import tags_of
from polytag_training.corpora.trees import Tree
from polytag_training.data.examples import Span

_OUTSIDE = {",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "CC", "SYM", "SU", "CODE"}
_PLAIN_LABELS = {"NML": "NP", "NX": "NP", "QP": "NP", "NAC": "NP", "JJP": "ADJP"}
_MODIFIERS = {
    "NP": {"NML", "NX", "QP", "NAC", "ADJP", "WHADJP", "JJP"},
    "ADJP": {"QP", "NML", "JJP"},
    "ADVP": {"QP"},
}
_WORDS_ONLY = {"PP", "SBAR", "PRT", "INTJ", "CONJP", "LST"}
_LOOSE_WORDS = {"NN": "NP", "PR": "NP", "CD": "NP", "JJ": "ADJP", "RB": "ADVP", "UH": "INTJ"}


def chunk_tags(tree: Tree) -> list[str]:
    leaves = tree.leaves()
    spans: list[Span] = []
    for span in _chunks(tree):
        # A possessive opens the next noun phrase: [NP the town] [NP 's mayor].
        last = spans[-1] if spans else None
        if last and leaves[last.end - 1].label == "POS" and span[::2] == (last.end, "NP"):
            spans[-1] = last._replace(end=span.end)
        else:
            spans.append(span)
    return tags_of(spans, len(leaves))


def _chunks(tree: Tree) -> Iterator[Span]:
    label = tree.label.removeprefix("WH")
    label = _PLAIN_LABELS.get(label, label)
    if tree.word is not None:
        if tree.label == "POS":
            yield _span([tree], "NP")
        elif tree.label[:2] in _LOOSE_WORDS and tree.word.lower() not in ("not", "n't", "nt"):
            yield _span([tree], _LOOSE_WORDS[tree.label[:2]])
    elif label == "VP":
        yield from _verb_chunks(tree)
    elif label in _MODIFIERS:
        yield from _headed_chunks(tree.children, label)
    elif label in _WORDS_ONLY:
        yield from _group(tree.children, label, [c.word is not None for c in tree.children])
    else:
        yield from _apart(tree.children)


def _headed_chunks(children: list[Tree], label: str) -> Iterator[Span]:
    """Keep modifiers before the head inside, unless they are noun phrases or clauses."""
    head = -1
    follows_phrase = False
    for i, child in enumerate(children):
        if child.word is None and child.label in ("NP", "WHNP"):
            follows_phrase = child.leaves()[-1].label != "POS"
        elif child.word is None:
            if child.label in _MODIFIERS[label] and not follows_phrase:
                is_trailing = head >= 0 and children[head].label[:2] == "NN" and "J" in child.label
                head = head if is_trailing else i
        elif child.label not in _OUTSIDE and child.label != "POS":
            head = i
    apart = {"NP", "WHNP", "PRN", "SBAR", "S", "PP"}
    inside = [i <= head and child.label not in apart for i, child in enumerate(children)]
    return _group(children, label, inside)


def _verb_chunks(tree: Tree) -> Iterator[Span]:
    """Merge nested verb phrases and the adverbs between them: [VP may not want to sell]."""
    children = list(tree.children)
    head, i = -1, 0
    while i < len(children):
        child = children[i]
        if child.word is not None and child.label.startswith(("VB", "MD", "TO")):
            head = i
        elif head >= 0 and _continues_verb(child, children[head + 1 : i]):
            children[i : i + 1] = child.children
            continue
        elif child.word is None and child.label != "ADVP":
            break
        i += 1
    if head < 0 and i and all(child.word is not None for child in children):
        head = i - 1  # a verb under another tag
    return _group(children, "VP", [i <= head for i in range(len(children))])


def _continues_verb(child: Tree, between: Sequence[Tree]) -> bool:
    if any(other.label not in ("RB", "ADVP", "DT") for other in between):
        return False
    if child.label == "S":
        first = next((c for c in child.children if c.label not in ("RB", "ADVP")), child)
        return first.label == "VP"
    return child.label == "VP"


def _group(children: Sequence[Tree], label: str, inside: Sequence[bool]) -> Iterator[Span]:
    """One chunk for each stretch of children marked inside, less punctuation at its ends."""
    stretch: list[Tree] = []
    for child, is_inside in zip([*children, None], [*inside, False], strict=True):
        if child and is_inside:
            stretch.append(child)
            continue
        kept = [i for i, tree in enumerate(stretch) if tree.label not in _OUTSIDE]
        if label == "CONJP" and stretch:
            yield _span(stretch, label)
        elif kept:
            yield _span(stretch[kept[0] : kept[-1] + 1], label)
        stretch = []
        if child:
            yield from _chunks(child)


def _apart(children: Sequence[Tree]) -> Iterator[Span]:
    return (span for child in children for span in _chunks(child))


def _span(trees: Sequence[Tree], label: str) -> Span:
    return Span(trees[0].leaves()[0].index, trees[-1].leaves()[-1].index + 1, label)
