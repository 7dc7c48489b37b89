"""A bundle's tables: the words that it knows, irregular lemmas and rolesets."""

from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from polytag.bundle.lemmas import Lemmatizer
from polytag.bundle.rolesets import Rolesets
from polytag.text.features import FeatureSettings, Featurizer


@dataclass(frozen=True)
class Lexicon:
    featurizer: Featurizer
    lemmatize: Lemmatizer
    rolesets: Rolesets

    @classmethod
    def read(
        cls, read_file: Callable[[str], bytes], settings: FeatureSettings | None = None
    ) -> Lexicon:
        decode = msgspec.json.decode
        featurizer = Featurizer(
            read_file("words.txt").decode().split(), settings or FeatureSettings()
        )
        return cls(
            featurizer,
            Lemmatizer(
                decode(read_file("lemmas.json"), type=dict[str, dict[str, str]]),
                featurizer.word_rows,
            ),
            decode(read_file("rolesets.json"), type=Rolesets),
        )

    def files(self) -> dict[str, bytes]:
        return {
            "words.txt": "\n".join(self.featurizer.words).encode(),
            "lemmas.json": msgspec.json.encode(self.lemmatize.exceptions),
            "rolesets.json": msgspec.json.encode(self.rolesets),
        }
