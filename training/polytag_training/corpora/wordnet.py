"""WordNet's database files, as Debian's wordnet-base installs them."""

from collections.abc import Iterator
from pathlib import Path

from polytag_training.errors import DataError

WORD_CLASSES = ("noun", "verb", "adj", "adv")


class WordNet:
    def __init__(self, folder: Path) -> None:
        if not (folder / "data.noun").exists():
            raise DataError(
                f"{folder} does not hold WordNet; install wordnet-base, or name its folder."
            )
        self.folder = folder

    def lemmas(self, word_class: str) -> dict[str, int]:
        """Each lemma, with its number of senses."""
        return {row[0]: int(row[2]) for row in self._rows(f"index.{word_class}")}

    def irregular_forms(self, word_class: str) -> dict[str, str]:
        return {row[0]: row[1] for row in self._rows(f"{word_class}.exc")}

    def related_groups(self) -> Iterator[list[str]]:
        """Synonyms, and the kinds or instances of one thing, each word in its commonest sense."""
        for word_class in WORD_CLASSES:
            first_sense = {row[0]: row[-int(row[2])] for row in self._rows(f"index.{word_class}")}
            siblings: dict[str, list[str]] = {}
            for row in self._rows(f"data.{word_class}"):
                end = 4 + 2 * int(row[3], 16)
                words = [word.lower().partition("(")[0] for word in row[4:end:2]]
                words = [word for word in words if first_sense.get(word) == row[0]]
                yield words
                for i in range(end + 1, end + 1 + 4 * int(row[end]), 4):
                    if row[i] in ("@", "@i", "&"):
                        siblings.setdefault(row[i + 1], []).extend(words)
            yield from siblings.values()

    def _rows(self, name: str) -> Iterator[list[str]]:
        lines = (self.folder / name).read_text(encoding="utf-8").splitlines()
        return (line.split() for line in lines if not line.startswith(" "))
