"""The format for people: a table of each sentence's tokens, then its frames in plain words."""

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from polytag import Sentence
from polytag.pipeline import Portion
from polytag_app.annotate.formats import Writer, columns


def table_writer() -> Writer:
    console = Console()

    def write(portion: Portion, opening: str) -> None:
        for sentence in portion.sentences:
            console.print(_tokens(sentence), *_frames(sentence))
            if sentence.fluency is not None:
                console.print(Text(f"  fluency {sentence.fluency}"))
            console.print()

    return write


def _tokens(sentence: Sentence) -> Table:
    named = columns(sentence)
    table = Table(*(Column(Text(name), overflow="fold") for name in named), box=box.SIMPLE_HEAD)
    for word, *labels in zip(*named.values(), strict=True):
        cells = (Text(label, "dim" if label in ("O", "-") else "") for label in labels)
        table.add_row(Text(word, "bold"), *cells)
    return table


def _frames(sentence: Sentence) -> list[Table]:
    table = Table(*(Column(overflow="fold") for _ in range(4)), box=None, show_header=False)
    table.padding = 0, 1, 0, 2
    for frame in sentence.frames or ():
        name = Text(frame.roleset or sentence.tokens[frame.token].text, "bold")
        for argument in frame.arguments:
            # The tokens, not the span's text, whose gaps might hold a terminal's control codes.
            tokens = sentence.tokens[argument.token_start : argument.token_end]
            words = Text(" ".join(token.text for token in tokens))
            table.add_row(
                name, Text(argument.label, "cyan"), Text(argument.meaning or "", "dim"), words
            )
            name = Text()
    return [table] if table.rows else []
