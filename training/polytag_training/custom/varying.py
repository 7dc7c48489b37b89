"""Makes many sentences of a user's few, by swapping their spans and their words."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

import torch
from torch.nn import functional

from polytag.results import tags_of
from polytag_training.data.examples import Sentence, spans_of
from polytag_training.network.network import Network

_SPANS_SWAPPED = 0.5
_WORDS_SWAPPED_INSIDE, _WORDS_SWAPPED_OUTSIDE = 0.55, 0.2  # of spans
_N_NEIGHBOURS = 30
_N_KEPT_WORDS = 150  # the commonest words hold a sentence together, and are never swapped


def swap_spans(
    sentences: Sequence[Sentence], layer: str, n_passes: float, random: Random
) -> Iterator[Sentence]:
    """Copies in which some spans are replaced by others with the same label (Dai and Adel, 2020).

    A head then cannot learn a label from one name in one place.
    """
    mentions: dict[str, list[list[str]]] = {}
    for sentence in sentences:
        for start, end, label in spans_of(sentence.layers.get(layer, ())):
            mentions.setdefault(label, []).append(sentence.words[start:end])
    order = [each for each in sentences if layer in each.layers]
    random.shuffle(order)
    for sentence in islice(cycle(order), max(1, round(n_passes * len(order)))):
        words, tags = list(sentence.words), list(sentence.layers[layer])
        for start, end, label in reversed(spans_of(tags)):
            if random.random() < _SPANS_SWAPPED:
                words[start:end] = other = random.choice(mentions[label])
                tags[start:end] = tags_of([(0, len(other), label)], len(other))
        yield Sentence(words, {layer: tags})


def swap_words(
    sentences: Sequence[Sentence], layer: str, network: Network, random: Random
) -> Iterator[Sentence]:
    """Copies with some words replaced by near neighbours. The labels may no longer be right."""
    neighbours = _neighbours({word.lower() for each in sentences for word in each.words}, network)

    def swapped(word: str, tag: str) -> str:
        share = _WORDS_SWAPPED_OUTSIDE if tag == "O" else _WORDS_SWAPPED_INSIDE
        if not neighbours.get(word.lower()) or random.random() >= share:
            return word
        other = random.choice(neighbours[word.lower()])
        return other.upper() if word.isupper() else other.title() if word[0].isupper() else other

    for sentence in sentences:
        yield Sentence(list(map(swapped, sentence.words, sentence.layers[layer], strict=True)))


@torch.no_grad()
def _neighbours(words: set[str], network: Network) -> dict[str, list[str]]:
    """Each word's nearest in the word table, by cosine."""
    rows = network.lexicon.featurizer.word_rows
    names = {row: word for word, row in rows.items() if word.isalpha()}
    table = functional.normalize(network.word_table.get_parameter("weight"))
    wanted = sorted(rows[w] for w in words if w.isalpha() and rows.get(w, 0) > _N_KEPT_WORDS)
    found = {}
    for start in range(0, len(wanted), 200):
        some = wanted[start : start + 200]
        nearest = (table[some] @ table.T).topk(_N_NEIGHBOURS).indices.tolist()
        for row, others in zip(some, nearest, strict=True):
            found[names[row]] = [names[other] for other in others if other in names]
    return found
