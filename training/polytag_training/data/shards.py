"""Files of teacher-labelled text, whose labels are arrays."""

from pathlib import Path

import msgspec
import numpy as np

from polytag_training.data.examples import Passage
from polytag_training.files import atomic

_TYPES = (np.uint8, np.int8)  # by msgpack extension code


def write_shard(path: Path, passages: list[Passage]) -> None:
    with atomic(path) as partial:
        partial.write_bytes(msgspec.msgpack.encode(passages, enc_hook=_pack))


def read_shard(path: Path) -> list[Passage]:
    return msgspec.msgpack.decode(path.read_bytes(), type=list[Passage], ext_hook=_unpack)


def _pack(array: np.ndarray) -> msgspec.msgpack.Ext:
    return msgspec.msgpack.Ext(_TYPES.index(array.dtype), bytes([array.shape[1]]) + array.tobytes())


def _unpack(code: int, data: memoryview) -> np.ndarray:
    return np.frombuffer(data, _TYPES[code], offset=1).reshape(-1, data[0]).copy()
