"""Files of teacher-labelled text, whose labels are arrays."""

import zlib
from pathlib import Path

import msgspec
import numpy as np

from polytag_training.data.examples import Passage
from polytag_training.data.targets import N_SOFT_CLASSES
from polytag_training.files import atomic

# Probabilities are out of 255. Rounded to this step they pack many times smaller, which matters
# when the student is trained on another machine.
_STEP = 17
_ROUNDED = (np.arange(256) + _STEP // 2) // _STEP * _STEP


def write_shard(path: Path, passages: list[Passage]) -> None:
    with atomic(path) as partial:
        partial.write_bytes(zlib.compress(msgspec.msgpack.encode(passages, enc_hook=_pack), 1))


def read_shard(path: Path) -> list[Passage]:
    content = zlib.decompress(path.read_bytes())
    return msgspec.msgpack.decode(content, type=list[Passage], ext_hook=_unpack)


def _pack(soft: np.ndarray) -> msgspec.msgpack.Ext:
    rounded = soft.astype(np.uint8, casting="safe")
    classes, weights = rounded[:, :N_SOFT_CLASSES], rounded[:, N_SOFT_CLASSES:]
    weights[:] = _ROUNDED[weights]
    classes[:, 1:] *= weights[:, 1:] > 0
    return msgspec.msgpack.Ext(0, rounded.tobytes())


def _unpack(code: int, data: memoryview) -> np.ndarray:
    return np.frombuffer(data, np.uint8).reshape(-1, 2 * N_SOFT_CLASSES).copy()
