"""The loss of each kind of task. Each is summed over a batch and divided by its words."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from polytag.arguments import ARGUMENT_HEAD, PAIR_STATES, RoleTags
from polytag.features import UNKNOWN_WORD
from polytag.layout import Inputs, pair_inputs
from polytag.rolesets import AUXILIARIES, candidate_inputs
from polytag_training.batches import Batch
from polytag_training.examples import Labels
from polytag_training.network.network import Network
from polytag_training.targets import Targets

_AUXILIARY_SHARE = 0.1  # auxiliaries are scored only when a caller names them, so few are needed
HINT_SCALE = 32  # hints are stored as bytes, this many to a standard deviation


class Losses:
    """`related` holds groups of related words, as rows of the word table."""

    def __init__(
        self, network: Network, word_dropout: float, related: Sequence[Sequence[int]] = ()
    ) -> None:
        self.network = network
        self.word_dropout = word_dropout
        self.related = related
        self.targets = {layer: Targets(names) for layer, names in network.settings.labels.items()}

    def __call__(
        self, batch: Batch, tasks: Sequence[str], random: np.random.Generator
    ) -> dict[str, Tensor]:
        batch.inputs["features"][random.random(len(batch)) < self.word_dropout, 0] = UNKNOWN_WORD
        states = self.network.encode(batch.inputs)
        losses = {}
        for name in dict.fromkeys("srl" if each == ARGUMENT_HEAD else each for each in tasks):
            match self.network.tasks[name].kind:
                case "roles":
                    loss = self._roles(name, batch, states, random)
                case "rolesets":
                    loss = self._rolesets(name, batch, states)
                case "fluency":
                    loss = self._fluency(name, batch, states, random)
                case "hint":
                    loss = self._hint(name, batch, states)
                case "similar":
                    loss = self._similar(name, random) * len(batch) if self.related else None
                case _:
                    loss = self._tags(name, batch, states)
            if loss is not None:
                losses[name] = loss / len(batch)
        return losses

    def _tags(self, name: str, batch: Batch, states: Tensor) -> Tensor:
        # Sentence ends are found before there are sentences for a head's convolutions to stop at.
        inputs = batch.inputs if name == "sentence" else Inputs(batch.sentence_rows)
        losses = [
            _cross_entropy(scores, self.targets[layer](_labels(batch, layer)))
            for layer, scores in self.network.read(name, states, inputs).items()
        ]
        return torch.stack(losses).sum()

    def _roles(
        self, name: str, batch: Batch, states: Tensor, random: np.random.Generator
    ) -> Tensor | None:
        frames = [
            (row, frame)
            for row, frame in batch.frames()
            if len(frame.roles)
            and (frame.roleset not in AUXILIARIES or random.random() < _AUXILIARY_SHARE)
        ]
        if not frames:
            return None
        inputs = pair_inputs(batch.sentence_rows, np.array([row for row, _ in frames]))
        outputs = self.network.read(name, states, inputs)
        targets = self.targets["role"]([frame.roles for _, frame in frames])
        loss = _cross_entropy(outputs["role"], targets)
        if ARGUMENT_HEAD in self.network.tasks:
            loss = loss + self._arguments(outputs, inputs, targets)
        return loss

    def _arguments(self, roles: dict[str, Tensor], pairs: Inputs, targets: np.ndarray) -> Tensor:
        """The network's own tags propose the spans, and the target tags say how right each is."""
        begin_verb = self.network.settings.labels["role"].index("B-V")
        chances = roles["role"].detach().float().softmax(1).cpu().numpy()
        inputs = RoleTags(chances, pairs, begin_verb).argument_inputs()
        weights = self.network.read(ARGUMENT_HEAD, roles[PAIR_STATES], inputs)["weight"].float()
        edges = inputs["first_pair"], inputs["last_pair"]
        wanted = RoleTags(targets, pairs, begin_verb).prior(*edges)
        return _cross_entropy(weights + weights.new_tensor(inputs["prior"]).log(), wanted)

    def _rolesets(self, name: str, batch: Batch, states: Tensor) -> Tensor | None:
        lexicon = self.network.lexicon
        rows, options, answers = [], [], []
        for row, frame in batch.frames():
            word, tag = batch.inputs.words[row], frame.tag
            flat = lexicon.rolesets.candidates_of(word, lexicon.lemmatize(word, tag), tag)
            names = [lexicon.rolesets.rolesets[number].name for number in flat[::2]]
            if len(names) > 1 and frame.roleset in names:
                rows.append(row)
                options.append(flat)
                answers.append(names.index(frame.roleset))
        if not rows:
            return None
        inputs = candidate_inputs(np.array(rows), options)
        scores = self.network.read(name, states, inputs)["roleset"].float()
        grid = scores.new_full((len(rows), int(inputs.segments.lengths.max())), -torch.inf)
        grid[inputs.segments.owner, inputs.segments.position] = scores
        return functional.cross_entropy(grid, grid.new_tensor(answers).long(), reduction="sum")

    def _fluency(
        self, name: str, batch: Batch, states: Tensor, random: np.random.Generator
    ) -> Tensor:
        """Ranking: text must outscore a copy with a word replaced, by a margin of 1.

        Words are replaced about ten apart. Each is judged by its own score and by the summed
        scores of the words nearer to it than to any other.
        """
        sentences, features = batch.sentence_rows, batch.inputs["features"]
        n_parts = np.maximum(sentences.lengths // 10, 1)
        part = sentences.position * n_parts[sentences.owner] // sentences.lengths[sentences.owner]
        part += (n_parts.cumsum() - n_parts)[sentences.owner]
        sizes = np.bincount(part)
        replaced = sizes.cumsum() - sizes + random.integers(sizes)
        copy = features.copy()
        copy[replaced, :-1] = features[random.integers(len(batch), size=len(replaced)), :-1]
        copy_states = self.network.encode(Inputs(batch.inputs.segments, features=copy))
        real, false = (
            self.network.read(name, each, Inputs(sentences))["fluency"].float()[:, 0]
            for each in (states, copy_states)
        )
        margin = real - false
        totals = margin.new_zeros(len(sizes)).index_add(0, margin.new_tensor(part).long(), margin)
        hinges = (1 - totals).relu().sum() + (1 - margin[replaced]).relu().sum()
        return 5 * hinges + 0.01 * real.square().sum()  # the last term anchors the scale at 0

    def _hint(self, name: str, batch: Batch, states: Tensor) -> Tensor | None:
        hints = [sentence.layers.get("hint") for sentence in batch.sentences]
        rows = np.repeat([hint is not None for hint in hints], batch.sentence_rows.lengths)
        if not rows.any():
            return None
        guesses = self.network.read(name, states, Inputs(batch.sentence_rows))["hint"].float()
        targets = guesses.new_tensor(np.concatenate([hint for hint in hints if hint is not None]))
        return (guesses[rows] - targets / HINT_SCALE).square().mean(1).sum()

    def _similar(self, name: str, random: np.random.Generator) -> Tensor:
        """Each word must lie nearer to its relative than to the other words drawn."""
        groups = [self.related[i] for i in random.integers(len(self.related), size=256)]
        firsts = random.integers([len(group) for group in groups])
        steps = random.integers(1, [len(group) for group in groups])
        pairs = [(g[i], g[i - step]) for g, i, step in zip(groups, firsts, steps, strict=True)]
        rows = torch.tensor(pairs, device=self.network.device)
        vectors = self.network.head(name)(self.network.get_submodule("encoder.tables.0")(rows))
        words, relatives = functional.normalize(vectors.float(), dim=2).unbind(1)
        answers = torch.arange(len(pairs), device=rows.device)
        return functional.cross_entropy(10 * words @ relatives.T, answers)


def _labels(batch: Batch, layer: str) -> list[Labels]:
    return [each.layers.get(layer, [""] * len(each.words)) for each in batch.sentences]


def _cross_entropy(scores: Tensor, wanted: np.ndarray) -> Tensor:
    """Where several classes are allowed, the gradient is that of -log(their summed chance)."""
    log_chances = scores.float().log_softmax(1)
    targets = log_chances.new_tensor(wanted)
    several = targets.sum(1) > 1.5
    targets[several] = (log_chances[several].detach() + targets[several].log()).softmax(1)
    return -(targets * log_chances).sum()
