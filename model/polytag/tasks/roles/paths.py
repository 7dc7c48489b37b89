"""For a role head that reads the parse: how each token hangs from each predicate in the tree.

The paths up from a predicate and a token meet at a fork. The token's *anchor* is the word just
below the fork on its own side, or the token itself if it is above the predicate. An argument is
nearly always the whole phrase of one anchor.
"""

import numpy as np

from polytag.indexes import Indexes

N_HEIGHTS = 4  # forks further above the predicate share a row of each table
N_PLACES = 8  # whether a token begins its anchor's phrase, ends it, and is the anchor itself


def path_inputs(
    heads: Indexes, relations: Indexes, predicates: Indexes, tokens: Indexes
) -> dict[str, Indexes]:
    """`heads` and `relations` have a row for each token; the others are the rows of each pair."""
    lines, depths = lines_of_descent(heads)
    own, other = lines[tokens], lines[predicates]
    n_shared = ((own == other) & (own >= 0)).sum(1)
    anchors = lines[tokens, np.minimum(n_shared, depths[tokens])]
    branches = lines[predicates, np.minimum(n_shared, depths[predicates])]
    heights = np.minimum(depths[predicates] + 1 - n_shared, N_HEIGHTS - 1)
    is_new = np.ones(len(tokens) + 1, np.int64)
    is_new[1:-1] = (anchors[1:] != anchors[:-1]) | (predicates[1:] != predicates[:-1])
    is_above = n_shared > depths[tokens]
    places = np.where(is_above, 4, is_new[:-1] + 2 * is_new[1:] + 4 * (anchors == tokens))
    return {
        "pair_anchor": anchors,
        "pair_relation": relations[anchors] * N_HEIGHTS + heights,
        "pair_branch": relations[branches] * N_HEIGHTS + heights,
        "pair_place": places * N_HEIGHTS + heights,
    }


def lines_of_descent(heads: Indexes) -> tuple[Indexes, Indexes]:
    """For each row, the rows from its root down to itself and then -1s; and its depth."""
    upward = [np.arange(len(heads))]
    while ((above := heads[upward[-1]]) != upward[-1]).any():
        upward.append(above)
    lines = np.array(upward).T
    depths = (lines != lines[:, -1:]).sum(1)
    steps_up = depths[:, None] - np.arange(lines.shape[1])
    return np.where(steps_up < 0, -1, np.take_along_axis(lines, steps_up, 1)), depths
