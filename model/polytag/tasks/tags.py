"""Heads that give each token one label in each of their layers."""

from collections.abc import Sequence

from polytag.indexes import Indexes
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found

_MARK_TAGS = {"(": "-LRB-", "[": "-LRB-", ")": "-RRB-", "]": "-RRB-", ".": ".", ":": ":", ",": ","}


class TagDecoder(Decoder):
    is_per_token = True

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> dict[str, list[str]]:
        probabilities = self.model.run(self.name, batch.inputs())
        return {
            layer: names_of(probabilities[layer].argmax(1), labels)
            for layer, labels in self.model.manifest.heads[self.name].labels.items()
        }


class PartOfSpeechDecoder(TagDecoder):
    def mark_results(self, batch: SentenceBatch) -> dict[str, list[str]]:
        """Marks are tagged by their spelling, as the English Web Treebank tags such tokens."""
        xpos = [
            _MARK_TAGS.get(mark.word, "NFP") if is_punctuation(mark.word)
            else "LS" if mark.is_marker
            else "CD" if mark.word.isdigit()
            else "ADD" if "." in mark.word
            else "XX"
            for mark in batch.marks
        ]  # fmt: skip
        upos = ["PUNCT" if is_punctuation(mark.word) else "X" for mark in batch.marks]
        return {"xpos": xpos, "upos": upos}


def is_punctuation(word: str) -> bool:
    return not any(map(str.isalnum, word))


def names_of(classes: Indexes, labels: Sequence[str]) -> list[str]:
    return list(map(labels.__getitem__, classes.tolist()))
