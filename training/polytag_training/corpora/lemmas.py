"""The lemmatizer's table of exceptions, from WordNet and from gold lemmas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping

from polytag.bundle.lemmas import Lemmatizer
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
    for tag, form, lemma in _dictionary_lemmas(ranks, wordnet) if wordnet else ():
        if lemma != by_rule(form, tag):
            exceptions[tag][form] = lemma

    seen: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        if "lemma" in sentence.layers and "xpos" in sentence.layers:
            columns = sentence.words, sentence.layers["xpos"], sentence.layers["lemma"]
            for word, tag, lemma in zip(*columns, strict=True):
                if lemma:
                    seen[tag, normalise(word)][normalise(lemma)] += 1
    # Lower-case forms go first, since other forms fall back on them.
    for tag, form in sorted(seen, key=lambda key: (not key[1].islower(), key)):
        lemma, count = seen[tag, form].most_common(1)[0]
        # A lemma seen once that starts differently, or has more digits, mends a slip of the pen.
        is_trusted = count > 1 or (form[:1].lower() == lemma[:1].lower() and form.isalpha())
        if is_trusted and lemma != Lemmatizer(exceptions, ranks)(form, tag):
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
            if form in irregular:
                yield tag, form, irregular[form]
            elif form.endswith(ending):
                stem = form.removesuffix(ending)
                stems = [stem, stem.removesuffix("e")] if ending == "s" else [stem + "e", stem]
                # A verb with an irregular past, or a doubled consonant, has no such form.
                known = [s for s in stems if s in n_senses and s not in has_other_form]
                if known:
                    yield tag, form, max(known, key=n_senses.__getitem__)
            elif tag == "NNS" and form.endswith("men") and form[:-2] + "an" in n_senses:
                yield tag, form, form[:-2] + "an"
