"""Rewrites training text the ways that people type it."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

import msgspec
from msgspec.structs import replace

from polytag_training.data.examples import Passage, Sentence

_FINAL_MARKS = {".", "?", "!"}
_PARTIES = {"you", "your", "we", "us", "our"}
_BEFORE_BARE_VERBS = {"to", "can", "could", "must", "should", "will", "would"}
_HEAD_TAGS = {
    "NN": "NOUN",
    "NNS": "NOUN",
    "NNP": "PROPN",
    "NNPS": "PROPN",
    "JJ": "ADJ",
    "CD": "NUM",
}


class Augmentation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The probability of each change, for a passage."""

    sentences_alone: float = 0.3
    unknown_spacing: float = 0.1  # and most sentences read alone, as a caller's tokens are
    lower_case: float = 0.08
    upper_case: float = 0.015
    no_final_mark: float = 0.06
    unsplit_hyphens: float = 0.25
    abbreviation_at_end: float = 0.0
    imperatives: float = 0.0
    defined_terms: float = 0.0


def augment(passage: Passage, probabilities: Augmentation, random: Random) -> Iterator[Passage]:
    is_alone = random.random() < probabilities.sentences_alone
    for part in [[sentence] for sentence in passage] if is_alone else [passage]:
        if probabilities.imperatives and random.random() < probabilities.imperatives:
            part = list(map(as_imperative, part))
        if probabilities.defined_terms and random.random() < probabilities.defined_terms:
            part = [capitalise_terms(sentence, random) for sentence in part]
        case = random.random()
        if case < probabilities.lower_case + probabilities.upper_case:
            change = str.lower if case < probabilities.lower_case else str.upper
            part = [replace(s, words=list(map(change, s.words))) for s in part]
        if random.random() < probabilities.no_final_mark:
            part = [drop_final_mark(s) if random.random() < 0.6 else s for s in part]
        if random.random() < probabilities.unsplit_hyphens:
            part = list(map(join_hyphens, part))
        if random.random() < (0.8 if is_alone else probabilities.unknown_spacing):
            part = [replace(sentence, spaces=None) for sentence in part]
        if (
            probabilities.abbreviation_at_end
            and random.random() < probabilities.abbreviation_at_end
        ):
            part = [*map(end_at_abbreviation, part[:-1]), part[-1]]
        yield part


def drop_final_mark(sentence: Sentence) -> Sentence:
    n_words = len(sentence.words)
    if n_words < 2 or sentence.words[-1] not in _FINAL_MARKS:
        return sentence
    return _cut(sentence, n_words - 1)


def as_imperative(sentence: Sentence) -> Sentence:
    """Make `Book a room.` of `We want to book a room.`, since few verbs are ever seen in front."""
    words = sentence.words
    for frame in sentence.frames:
        start = frame.token
        if (
            frame.tag == "VB"
            and 0 < start < len(words) - 2
            and words[start - 1] in _BEFORE_BARE_VERBS
        ):
            rest = sentence.select(range(start, len(words)))
            rest.words[0] = rest.words[0].capitalize()
            for name in ("chunk", "head", "relation", "features"):  # these depend on what was cut
                rest.layers.pop(name, None)
            return rest
    return sentence


def capitalise_terms(sentence: Sentence, random: Random) -> Sentence:
    """Write "you" and some nouns with capitals, as contracts do, where they start no sentence."""
    words = list(sentence.words)
    for i, (before, word) in enumerate(pairwise(sentence.words), 1):
        follows_article = before in ("the", "any", "each", "such", "its") and len(word) > 4
        if word in _PARTIES or (follows_article and word.islower() and random.random() < 0.4):
            words[i] = word.capitalize()
    return replace(sentence, words=words)


def end_at_abbreviation(sentence: Sentence) -> Sentence:
    """Let an abbreviation's full stop end the sentence too, which real text seldom shows.

    One that a capital or a digit follows, such as a title, could not have ended it.
    """
    for n_words, (word, following) in enumerate(pairwise(sentence.words), 1):
        is_abbreviation = word[0].isalpha() and word.endswith(".")
        if is_abbreviation and n_words > 3 and not (following[0].isupper() or following.isdigit()):
            return _cut(sentence, n_words)
    return sentence


def _cut(sentence: Sentence, n_words: int) -> Sentence:
    shorter = sentence.select(range(n_words))
    if "end" in sentence.layers:
        shorter.layers["end"][-1] = sentence.layers["end"][-1]
    return shorter


def join_hyphens(sentence: Sentence) -> Sentence:
    """Make `well - known` one token, tagged as the Penn Treebank would.

    A teacher's labels cannot be merged like this; it is shown joined words to label instead.
    """
    words, layers = list(sentence.words), sentence.layers
    if "-" not in words or not all(isinstance(labels, list) for labels in layers.values()):
        return sentence
    layers = {name: list(labels) for name, labels in layers.items()}
    joined: set[int] = set()
    dropped: set[int] = set()
    for start, end in _compounds(sentence):
        words[start] = "".join(words[start:end])
        joined.update(range(start, end))
        dropped.update(range(start + 1, end))
        labels = {"relation": "", "head": "", "features": "", "predicate": "no", "lemma": ""}
        if "head" in layers:
            labels |= _join_arcs(layers, start, end)
        if "xpos" in layers:
            tag = _compound_tag(layers["xpos"], start, end)
            labels |= {"xpos": tag, "upos": _HEAD_TAGS.get(tag, "")}
        if "end" in layers:
            labels["end"] = layers["end"][end - 1]
        for name in labels.keys() & layers.keys():
            layers[name][start] = labels[name]
    frames = [frame for frame in sentence.frames if frame.token not in joined]
    kept = [i for i in range(len(words)) if i not in dropped]
    return Sentence(words, layers, frames, sentence.spaces).select(kept)


def _join_arcs(layers: dict[str, list[str]], start: int, end: int) -> dict[str, str]:
    """Point at a compound's first token the arcs into any part of it, and return its own arc."""
    heads, inside = layers["head"], set(map(str, range(start, end)))
    tops = [i for i in range(start, end) if heads[i] not in inside or heads[i] == str(i)]
    heads[:] = [str(start) if head in inside else head for head in heads]
    is_clear = len(tops) == 1 and "relation" in layers
    return {"head": heads[tops[0]], "relation": layers["relation"][tops[0]]} if is_clear else {}


def _compounds(sentence: Sentence) -> Iterator[tuple[int, int]]:
    words, spaces, tags = sentence.words, sentence.spaces, sentence.layers.get("xpos")

    def links(i: int) -> bool:
        if words[i : i + 1] != ["-"] or i + 1 == len(words):
            return False
        is_tight = not (spaces[i] or spaces[i + 1]) if spaces else bool(tags and tags[i] == "HYPH")
        return is_tight and words[i - 1][-1].isalnum() and words[i + 1][0].isalnum()

    start = 0
    while start < len(words):
        end = start + 1
        while links(end):
            end += 2
        if end > start + 1:
            yield start, end
        start = end


def _compound_tag(tags: list[str], start: int, end: int) -> str:
    parts, following = tags[start:end:2], "".join(tags[end : end + 1])
    if all(tag.startswith("NNP") for tag in parts) or set(parts) == {"CD"}:
        return parts[-1]
    if following.startswith(("NN", "JJ")) or parts[-1].startswith(("JJ", "VBN", "VBD")):
        return "JJ"
    if parts[0] == "IN":
        return ""
    return parts[-1] if parts[-1].startswith("NN") else "NN" if parts[-1] == "RP" else ""
