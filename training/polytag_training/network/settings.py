"""The shape of a network. Checkpoints and bundles carry it."""

from typing import Annotated

import msgspec

from polytag.indexes import MAX_DILATION

Dilation = Annotated[int, msgspec.Meta(ge=1, le=MAX_DILATION)]


class StackSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    width: int = 0  # 0: no hidden layer at all
    dilations: tuple[Dilation, ...] = ()  # one residual convolution, three tokens wide, for each
    inner_width: int = 0  # if set, each convolution has this width and is projected back


class HeadSettings(StackSettings, frozen=True):
    sentence: StackSettings = StackSettings()  # role head: layers over tokens, before pairing
    attention: int = 0  # parser: how many layers of it
    attention_width: int = 0  # parser: of its attention heads together, if less than `width`
    tree: bool = False  # role head: it reads the parser's states and tree, not the encoder's states
    traits: bool = False  # role head: it is told what the frame files know of each roleset
    pool: bool = True  # role head: each frame sees the maximum over its sentence
    recurrent: bool = False  # role head: a BiLSTM over each frame's pairs; cannot be exported


class NetworkSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    heads: dict[str, HeadSettings]  # by task; any subset of tasks
    encoder: StackSettings = StackSettings(256, (1, 2, 4, 1))
    table_widths: tuple[int, ...] = (128, 24, 24, 16, 24, 32, 8)  # in `Featurizer`'s order
    transformer: str = ""  # a teacher's spaCy pipeline, read in place of the lookup tables
    dropout: float = 0.1
    labels: dict[str, list[str]] = {}  # by layer; taken from the data where absent
