"""The folder in which the training steps leave their results for each other."""

from dataclasses import dataclass
from pathlib import Path

from polytag.bundle.lexicon import Lexicon
from polytag_training.data.examples import Passage, read_passages
from polytag_training.errors import DataError


@dataclass(frozen=True)
class Workspace:
    folder: Path

    @property
    def vectors(self) -> Path:
        return self.folder / "lexicon" / "vectors.npy"

    @property
    def shard_labels(self) -> Path:
        """The teacher's classes, which the numbers in its labels refer to."""
        return self.folder / "labelled" / "labels.json"

    @property
    def readings(self) -> Path:
        """What spaCy's transformer has made of each passage so far."""
        return self.folder / "readings.sqlite"

    def corpus_file(self, name: str) -> Path:
        return self.folder / "corpora" / f"{name}.jsonl"

    def corpus_names(self, prefix: str) -> list[str]:
        """Names are `SOURCE.SPLIT` or `SOURCE.SPLIT.GENRE`, and a prefix selects all under it."""
        names = [path.stem for path in sorted(self.folder.glob("corpora/*.jsonl"))]
        found = [name for name in names if f"{name}.".startswith(f"{prefix}.")]
        if not found:
            raise DataError(f"{self.folder} has no corpus {prefix}; run `polytag-train prepare`.")
        return found

    def corpus(self, prefix: str) -> list[Passage]:
        names = self.corpus_names(prefix)
        return [passage for name in names for passage in read_passages(self.corpus_file(name))]

    def shard_file(self, number: int) -> Path:
        return self.folder / "labelled" / f"{number:04}.msgpack"

    def shard_files(self) -> list[Path]:
        if found := sorted(self.folder.glob("labelled/*.msgpack")):
            return found
        raise DataError(f"{self.folder} has no teacher-labelled text; run `polytag-train label`.")

    def checkpoint(self, run: str) -> Path:
        return self.folder / "runs" / f"{run}.pt"

    def lexicon(self) -> Lexicon:
        return Lexicon.read(lambda name: (self.folder / "lexicon" / name).read_bytes())
