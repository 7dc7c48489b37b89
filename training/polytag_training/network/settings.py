"""The shape of a network. Checkpoints and bundles carry it."""

from typing import Annotated, Literal

import msgspec

from polytag.layout import MAX_DILATION

Dilation = Annotated[int, msgspec.Meta(ge=1, le=MAX_DILATION)]


class StackSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    width: int = 0  # 0: no hidden layer at all
    dilations: tuple[Dilation, ...] = ()  # one residual convolution, three tokens wide, for each
    inner_width: int = 0  # if set, each convolution has this width and is projected back


class HeadSettings(StackSettings, frozen=True):
    sentence: StackSettings = StackSettings()  # role head: layers over tokens, before pairing
    recurrent: bool = False  # role head: a BiLSTM over each frame's pairs; cannot be exported


class NetworkSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    heads: dict[str, HeadSettings]  # by task; any subset of tasks
    encoder: StackSettings = StackSettings(256, (1, 2, 4, 1))
    table_widths: tuple[int, ...] = (128, 24, 24, 16, 24, 32, 8)  # in `Featurizer`'s order
    sharing: Literal["convolutions", "tables"] = "convolutions"
    context: Literal["sentence", "window"] = "sentence"
    window: int = 5  # tokens that a `window` network sees around each word
    transformer: str = ""  # a teacher's spaCy pipeline, read in place of the lookup tables
    parse: bool = False  # a teacher is also shown that pipeline's tags and dependency trees
    dropout: float = 0.1
    labels: dict[str, list[str]] = {}  # by layer; taken from the data where absent
