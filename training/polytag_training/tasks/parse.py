"""The parser's two heads: one scores each token's possible heads, and one labels the arcs.

In training data, the layer `head` has the index of each token's head. The root's is its own.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

import polytag
from polytag.indexes import Inputs
from polytag.tasks.parse.decoder import NO_FEATURES
from polytag.tasks.parse.scoring import MAX_ARC_LENGTH, RELATION_HEAD, label_arcs, parse, score_arcs
from polytag.tasks.parse.tiles import ARC_WINDOW
from polytag_training.data.examples import Passage, Sentence, text_of
from polytag_training.data.targets import cross_entropy, head_targets, known_labels
from polytag_training.network.attention import AttentionLayer, Norm, TileScores, Untile
from polytag_training.network.layers import Dense, Tensors
from polytag_training.network.settings import HeadSettings
from polytag_training.scoring.metrics import Tallies
from polytag_training.tasks.base import Kind, Step

if TYPE_CHECKING:
    from polytag_training.network.network import Network, Tape

_RAREST_LABEL = 3  # relations and sets of features that are seen less often are left out


class ArcHead(nn.Module):
    """states: (n_tokens, width) -> context: (n_tokens, width), arcs: (n_tokens, ARC_WINDOW).

    `score_arcs` makes the inputs. A token's score for itself is that of its being the root.
    """

    def __init__(self, settings: HeadSettings, network: Network) -> None:
        super().__init__()
        width, dropout = settings.width, network.settings.dropout
        self.entry = Dense(network.encoder.width, width)
        self.layers = nn.ModuleList(
            AttentionLayer(settings, dropout) for _ in range(settings.attention)
        )
        self.norm = Norm(width)
        self.dependent, self.governor = Dense(width, width // 2), Dense(width, width // 2)
        self.scores = TileScores(1, width // 2, ARC_WINDOW, reach=32)
        self.untile = Untile(ARC_WINDOW)

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        rows = self.entry(inputs["states"])
        for layer in self.layers:
            rows = layer(rows, inputs)
        context = self.norm(rows)
        scores = self.scores(
            self.dependent(context),
            self.governor(context),
            inputs["tile_rows"],
            inputs["arc_rows"],
            inputs["arc_shifts"],
            inputs["arc_sizes"],
        )
        return {"context": context, "arcs": self.untile(scores, inputs["tile_slots"])}


class RelationHead(nn.Module):
    """hidden = relu(A [token, its head] + B[arc's length]) -> a relation and features for each."""

    def __init__(self, settings: HeadSettings, network: Network) -> None:
        super().__init__()
        labels, width = network.settings.labels, settings.width
        self.ends = Dense(2 * network.settings.heads["parse"].width, width)
        self.length = nn.Embedding(2 * MAX_ARC_LENGTH + 1, width)
        nn.init.normal_(self.length.weight, std=0.2)
        self.relation_output = Dense(width, len(labels["relation"]))
        self.features_output = Dense(width, len(labels["features"]))

    def forward(self, inputs: Tensors) -> dict[str, Tensor]:
        context = inputs["states"]
        ends = self.ends(torch.cat([context, context.index_select(0, inputs["heads"])], 1))
        hidden = (ends + self.length(inputs["arc_length"]).type_as(ends)).relu()
        return {"relation": self.relation_output(hidden), "features": self.features_output(hidden)}


class Arcs(Kind):
    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        return ArcHead(settings, network)

    def loss(self, step: Step) -> Tensor | None:
        batch, tape, tokens = step.batch, step.tape, step.inputs()
        if not any("head" in each.layers or "features" in each.layers for each in batch.sentences):
            return None
        arcs = score_arcs(tape.run, tokens)
        sentences = batch.sentence_rows
        shifts = arcs.first_rows - sentences.starts[sentences.owner]
        wanted = head_targets(batch.labels("head"), shifts, ARC_WINDOW)
        loss = cross_entropy(tape.scores[self.name]["arcs"], wanted)
        # Arcs are labelled with their right heads where those are known.
        heads = np.where(wanted.any(1), wanted.argmax(1), arcs.scores.argmax(1)) + arcs.first_rows
        label_arcs(tape.run, tokens, arcs, heads)
        for layer, scores in tape.scores[RELATION_HEAD].items():
            loss = loss + cross_entropy(scores, step.targets[layer](batch.labels(layer)))
        return loss

    def is_decoded(self, output: str) -> bool:
        return output == "arcs"

    def sample(self, tape: Tape, sentences: Inputs) -> Inputs:
        return _sample(self.name, tape, sentences)

    @staticmethod
    def score(tallies: Tallies, gold: Sentence, found: polytag.Sentence) -> None:
        """LAS counts punctuation and passes over subtypes, as the CoNLL 2018 shared task did."""
        if found.tokens[0].head is None or not {"head", "relation"} <= gold.layers.keys():
            return
        columns = gold.layers["head"], gold.layers["relation"], found.tokens
        for head, relation, token in zip(*columns, strict=True):
            if head:
                own = universal(token.relation) if head == str(token.head) else "another head"
                tallies["las"].add_choice(universal(relation), own)

    @staticmethod
    def score_raw(tallies: Tallies, gold: Passage, found: polytag.Document) -> None:
        """An arc is right if both its words have the right characters."""
        if found.sentences[0].tokens[0].head is None or "head" not in gold[0].layers:
            return
        offsets, expected = text_of(gold)[1], set()
        for sentence in gold:
            own, offsets = offsets[: len(sentence.words)], offsets[len(sentence.words) :]
            arcs = zip(own, sentence.layers["head"], sentence.layers["relation"], strict=True)
            expected |= {(*word, *own[int(head)], universal(label)) for word, head, label in arcs}
        predicted = [
            (token.start, token.end, head.start, head.end, universal(token.relation))
            for sentence in found.sentences
            for token in sentence.tokens
            for head in [sentence.tokens[token.head or 0]]
        ]
        tallies["las, from raw text"].add(expected, dict.fromkeys(predicted, 1.0))


class Relations(Kind):
    reads = "parse"

    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        return RelationHead(settings, network)

    def classes(self, layer: str, sentences: Iterable[Sentence]) -> list[str]:
        counts = known_labels(each.layers.get(layer, ()) for each in sentences)
        needed = {"root", "dep"} if layer == "relation" else {NO_FEATURES}
        return sorted({label for label, n in counts.items() if n >= _RAREST_LABEL} | needed)

    def sample(self, tape: Tape, sentences: Inputs) -> Inputs:
        return _sample(self.name, tape, sentences)


def universal(relation: str | None) -> str:
    """A relation without its subtype."""
    return (relation or "").partition(":")[0]


def _sample(head: str, tape: Tape, sentences: Inputs) -> Inputs:
    parse(tape.run, sentences, tape.network.settings.labels["relation"])
    return tape.inputs[head]
