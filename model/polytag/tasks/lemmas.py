"""Lemmas, which need no head: they follow from the words and their Penn tags."""

from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.tasks.base import Decoder, Found
from polytag.text.kinds import WordKind

# After "'s", the participles of these verbs are nearly always perfects, and not passives.
_PERFECT = frozenset(
    "be get have go come become happen arrive leave die fall rise grow begin stay".split()
)
# These take a noun after them in the passive too: "it's called a lease".
_NAMING = frozenset("call name consider dub term title label deem rate rank".split())
_OPENS_OBJECT = ("DT", "PRP", "PRP$", "NN", "NNS", "NNP", "CD", "$", "JJ")


class LemmaDecoder(Decoder):
    is_per_token = True

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> dict[str, list[str]]:
        tags = found["pos"]["xpos"]
        lemmas = self.model.lexicon.lemmatize.each(batch.words, tags)
        for row in batch.rows_of(WordKind.CONTRACTION):
            _, stop = batch.sentences.bounds_of(row)
            if tags[row] in ("VBZ", "VBD", "MD"):
                lemmas[row] = _contracted_verb(
                    batch.words[row], lemmas[row + 1 : stop], tags[row + 1 : stop]
                )
        return {"lemma": lemmas}

    def mark_results(self, batch: SentenceBatch) -> dict[str, list[str]]:
        return {"lemma": [mark.word for mark in batch.marks]}


def _contracted_verb(word: str, lemmas: list[str], tags: list[str]) -> str:
    """Whether "'s" is "is" or "has", and "'d" is "would" or "had", from the words that follow."""
    verb = next((i for i, tag in enumerate(tags) if tag not in ("RB", "PRP")), None)
    is_participle = verb is not None and tags[verb] in ("VBN", "VBD")
    if word[-1] in "dD":
        return "have" if is_participle or lemmas[:1] in (["better"], ["well"]) else "would"
    if verb is None or not is_participle:
        return "be"
    has_object = "".join(tags[verb + 1 : verb + 2]) in _OPENS_OBJECT and lemmas[verb] not in _NAMING
    return "have" if has_object or lemmas[verb] in _PERFECT else "be"
