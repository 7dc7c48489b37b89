"""A document to annotate: raw text, or the caller's own tokens."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import msgspec

from polytag.errors import InputError
from polytag.options import Options
from polytag.text.lexemes import Lexeme, Lexer, utf16_length
from polytag.text.markup import read_markup
from polytag.text.prose import Prose
from polytag.text.reading import read_prose
from polytag.text.sections import cut_prose, cut_text

LONGEST_SENTENCE = 512  # tokens

_SECTION_TOKENS = 2000  # of the caller's own, which is nearly a batch


class Source(msgspec.Struct, frozen=True):
    """Either `blocks` of raw text, which may be read lazily, or the caller's own `tokens`."""

    blocks: Iterable[str] = ()
    tokens: Sequence[Sequence[str]] | None = None
    predicates: Sequence[Sequence[int]] | None = None


class Section(msgspec.Struct, frozen=True):
    """A stretch of a document whose result does not depend on the rest. It can be pickled."""

    content: Prose | Source  # a `Source` only for the caller's own tokens
    offset: int = 0  # where it starts in its document
    is_last: bool = True

    @property
    def size(self) -> int:
        """Its characters and one more, so that even an empty document counts for something."""
        if isinstance(self.content, Prose):
            return len(self.content.source) + 1
        return sum(map(joined_length, self.content.tokens or ())) or 1

    def lexemes(self, options: Options, lexer: Lexer) -> Iterator[Lexeme]:
        if isinstance(self.content, Prose):
            return read_prose(self.content, options, lexer)
        return lexer.read_tokens(self.content.tokens or (), self.content.predicates)


def cut_sections(sources: Iterable[Source], options: Options) -> Iterator[Section]:
    """Each document's sections, in order. This is quick beside tokenizing, and needs no model."""
    length = utf16_length if options.offsets == "utf16" else len
    for source in sources:
        if source.tokens is not None:
            yield from _cut_tokens(source.tokens, source.predicates, length)
            continue
        if options.markup == "none":
            pieces: Iterator[Prose] = (Prose(t, t) for t in cut_text(source.blocks, options.split))
        else:
            pieces = cut_prose(read_markup("".join(source.blocks), options.markup), options.split)
        prose, offset = next(pieces), 0
        for following in pieces:
            yield Section(prose, offset, False)
            prose, offset = following, offset + length(prose.source)
        yield Section(prose, offset)


def joined_length(words: Sequence[str]) -> int:
    """The characters of a sentence's tokens, with a space after each."""
    return sum(map(len, words)) + len(words)


def make_source(
    document: str | Sequence[Sequence[str]],
    options: Options,
    predicates: Sequence[Sequence[int]] | None = None,
    longest_sentence: int = LONGEST_SENTENCE,
) -> Source:
    """Check a document, which is raw text or sentences of tokens, against its options."""
    if isinstance(document, str):
        if predicates is not None:
            raise InputError("`predicates` indexes your own tokens, so send `tokens` with it.")
        return Source((document,))
    if options.split != "auto" or options.markup != "none":
        name = "split" if options.split != "auto" else "markup"
        raise InputError(f"`{name}` is for raw text, so leave it out when you send `tokens`.")
    _check_tokens(document, longest_sentence)
    if predicates is not None:
        _check_predicates(predicates, document)
        if "srl" not in options.tasks:
            raise InputError("`predicates` asks for frames, so `tasks` must include srl.")
    return Source(tokens=document, predicates=predicates)


def _cut_tokens(
    sentences: Sequence[Sequence[str]],
    predicates: Sequence[Sequence[int]] | None,
    length: Callable[[str], int],
) -> Iterator[Section]:
    def source(start: int, stop: int | None) -> Source:
        own = None if predicates is None else [list(each) for each in predicates[start:stop]]
        return Source(tokens=sentences[start:stop], predicates=own)

    start = offset = n_tokens = 0
    for number, words in enumerate(sentences):
        if n_tokens >= _SECTION_TOKENS:
            yield Section(source(start, number), offset, False)
            offset += sum(length(" ".join(each)) + 1 for each in sentences[start:number])
            start, n_tokens = number, 0
        n_tokens += len(words)
    yield Section(source(start, None), offset)


def _check_tokens(sentences: Sequence[Sequence[str]], longest: int) -> None:
    if not isinstance(sentences, list | tuple):
        kind = type(sentences).__name__
        raise InputError(f"A document is a string or a list of lists of tokens, not {kind}.")
    for number, words in enumerate(sentences):
        if not isinstance(words, list | tuple) or not all(isinstance(w, str) for w in words):
            raise InputError(
                f"`tokens[{number}]` must be a list of strings, one for each token of a sentence."
            )
        if not words or not all(words):
            raise InputError(f"`tokens[{number}]` is empty or has an empty token; leave it out.")
        if len(words) > longest:
            raise InputError(
                f"`tokens[{number}]` has {len(words)} tokens and the limit is {longest};"
                " split the sentence."
            )


def _check_predicates(
    predicates: Sequence[Sequence[int]], sentences: Sequence[Sequence[str]]
) -> None:
    if len(predicates) != len(sentences):
        raise InputError(
            f"`predicates` has {len(predicates)} lists for {len(sentences)} sentences;"
            " give one for each, even if it is empty."
        )
    for number, (indexes, words) in enumerate(zip(predicates, sentences, strict=True)):
        if not all(index in range(len(words)) for index in indexes):
            raise InputError(
                f"`predicates[{number}]` must hold indexes from 0 to {len(words) - 1}."
            )
        if len(set(indexes)) < len(indexes):
            raise InputError(f"`predicates[{number}]` repeats an index; name each token once.")
