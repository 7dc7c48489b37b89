"""A model's own answers as soft targets: a teacher's for a student, or a bundle's for itself."""

from collections.abc import Sequence

import numpy as np

from polytag.bundle.manifest import YES, Model
from polytag.bundle.rolesets import AUXILIARIES, traits_of
from polytag.indexes import Inputs, Segments
from polytag.tasks.parse.scoring import RELATION_HEAD, Arcs, Parse, parse
from polytag.tasks.roles.rolesets import RolesetChooser, Tagged
from polytag.tasks.roles.scoring import RoleScorer, role_inputs
from polytag.tasks.tags import names_of
from polytag_training.data.batches import Batch, Batcher
from polytag_training.data.examples import Frame, Labels, Passage, Sentence
from polytag_training.data.targets import soften

_BATCH_WORDS = 4000
_LEAST_PREDICATE_PROBABILITY = 0.4
_AUXILIARY_LEMMAS = {name.partition(".")[0] for name in AUXILIARIES}


class Labeller:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._batcher = Batcher(model.lexicon.featurizer, _BATCH_WORDS)
        self._choose_rolesets = RolesetChooser(model)

    def groups(self, passages: Sequence[Passage]) -> list[list[Passage]]:
        return self._batcher.group(passages)

    def label(self, passages: list[Passage], *, find_sentences: bool) -> list[Passage]:
        """Label one group of passages. What they already had is not kept."""
        model, batch = self._model, self._batcher.pack(passages)
        states = batch.inputs["states"] = model.run("encoder", batch.inputs)["states"]
        rows, layers = batch.sentence_rows, {}
        if find_sentences:
            probabilities = model.run("sentence", batch.inputs)["end"]
            probabilities[rows.ends - 1] = np.eye(2)[YES]
            rows = Segments(np.diff(np.flatnonzero(probabilities[:, YES] > 0.5), prepend=-1))
            layers["end"] = probabilities
        tokens = Inputs(rows, states=states)
        for name, head in model.manifest.heads.items():
            if head.kind in ("tags", "spans") and name != "sentence":
                layers |= model.run(name, tokens)
        tree = None
        if RELATION_HEAD in model.manifest.heads:
            tree = parse(model.run, tokens, model.manifest.labels["relation"])
            layers |= tree.probabilities
        frames = self._frames(batch, tokens, layers, tree) if "srl" in model.manifest.heads else []

        soft = {name: soften(probabilities) for name, probabilities in layers.items()}
        soft |= {"head": _soften_heads(tree.arcs, rows)} if tree else {}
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
        self, batch: Batch, tokens: Inputs, layers: dict[str, np.ndarray], tree: Parse | None
    ) -> list[tuple[int, Frame]]:
        """Each frame with its predicate's row. An auxiliary's has a roleset and no roles."""
        model, words, rows = self._model, batch.inputs.words, tokens.segments
        tags = names_of(layers["xpos"].argmax(1), model.manifest.labels["xpos"])
        tagged = Tagged(words, tags, model.lexicon.lemmatize.each(words, tags))
        is_main = layers["predicate"][:, YES] > _LEAST_PREDICATE_PROBABILITY
        found = np.flatnonzero(is_main | np.isin(tagged.lemmas, list(_AUXILIARY_LEMMAS)))
        chosen = self._choose_rolesets(tokens["states"], found, tagged, rows, ~is_main[found])
        rolesets = dict(zip(found.tolist(), chosen, strict=True))

        roles: dict[int, Labels] = {}
        if main := np.flatnonzero(is_main).tolist():
            reads_tree = "parse" in model.manifest.heads["srl"].reads
            pairs, outputs = RoleScorer(model.manifest.labels["role"], False).score_pairs(
                model.run,
                role_inputs(tokens, tree if reads_tree else None),
                np.array(main),
                traits_of([rolesets[row] for row in main]),
            )
            pieces = np.split(soften(outputs["role"]), pairs.segments.ends[:-1])
            roles = dict(zip(main, pieces, strict=True))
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
            for row, each in rolesets.items()
        ]


def _soften_heads(arcs: Arcs, sentences: Segments) -> np.ndarray:
    """Each token's likeliest heads, as indexes into its sentence. One past a byte is left out."""
    weights = np.exp(arcs.scores - arcs.scores.max(1, keepdims=True))
    heads, shares = np.hsplit(soften(weights / weights.sum(1, keepdims=True)).astype(np.int64), 2)
    heads += (arcs.first_rows - sentences.starts[sentences.owner])[:, None]
    return np.hstack([heads, shares * (heads < 256)]).astype(np.uint8)
