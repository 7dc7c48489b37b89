"""For a role head that reads the parse: how each token hangs from each predicate in the tree.

The paths up from a predicate and a token meet at a fork. The token's *anchor* is the word just
below the fork on its own side, or the token itself if it is above the predicate. An argument is
nearly always the whole phrase of one anchor.
"""

import numpy as np

from polytag.indexes import Indexes, Segments

N_HEIGHTS = 4  # forks further above the predicate share a row of each table
N_PLACES = 8  # whether a token begins its anchor's phrase, ends it, and is the anchor itself


def path_inputs(
    heads: Indexes, relations: Indexes, predicates: Indexes, pairs: Segments, tokens: Indexes
) -> dict[str, Indexes]:
    """`heads` and `relations` have a row for each token, and `tokens` has each pair's token.

    `pairs` has a segment for each of the `predicates`.
    """
    shifts = pairs.rows - tokens  # from a token's row to its pair in the same frame
    above, heights, branches = _ways_up(heads, predicates, shifts[pairs.starts])
    on_way = np.full(len(tokens), -1)  # each pair's place in `above`, if it has one
    on_way[above] = np.arange(len(above))
    is_above = on_way >= 0
    parents = heads[tokens] + shifts
    # Climb from each pair until the next step would be a fork. The steps double each time.
    tops = np.where(is_above | is_above[parents], pairs.rows, parents)
    while np.count_nonzero((higher := tops[tops]) != tops):
        tops = higher
    forks = on_way[np.where(is_above, pairs.rows, parents[tops])]
    anchors, heights = tokens[tops], heights[forks]
    is_new = np.ones(len(tokens) + 1, np.int64)
    is_new[1:-1] = tops[1:] != tops[:-1]
    places = np.where(is_above, 4, is_new[:-1] + 2 * is_new[1:] + 4 * (anchors == tokens))
    return {
        "pair_anchor": anchors,
        "pair_relation": relations[anchors] * N_HEIGHTS + heights,
        "pair_branch": relations[branches[forks]] * N_HEIGHTS + heights,
        "pair_place": places * N_HEIGHTS + heights,
    }


def _ways_up(heads: Indexes, predicates: Indexes, shifts: Indexes) -> Indexes:
    """Three rows, with a column for each word from each predicate up to its root.

    They are the word's pair, its height above the predicate, and the row of the word before it.
    """
    flat: list[int] = []
    for row, shift in zip(predicates.tolist(), shifts.tolist(), strict=True):
        below, height = row, 0
        while not height or row != below:
            flat += row + shift, min(height, N_HEIGHTS - 1), below
            row, below, height = heads.item(row), row, height + 1
    return np.array(flat).reshape(-1, 3).T
