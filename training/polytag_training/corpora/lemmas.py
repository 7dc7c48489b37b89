"""The lemmatizer's table of exceptions, from WordNet and from gold lemmas."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping

from polytag.bundle.lemmas import WOULD_DOUBLE, Lemmatizer
from polytag.text.normalise import normalise
from polytag_training.corpora.wordnet import WordNet
from polytag_training.data.examples import Sentence

_INFLECTIONS = {
    "NNS": ("noun", "s"),
    "VBZ": ("verb", "s"),
    "VBD": ("verb", "ed"),
    "VBN": ("verb", "ed"),
    "VBG": ("verb", "ing"),
    "JJR": ("adj", "er"),
    "JJS": ("adj", "est"),
}


def build_lemma_exceptions(
    sentences: Iterable[Sentence], ranks: Mapping[str, int], wordnet: WordNet | None
) -> dict[str, dict[str, str]]:
    exceptions: defaultdict[str, dict[str, str]] = defaultdict(dict)
    by_rule = Lemmatizer({}, ranks).by_rule
    listed = set()
    for tag, form, lemma in _dictionary_lemmas(ranks, wordnet) if wordnet else ():
        listed.add((tag, form))
        if lemma != by_rule(form, tag):
            exceptions[tag][form] = lemma

    seen: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        if "lemma" in sentence.layers and "xpos" in sentence.layers:
            columns = sentence.words, sentence.layers["xpos"], sentence.layers["lemma"]
            for word, tag, lemma in zip(*columns, strict=True):
                if lemma:
                    seen[tag, normalise(word)][normalise(lemma)] += 1
    verbs = wordnet.lemmas("verb") if wordnet else {}
    # Lower-case forms go first, since other forms fall back on them.
    for tag, form in sorted(seen, key=lambda key: (not key[1].islower(), key)):
        lemma, count = seen[tag, form].most_common(1)[0]
        # A lemma seen once that starts differently, or has more digits, mends a slip of the pen.
        is_trusted = count > 1 or (form[:1].lower() == lemma[:1].lower() and form.isalpha())
        # Gold lemmas began as a program's, and a few are no verbs at all: "rang" for "ranged".
        is_mistaken = tag.startswith("VB") and (tag, form) in listed and lemma not in verbs
        if is_trusted and not is_mistaken and lemma != Lemmatizer(exceptions, ranks)(form, tag):
            exceptions[tag][form] = lemma
    return dict(exceptions)


def _dictionary_lemmas(words: Iterable[str], wordnet: WordNet) -> Iterator[tuple[str, str, str]]:
    for tag, (word_class, ending) in _INFLECTIONS.items():
        n_senses, irregular = wordnet.lemmas(word_class), wordnet.irregular_forms(word_class)
        has_other_form = {
            lemma
            for form, lemma in irregular.items()
            if word_class == "verb"
            and ending != "s"
            and (form.endswith(ending) or (ending == "ed" and not form.endswith(("s", "ing"))))
        }
        for form in words:
            stem = form.removesuffix(ending)
            if form in irregular:
                # WordNet derives "enrolled" from the British "enrol".
                is_rarer = stem == irregular[form] + "l" and stem in n_senses
                yield tag, form, stem if is_rarer else irregular[form]
            elif stem != form:
                known = [each for each in _stems(stem, ending, n_senses) if each in n_senses]
                # A verb with an irregular past, or a doubled consonant, seldom has such a form.
                if likely := [each for each in known if each not in has_other_form] or known:
                    yield tag, form, max(likely, key=n_senses.__getitem__)
            elif tag == "NNS" and form.endswith("men") and form[:-2] + "an" in n_senses:
                yield tag, form, form[:-2] + "an"


def _stems(stem: str, ending: str, known: Container[str]) -> list[str]:
    """The words that could be spelled `stem` before this ending."""
    if ending == "s":
        return [stem, stem.removesuffix("e")]
    if WOULD_DOUBLE.fullmatch(stem):
        return [stem + "e"]
    if stem not in known and stem.endswith(("ick", "ss", "ll")):  # mimicked, focussed, remodelled
        return [stem + "e", stem[:-1]]
    return [stem + "e", stem]
