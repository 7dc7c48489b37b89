"""Every task that the network learns. A new tagging task needs a line here and labelled data."""

from typing import Literal

import msgspec

from polytag.arguments import ARGUMENT_HEAD, PAIR_STATES
from polytag.bundle import Kind


class Task(msgspec.Struct, frozen=True):
    kind: Kind | Literal["hint"]  # which head and loss it has
    layers: tuple[str, ...] = ()  # the layers of a sentence that it predicts
    weight: float = 1.0  # of its loss
    is_served: bool = True  # or else it only helps the encoder learn

    def gives_chances(self, output: str) -> bool:
        """Whether this output of its head passes through a softmax."""
        return self.kind in ("tags", "spans", "roles", "arguments") and output != PAIR_STATES


TASKS = {
    "sentence": Task("tags", ("end",), weight=2.0),
    "pos": Task("tags", ("xpos", "upos"), weight=0.7),
    "chunk": Task("spans", ("chunk",), weight=0.7),
    "ner": Task("spans", ("ner",), weight=2.0),
    "predicate": Task("tags", ("predicate",)),
    "roleset": Task("rolesets"),
    "srl": Task("roles", ("role",), weight=0.7),
    ARGUMENT_HEAD: Task("arguments"),  # its loss is part of the roles'
    "fluency": Task("fluency", weight=0.5),
    "similar": Task("similar", weight=0.1),
    "syntax": Task("tags", ("relation",), weight=0.4, is_served=False),
    "hint": Task("hint", weight=1.0, is_served=False),
}


def task_named(name: str) -> Task:
    """A task that is not listed is a user's own: spans, in a layer of the same name."""
    return TASKS.get(name) or Task("spans", (name,))
