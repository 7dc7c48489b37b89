"""The graph behind related words: one word's cosine with each common word."""

import numpy as np

from polytag_training.export.graph import Graph
from polytag_training.export.quantise import Scale, span_scale
from polytag_training.network.network import Network

_N_OFFERED = 40_000  # only the commonest words are offered as neighbours


def similar_graph(network: Network, scale: Scale) -> bytes:
    """word_vectors: (1, table width) -> similar: (1, n_offered), by row of the word table."""
    projection = network.head("similar").get_parameter("weight").numpy(force=True)
    table = network.get_parameter("encoder.tables.0.weight").numpy(force=True)
    offered = table[:_N_OFFERED] @ projection.T
    offered /= np.linalg.norm(offered, axis=1, keepdims=True) + 1e-9

    graph = Graph()
    vector = graph.input("word_vectors", table[:1], scale)
    vector = graph.node("Gemm", vector, graph.constant(projection, "weight"), transB=1)
    stored, unit = graph.quantise(graph.node("LpNormalization", vector), span_scale(-1, 1))
    zeros = np.zeros(len(offered), np.float32)
    cosines = graph.dense("offered", stored, unit, offered.T, zeros, offered)
    graph.output("similar", cosines, zeros[None])
    return graph.serialise()
