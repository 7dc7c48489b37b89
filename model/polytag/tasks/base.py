"""What a task declares about itself, and what its decoder must do."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from polytag.bundle.manifest import Model
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch

type Steps[Value] = Generator[None, None, Value]  # work that pauses now and then, and has a result
Found = Mapping[str, Any]  # what each task has decoded from one batch, by the task's name


@dataclass(frozen=True)
class Task:
    # The kind of its head, which decides how it is trained. None if it has no network.
    kind: str | None
    # The outputs of its head that have classes. A layer is one column of labels in training data.
    layers: tuple[str, ...] = ()
    # The tasks whose results its decoder reads. They run first, if the model has them.
    reads: tuple[str, ...] = ()
    # For a task with no head: more that it reads, without which the model does not offer it.
    needs: tuple[str, ...] = ()
    # The field of `Token` or `Sentence` that each of its results fills. Others go under `custom`.
    fills: Mapping[str, str] = field(default_factory=dict)
    # If set, callers cannot ask for it by name. Its `fills` come with that other task's.
    part_of: str | None = None
    # Its decoder, if not the usual one for its kind.
    decoder: type[Decoder] | None = None


class Decoder:
    """Turns one head's outputs into labels. A subclass serves every head of one kind."""

    is_per_token: ClassVar[bool] = False  # whether its results go on tokens, or on sentences

    def __init__(self, name: str, task: Task, model: Model) -> None:
        self.name = name
        self.task = task
        self.model = model

    def decode(self, batch: SentenceBatch, found: Found, options: Options) -> Any:
        """What the task finds, in a form that other tasks can read. Long work may be `Steps`."""
        raise NotImplementedError

    def results(
        self, batch: SentenceBatch, found: Found, options: Options
    ) -> Mapping[str, Sequence[Any]]:
        """By layer, what the caller gets: a value for each token, or for each sentence."""
        return found[self.name]

    def mark_results(self, batch: SentenceBatch) -> Mapping[str, Sequence[Any]]:
        """If its results go on tokens: by layer, a value for each of `batch.marks`."""
        return {layer: ["_"] * len(batch.marks) for layer in self.task.layers}


def finish[Value](steps: Steps[Value]) -> Value:
    """Run through all the steps without pausing."""
    try:
        while True:
            next(steps)
    except StopIteration as end:
        return end.value
