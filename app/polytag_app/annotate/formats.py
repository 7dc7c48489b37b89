"""The output formats. Each writes a document a portion at a time."""

from collections.abc import Callable, Sequence
from typing import BinaryIO

import msgspec

from polytag import Sentence
from polytag.encoding import PortionEncoder
from polytag.pipeline import Portion

Writer = Callable[[Portion, str], None]  # also given the opening of its document's `Record`


def jsonl_writer(out: BinaryIO) -> Writer:
    encoder = PortionEncoder()

    def write(portion: Portion, opening: str) -> None:
        out.write(encoder.encode(portion, opening.encode()) + b"\n" * portion.is_last)

    return write


def allennlp_writer(out: BinaryIO) -> Writer:
    def write(portion: Portion, opening: str) -> None:
        out.write(msgspec.json.Encoder().encode_lines(s.to_allennlp() for s in portion.sentences))

    return write


def conll_writer(out: BinaryIO) -> Writer:
    """Tab-separated columns, named in a comment. A column for each frame follows `roleset`."""
    is_named, is_between_documents = False, True

    def write(portion: Portion, opening: str) -> None:
        nonlocal is_named, is_between_documents
        lines = ["-DOCSTART-", ""] if is_between_documents else []
        for sentence in portion.sentences:
            named = columns(sentence)
            roles = [sentence.bio_tags([f.predicate, *f.arguments]) for f in sentence.frames or ()]
            if not is_named:
                lines.append(f"# columns = {' '.join(named)}")
                is_named = True
            if sentence.fluency is not None:
                lines.append(f"# fluency = {sentence.fluency}")
            lines += [*map("\t".join, zip(*named.values(), *roles, strict=True)), ""]
        out.write("".join(f"{line}\n" for line in lines).encode())
        is_between_documents = portion.is_last

    return write


def columns(sentence: Sentence) -> dict[str, Sequence[str]]:
    """What the sentence has for each token, by the names that `polytag-train` knows."""
    tokens = sentence.tokens
    named: dict[str, Sequence[str]] = {"word": [token.text for token in tokens]}
    if tokens[0].pos is not None:
        named["xpos"] = [token.pos or "" for token in tokens]
        named["upos"] = [token.upos or "" for token in tokens]
        named["lemma"] = [token.lemma or "" for token in tokens]
    layers = {"chunk": sentence.chunks, "ner": sentence.entities, **(sentence.custom or {})}
    named |= {name: sentence.bio_tags(spans) for name, spans in layers.items() if spans is not None}
    if sentence.frames is not None:
        rolesets = {frame.token: frame.roleset or "?" for frame in sentence.frames}
        named["roleset"] = [rolesets.get(i, "-") for i in range(len(tokens))]
    return named
