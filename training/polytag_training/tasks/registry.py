"""Finds how to train a task. The tasks themselves are declared in `polytag.tasks.registry`."""

from polytag.tasks.base import Task
from polytag.tasks.registry import TASKS
from polytag_training.tasks.base import Kind
from polytag_training.tasks.fluency import Fluency
from polytag_training.tasks.parse import Arcs, Relations
from polytag_training.tasks.roles import Arguments, Roles
from polytag_training.tasks.rolesets import Rolesets
from polytag_training.tasks.similar import Similar
from polytag_training.tasks.spans import Spans
from polytag_training.tasks.tags import Tags

KINDS: dict[str | None, type[Kind]] = {
    "tags": Tags,
    "spans": Spans,
    "roles": Roles,
    "arguments": Arguments,
    "rolesets": Rolesets,
    "fluency": Fluency,
    "similar": Similar,
    "arcs": Arcs,
    "relations": Relations,
}

# How much each task's loss counts, where that is not 1. A recipe's `weights` replace these.
LOSS_WEIGHTS = {
    "sentence": 2.0,
    "pos": 0.7,
    "chunk": 0.7,
    "ner": 2.0,
    "srl": 0.7,
    "fluency": 0.5,
    "similar": 0.1,
    "parse": 0.7,
}


def kind_of(name: str, labels: dict[str, list[str]]) -> Kind:
    """A task that is not declared is a user's own: spans, in a layer of the same name.

    So is one whose name a later task took, which the `labels` of that layer give away.
    """
    task = TASKS.get(name)
    if task is None or (name in labels and name not in task.layers):
        task = Task("spans", (name,))
    return KINDS[task.kind](name, task)
