"""Finds each sentence's best dependency tree with one root, from scores alone."""

import numpy as np

from polytag.indexes import Indexes, Segments

# A penalty on being a root does not change the order of trees with one root. So the best tree under
# any penalty is the answer as soon as it has one root, and a small penalty needs less search.
_ROOT_PENALTIES = (0.0, 3.0, 1e6)
_IMPOSSIBLE = -1e12


def best_heads(scores: np.ndarray, first_rows: Indexes, sentences: Segments) -> Indexes:
    """Each token's head, as a row. The root is its own head.

    `scores[i, j]` is for token i's having row `first_rows[i] + j` as its head. Where the best heads
    already form a tree with one root, that is the answer and nothing is searched.
    """
    heads: Indexes = scores.argmax(1) + first_rows
    is_root = heads == sentences.rows
    tops = heads
    for _ in range(int(sentences.lengths.max()).bit_length()):
        tops = tops[tops]
    n_faults = np.add.reduceat(is_root + 2 * ~is_root[tops], sentences.starts) - 1
    for number in n_faults.nonzero()[0].tolist():
        start, end = sentences.starts[number], sentences.ends[number]
        size, width = end - start, scores.shape[1]
        square = np.full((size, size + width), _IMPOSSIBLE)
        columns = (first_rows[start:end] - start)[:, None] + np.arange(width)
        np.put_along_axis(square, columns, scores[start:end], 1)
        heads[start:end] = best_tree(square[:, :size]) + start
    return heads


def best_tree(scores: np.ndarray) -> Indexes:
    """`scores[i, j]` is for token i's having head j, and `scores[i, i]` for its being the root."""
    size = len(scores)
    for penalty in _ROOT_PENALTIES:
        weights = np.column_stack([scores, scores.diagonal() - penalty])
        np.fill_diagonal(weights, -np.inf)
        heads = _chu_liu_edmonds(weights)
        if np.count_nonzero(heads == size) == 1:
            break
    return np.where(heads == size, np.arange(size), heads)


def _chu_liu_edmonds(weights: np.ndarray) -> Indexes:
    """The best spanning tree of an (n, n + 1) matrix, whose last column stands for the root.

    Each token follows its best head. A cycle is contracted into its first member, which chooses
    again, and at the end the cycles are opened in reverse. `weights` is used up.
    """
    size, width = weights.shape
    rows, columns = np.arange(size), np.arange(width)
    arcs = np.arange(weights.size).reshape(weights.shape)  # the arc that each weight stands for
    chosen = arcs[rows, weights.argmax(1)].tolist()
    node_of = list(range(width))  # the token into which each has been contracted
    is_attached = [False] * size + [True]
    contracted = []
    for token in range(size):
        path: list[int] = []
        node = node_of[token]
        while not is_attached[node]:
            if node in path:
                cycle = path[path.index(node) :]
                del path[-len(cycle) :]
                contracted.append((cycle, [chosen[each] for each in cycle], node_of))
                gains = weights[cycle] - weights[cycle].max(1, keepdims=True)
                best = gains.argmax(0)
                weights[node], arcs[node] = gains[best, columns], arcs[cycle][best, columns]
                best = np.array(cycle)[weights[:, cycle].argmax(1)]
                merged, arcs[:, node] = weights[rows, best], arcs[rows, best]
                weights[:, cycle] = merged[node] = -np.inf
                weights[:, node] = merged
                chosen[node] = int(arcs[node, weights[node].argmax()])
                members = set(cycle)
                node_of = [node if each in members else each for each in node_of]
            path.append(node)
            node = node_of[chosen[node] % width]
        for node in path:
            is_attached[node] = True
    for cycle, own_arcs, members_then in reversed(contracted):
        entering = chosen[cycle[0]]
        for member, arc in zip(cycle, own_arcs, strict=True):
            chosen[member] = arc
        chosen[members_then[entering // width]] = entering
    return np.array(chosen) % width
