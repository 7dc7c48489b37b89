"""Related words: a projection of the word table that draws WordNet's relatives together."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag.indexes import Inputs
from polytag_training.export.graph import Graph
from polytag_training.export.quantise import Scale, span_scale
from polytag_training.network.settings import HeadSettings
from polytag_training.tasks.base import Kind, Step

if TYPE_CHECKING:
    from polytag_training.network.network import Network, Tape

_N_OFFERED = 40_000  # only the commonest words are offered as neighbours
_PAIRS_IN_BATCH = 256


class Similar(Kind):
    def head(self, settings: HeadSettings, network: Network) -> nn.Module:
        return nn.Linear(network.settings.table_widths[0], settings.width, bias=False)

    def loss(self, step: Step) -> Tensor | None:
        """Each word must lie nearer to its relative than to the other words drawn."""
        if not step.related:
            return None
        network, random = step.network, step.random
        drawn = random.integers(len(step.related), size=_PAIRS_IN_BATCH)
        groups = [step.related[i] for i in drawn.tolist()]
        firsts = random.integers([len(group) for group in groups])
        strides = random.integers(1, [len(group) for group in groups])
        pairs = [
            (g[i], g[i - stride]) for g, i, stride in zip(groups, firsts, strides, strict=True)
        ]
        rows = torch.tensor(pairs, device=network.device)
        vectors = network.head(self.name)(network.word_table(rows))
        words, relatives = functional.normalize(vectors.float(), dim=2).unbind(1)
        answers = torch.arange(len(pairs), device=rows.device)
        return functional.cross_entropy(10 * words @ relatives.T, answers) * len(step.batch)

    def export(self, tape: Tape, sentences: Inputs, scales: Mapping[str, Scale]) -> bytes:
        """word_vectors: (1, table width) -> similar: (1, n_offered), a cosine for each word."""
        projection = tape.network.head(self.name).get_parameter("weight").numpy(force=True)
        table = tape.network.word_table.get_parameter("weight").numpy(force=True)
        offered = table[:_N_OFFERED] @ projection.T
        offered /= np.linalg.norm(offered, axis=1, keepdims=True) + 1e-9

        graph = Graph()
        vector = graph.input("word_vectors", table[:1], scales["word_vectors"])
        vector = graph.node("Gemm", vector, graph.constant(projection, "weight"), transB=1)
        stored, unit = graph.quantise(graph.node("LpNormalization", vector), span_scale(-1, 1))
        zeros = np.zeros(len(offered), np.float32)
        cosines = graph.dense("offered", stored, unit, offered.T, zeros, offered)
        graph.output("similar", cosines, zeros[None])
        return graph.serialise()
