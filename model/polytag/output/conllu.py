"""Sentences in CoNLL-U, the format of Universal Dependencies."""

import unicodedata

from polytag.output.spacing import spaces_after
from polytag.results import Sentence

CONLLU_TASKS = ("pos", "parse")


def to_conllu(sentence: Sentence) -> str:
    """The `# text` line, a row for each token and a blank line. Entities and offsets go in MISC."""
    forms = [_nfc(token.form or token.text) for token in sentence.tokens]
    spaces = list(spaces_after(sentence))
    text = "".join(form + " " * space for form, space in zip(forms, spaces, strict=True)).rstrip()
    entities = sentence.bio_tags(sentence.entities or [])
    lines = [f"# text = {text}"]
    for i, token in enumerate(sentence.tokens):
        misc = [f"NER={entities[i]}"] * (entities[i] != "O") + ["SpaceAfter=No"] * (not spaces[i])
        cells = (
            i + 1,
            forms[i],
            token.lemma and _nfc(token.lemma),
            token.upos,
            token.pos,
            token.features,
            None if token.head is None else 0 if token.head == i else token.head + 1,
            token.relation,
            None,
            "|".join([*misc, f"TokenRange={token.start}:{token.end}"]),
        )
        lines.append("\t".join("_" if cell is None else str(cell) for cell in cells))
    return "\n".join([*lines, "", ""])


def _nfc(word: str) -> str:
    """A caller's token may hold white space, of which a cell may have only single spaces."""
    return " ".join(unicodedata.normalize("NFC", word).split()) or "_"
