"""One encoder and a head for each task."""

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from polytag.arguments import ARGUMENT_HEAD
from polytag.layout import Inputs
from polytag.lexicon import Lexicon
from polytag_training.network.encoder import Encoder
from polytag_training.network.heads import ArgumentHead, RoleHead, RolesetHead, TokenHead
from polytag_training.network.layers import TensorInputs
from polytag_training.network.pretrained import PretrainedEncoder
from polytag_training.network.settings import HeadSettings, NetworkSettings, StackSettings
from polytag_training.tasks import task_named

HINT_WIDTH = 96  # principal components of the teacher's states that a student imitates

# Heads that are parts of one task, and so read the same tower when towers are not shared.
_PART_OF = {"predicate": "srl", "roleset": "srl", ARGUMENT_HEAD: "srl"}


class Network(nn.Module):
    def __init__(self, settings: NetworkSettings, lexicon: Lexicon) -> None:
        super().__init__()
        self.settings = settings
        self.lexicon = lexicon
        self.tasks = {name: task_named(name) for name in settings.heads}
        self._towers = sorted({self._tower_of(name) for name in self.tasks})
        self.encoder = (
            PretrainedEncoder(settings)
            if settings.transformer
            else Encoder(lexicon.featurizer.table_sizes, settings, len(self._towers))
        )
        self.dropout = nn.Dropout(settings.dropout)
        # A prefix keeps a user's task from clashing with an attribute, such as `items`.
        self._heads = nn.ModuleDict(
            {f"of_{name}": self._build_head(name, head) for name, head in settings.heads.items()}
        )

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def head(self, name: str) -> nn.Module:
        return self._heads[f"of_{name}"]

    def encode(self, inputs: Inputs) -> Tensor:
        """The states. A teacher's parse rides in further columns, to be sliced along with them."""
        outputs = self.encoder(TensorInputs(inputs, self.device))
        states = self.dropout(outputs["states"])
        return torch.cat([states.float(), outputs["parse"]], 1) if "parse" in outputs else states

    def read(self, name: str, states: Tensor, inputs: Inputs) -> dict[str, Tensor]:
        """Run one head on the encoder's states, or the argument head on the role head's."""
        tensors = TensorInputs(inputs, self.device, states=states)
        if name != ARGUMENT_HEAD and states.shape[1] > (width := self.encoder.width):
            start = width * self._towers.index(self._tower_of(name))
            tensors.update(states=states[:, start : start + width], parse=states[:, width:])
        return self.head(name)(tensors)

    def _tower_of(self, name: str) -> str:
        return _PART_OF.get(name, name) if self.settings.sharing == "tables" else ""

    def _build_head(self, name: str, settings: HeadSettings) -> nn.Module:
        task, labels = self.tasks[name], self.settings.labels
        width, dropout = self.encoder.width, self.settings.dropout
        whole_sentence = self.settings.context == "sentence"
        if not whole_sentence:
            dilations = (1,) * min(len(settings.dilations), self.settings.window // 2)
            settings = replace(settings, dilations=dilations, sentence=StackSettings())
        match task.kind:
            case "roles":
                n_relations = self.encoder.n_relations
                n_labels = len(labels["role"])
                return RoleHead(width, n_labels, settings, dropout, whole_sentence, n_relations)
            case "arguments":
                pair_width = self.settings.heads["srl"].width
                return ArgumentHead(pair_width, len(labels["role"]) // 2, settings.width)
            case "rolesets":
                table = self.lexicon.rolesets
                return RolesetHead(width, len(table.rolesets), table.n_kinds, settings.width)
            case "fluency":
                return TokenHead(width, {"fluency": 1}, settings, dropout)
            case "hint":
                return TokenHead(width, {"hint": HINT_WIDTH}, settings, dropout)
            case "similar":
                return nn.Linear(self.settings.table_widths[0], settings.width, bias=False)
            case _:
                sizes = {layer: len(labels[layer]) for layer in task.layers}
                return TokenHead(width, sizes, settings, dropout)
