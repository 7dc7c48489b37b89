"""spaCy's transformer pipeline, frozen, as the teacher's eyes. What it has read can be kept."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch

from polytag.output.glosses import ENTITIES
from polytag.tasks.bio import bio_labels
from polytag.text.features import plain_form
from polytag_training.data.examples import Passage
from polytag_training.network.devices import best_device
from polytag_training.teacher.int8 import has_int8, quantise_in_place

ENTITY_TAGS = bio_labels(sorted(ENTITIES))
DEPTHS = (0.5, 0.75, 1.0)  # which layers are read, as shares of the transformer's depth

_BATCH_PIECES = 600
_PIECES_WORTH_INT8 = 10_000  # int8 scales need a sample
_BATCHES_FOR_INT8 = 4
_LONGEST_WORD = 40  # characters of a word that the transformer is shown
_WINDOW = 256  # pieces; spaCy's own windows overlap, which would double the work on a paragraph


class Text(NamedTuple):
    words: Sequence[str]
    spaces: Sequence[bool]  # whether a space precedes each word


def texts_of(passages: Iterable[Passage]) -> list[Text]:
    return [
        Text(
            [word for sentence in passage for word in sentence.words],
            [space for each in passage for space in each.spaces or [True] * len(each.words)],
        )
        for passage in passages
    ]


class SpacyReader:
    """Gives each word a row: its states at each of `DEPTHS`, then its number in `ENTITY_TAGS`."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._kept: sqlite3.Connection | None = None
        self._held: dict[bytes, bytes] = {}
        self._is_on_cpu = best_device().type == "cpu"
        self._is_quantised = False

    def keep_in(self, path: Path) -> None:
        """Read no text twice, in this run or a later one. That takes 5 GB for a million words."""
        path.parent.mkdir(parents=True, exist_ok=True)
        self._kept = sqlite3.connect(path, timeout=60)
        self._kept.executescript(
            "PRAGMA page_size = 32768; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS readings (key BLOB PRIMARY KEY, rows BLOB)"
        )

    def hold(self, texts: Sequence[Text]) -> None:
        """Read these all at once, which is fastest, and keep them at hand until the next call."""
        self._held = {}
        self._held = {
            self._key(t): rows.tobytes() for t, rows in zip(texts, self(texts), strict=True)
        }

    def read_ahead(self, texts: Iterable[Text]) -> None:
        """Read and keep those not yet kept. Batch by batch, it would take several times as long."""
        keyed = {self._key(text): text for text in texts}
        unread = {key: text for key, text in keyed.items() if not self._recall(key)}
        for fresh in self._read(unread):
            self._keep(fresh)

    @cached_property
    def width(self) -> int:
        return len(DEPTHS) * self._nlp.get_pipe("transformer").model.get_dim("nO")

    def __call__(self, texts: Sequence[Text]) -> list[np.ndarray]:
        keys = [self._key(text) for text in texts]
        found = {key: self._held.get(key) or self._recall(key) for key in keys}
        unread = {key: text for key, text in zip(keys, texts, strict=True) if not found[key]}
        for fresh in self._read(unread):
            found |= fresh
            self._keep(fresh)
        return [
            np.frombuffer(found[key], np.float16).reshape(len(text.words), -1)
            for key, text in zip(keys, texts, strict=True)
        ]

    def _key(self, text: Text) -> bytes:
        content = msgspec.msgpack.encode((self._model, text.words, text.spaces[1:]))
        return blake2b(content, digest_size=16).digest()

    def _keep(self, readings: dict[bytes, bytes]) -> None:
        if self._kept:
            with self._kept:
                self._kept.executemany("REPLACE INTO readings VALUES (?, ?)", readings.items())

    def _recall(self, key: bytes) -> bytes:
        query = "SELECT rows FROM readings WHERE key = ?"
        row = self._kept and self._kept.execute(query, [key]).fetchone()
        return row[0] if row else b""

    def _read(self, texts: dict[bytes, Text]) -> Iterator[dict[bytes, bytes]]:
        if not texts:
            return
        transformer, ner = self._nlp.get_pipe("transformer"), self._nlp.get_pipe("ner")
        pieces = transformer.model.get_ref("piece_encoder").predict(self._documents(texts.values()))
        sizes = {key: len(each.data) for key, each in zip(texts, pieces, strict=True)}
        batches = list(_batches(sizes))

        def read(keys: list[bytes]) -> dict[bytes, bytes]:
            done = ner.pipe(transformer.pipe(self._documents(texts[key] for key in keys)))
            return {key: _rows(each).tobytes() for key, each in zip(keys, done, strict=True)}

        if has_int8() and not self._is_quantised and sum(sizes.values()) > _PIECES_WORTH_INT8:
            sample = batches[:: len(batches) // _BATCHES_FOR_INT8]
            quantise_in_place(_module_of(transformer), lambda: list(map(read, sample)))
            self._is_quantised = True
        # On a CPU, a batch for each core is faster than all cores on each batch.
        n_threads = torch.get_num_threads() if self._is_on_cpu else 1
        with ThreadPoolExecutor(
            n_threads, initializer=torch.set_num_threads, initargs=(1,)
        ) as pool:
            yield from pool.map(read, batches)

    def _documents(self, texts: Iterable[Text]) -> list[Any]:
        from spacy.tokens import Doc

        return [
            Doc(
                self._nlp.vocab,
                [plain_form(word)[:_LONGEST_WORD].strip() or "?" for word in words],
                [*spaces[1:], False],
            )
            for words, spaces in texts
        ]

    @cached_property
    def _nlp(self) -> Any:
        nlp = load_spacy(self._model)
        transformer = nlp.get_pipe("transformer")
        transformer.all_layer_outputs = True
        for node in transformer.model.walk():
            if "stride" in node.attrs:
                node.attrs.update(stride=_WINDOW, window=_WINDOW)
        # Thinc goes back to training mode after each batch, while other threads are within theirs.
        for layer in _module_of(transformer).modules():
            if isinstance(layer, torch.nn.Dropout):
                layer.p = 0
        return nlp


def load_spacy(model: str) -> Any:
    """The pipeline, with only what it needs to find entities switched on."""
    import spacy
    from thinc.api import prefer_gpu

    prefer_gpu()
    return spacy.load(model, enable=["transformer", "ner"])


def _module_of(transformer: Any) -> torch.nn.Module:
    [shim] = [shim for node in transformer.model.walk() for shim in node.shims]
    return shim._model


def _batches(sizes: dict[bytes, int]) -> Iterator[list[bytes]]:
    """Texts of like length, since the transformer pads."""
    waiting = sorted(sizes, key=sizes.__getitem__)
    while waiting:
        longest = sizes[waiting[-1]]
        nearest = waiting[-max(1, _BATCH_PIECES // longest) :]
        batch = [key for key in nearest if sizes[key] > 0.8 * longest]
        del waiting[-len(batch) :]
        yield batch


def _rows(document: Any) -> np.ndarray:
    from thinc.api import to_numpy

    layers = document._.trf_data.all_outputs
    chosen = [layers[round(depth * (len(layers) - 1))] for depth in DEPTHS]
    lengths = torch.tensor(to_numpy(chosen[0].lengths))
    pieces = torch.from_numpy(np.hstack([to_numpy(layer.data) for layer in chosen]))
    owners = torch.arange(len(lengths)).repeat_interleave(lengths)
    sums = torch.zeros(len(lengths), pieces.shape[1]).index_add_(0, owners, pieces)
    tags = [f"{token.ent_iob_}-{token.ent_type_}" if token.ent_type else "O" for token in document]
    numbers = [ENTITY_TAGS.index(tag) for tag in tags]
    rows = torch.column_stack([sums / lengths[:, None], torch.tensor(numbers)])
    return rows.half().numpy()  # NumPy's own conversion is many times slower
