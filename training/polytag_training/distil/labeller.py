"""A model's own answers as soft targets: a teacher's for a student, or a bundle's for itself."""

from collections.abc import Callable, Sequence

import numpy as np

from polytag import Token
from polytag.bundle import Model
from polytag.layout import Inputs, Segments, pair_inputs
from polytag.reading import YES
from polytag.rolesets import AUXILIARIES
from polytag.senses import RolesetChooser
from polytag_training.batches import Batch, Batcher
from polytag_training.examples import Frame, Labels, Passage, Sentence
from polytag_training.targets import soften

_BATCH_WORDS = 1500
_LEAST_PREDICATE_CHANCE = 0.4
_AUXILIARY_LEMMAS = {name.partition(".")[0] for name in AUXILIARIES}


class Labeller:
    """`hint` turns the encoder's states into the bytes that a student imitates."""

    def __init__(
        self, model: Model, hint: Callable[[np.ndarray], np.ndarray] | None = None
    ) -> None:
        self._model = model
        self._hint = hint
        self._batcher = Batcher(model.lexicon.featurizer, _BATCH_WORDS)
        self._choose_rolesets = RolesetChooser(model)

    def groups(self, passages: Sequence[Passage]) -> list[list[Passage]]:
        return self._batcher.group(passages)

    def states(self, passages: list[Passage]) -> np.ndarray:
        return self._model.run("encoder", self._batcher.pack(passages).inputs)["states"]

    def label(self, passages: list[Passage], *, find_sentences: bool) -> list[Passage]:
        """Label one group of passages. What they already had is not kept."""
        model, batch = self._model, self._batcher.pack(passages)
        states = batch.inputs["states"] = model.run("encoder", batch.inputs)["states"]
        rows, layers = batch.sentence_rows, {}
        if find_sentences:
            chances = model.run("sentence", batch.inputs)["end"]
            chances[rows.ends - 1] = np.eye(2)[YES]
            rows = Segments(np.diff(np.flatnonzero(chances[:, YES] > 0.5), prepend=-1))
            layers["end"] = chances
        for name, head in model.manifest.heads.items():
            if head.kind in ("tags", "spans") and name != "sentence":
                layers |= model.run(name, Inputs(rows, states=states))
        frames = self._frames(batch, rows, layers) if "srl" in model.manifest.heads else []

        soft = {name: soften(chances) for name, chances in layers.items()}
        soft |= {"hint": self._hint(states)} if self._hint else {}
        words, spaces = (
            list(batch.inputs.words),
            batch.inputs["features"][:, -1].astype(bool).tolist(),
        )
        sentences = [
            Sentence(words[a:b], {name: each[a:b] for name, each in soft.items()}, [], spaces[a:b])
            for a, b in zip(rows.starts.tolist(), rows.ends.tolist(), strict=True)
        ]
        for row, frame in frames:
            sentences[rows.owner[row]].frames.append(frame)
        labelled: list[Passage] = [[] for _ in passages]
        for sentence, start in zip(sentences, rows.starts, strict=True):
            labelled[batch.inputs.segments.owner[start]].append(sentence)
        return labelled

    def _frames(
        self, batch: Batch, rows: Segments, layers: dict[str, np.ndarray]
    ) -> list[tuple[int, Frame]]:
        """Each frame with its predicate's row. An auxiliary's has a roleset and no roles."""
        model, words, states = self._model, batch.inputs.words, batch.inputs["states"]
        tags = [model.manifest.heads["pos"].labels["xpos"][i] for i in layers["xpos"].argmax(1)]
        lemmas = model.lexicon.lemmatize.each(words, tags)
        is_main = layers["predicate"][:, YES] > _LEAST_PREDICATE_CHANCE
        roles: dict[int, Labels] = {}
        if is_main.any():
            inputs = pair_inputs(rows, np.flatnonzero(is_main))
            inputs["states"] = states
            pieces = np.split(soften(model.run("srl", inputs)["role"]), inputs.segments.ends[:-1])
            roles = dict(zip(inputs["predicates"].tolist(), pieces, strict=True))

        found = np.flatnonzero(is_main | np.isin(lemmas, list(_AUXILIARY_LEMMAS)))
        tokens = [Token(words[i], 0, 0, tags[i], None, lemmas[i]) for i in found.tolist()]
        rolesets = self._choose_rolesets(states, found, tokens, ~is_main[found])
        return [
            (
                row,
                Frame(
                    int(rows.position[row]),
                    each.name if each else "",
                    tags[row],
                    roles.get(row, []),
                ),
            )
            for row, each in zip(found.tolist(), rolesets, strict=True)
        ]
