"""For a teacher's role head: how a token hangs from the predicate in a dependency tree."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from polytag_training.network.layers import Dense, Tensors

_MOST_UP, _MOST_DOWN = 5, 4  # longer paths share a row of the table
_NEAR = 3  # relations mean something else at each of this many heights over the predicate


class TreePaths(nn.Module):
    """states: (n_tokens, input_width) -> (n_pairs, width).

    The paths up from a predicate and a token meet at a fork. An argument is nearly always the
    whole of a branch there, or of the twig below a preposition. So each pair is told the heads of
    its branch and twig, their relations, and whether the token stands at an edge of either.
    """

    def __init__(self, input_width: int, width: int, n_relations: int) -> None:
        super().__init__()
        self.words = nn.ModuleList(Dense(input_width, width) for _ in range(3))
        self.relations = nn.ModuleList(
            nn.Embedding(_NEAR * (n_relations + 1), width) for _ in range(3)
        )
        self.edges = nn.ModuleList(nn.Embedding(_NEAR * 4, width) for _ in range(2))
        self.lengths = nn.Embedding((_MOST_UP + 1) * (_MOST_DOWN + 1), width)
        for table in (*self.relations, *self.edges, self.lengths):
            nn.init.normal_(table.get_parameter("weight"), std=0.2)

    def forward(self, states: Tensor, inputs: Tensors) -> Tensor:
        relations, steps = inputs["parse"].long().unbind(1)
        lines = lines_of_descent(steps, inputs["sentence_start"])
        nothing, tokens = len(states), inputs["pair_token"]
        own, predicates = lines[tokens], lines[inputs["predicates"][inputs["pair_frame"]]]
        n_shared = ((own == predicates) & (own != nothing)).sum(1, keepdim=True)
        # A step back from no shared word reaches the last column, which is empty.
        fork, branch, twig = (
            own.gather(1, (n_shared + step) % own.shape[1])[:, 0] for step in (-1, 0, 1)
        )
        other_branch = predicates.gather(1, n_shared)[:, 0]
        up, down = ((line != nothing).sum(1) - n_shared[:, 0] for line in (predicates, own))
        height = up.clamp(max=_NEAR - 1)

        total = self.lengths(up.clamp(max=_MOST_UP) * (_MOST_DOWN + 1) + down.clamp(max=_MOST_DOWN))
        for dense, rows in zip(self.words, (fork, branch, twig), strict=True):
            total = total + functional.pad(dense(states), (0, 0, 0, 1)).index_select(0, rows)
        relations = functional.pad(relations + 1, (0, 1))
        for table, rows in zip(self.relations, (other_branch, branch, twig), strict=True):
            total = total + table(relations[rows] * _NEAR + height)
        first, last = (_reach(lines, extreme) for extreme in ("amin", "amax"))
        for table, rows in zip(self.edges, (branch, twig), strict=True):
            edge = ((first[rows] == tokens) + 2 * (last[rows] == tokens)) * (rows != nothing)
            total = total + table(edge * _NEAR + height)
        return total


def lines_of_descent(steps: Tensor, sentence: Tensor) -> Tensor:
    """For each row, the rows from its root down to itself, and then `n_rows` at least twice.

    A word whose governor lies outside its sentence counts as a root.
    """
    n_rows = len(steps)
    rows = torch.arange(n_rows, device=steps.device)
    governors = (rows + steps).clamp(0, n_rows - 1)
    is_root = (steps == 0) | (governors != rows + steps) | (sentence[governors] != sentence)
    governors = functional.pad(governors.masked_fill(is_root, n_rows), (0, 1), value=n_rows)
    upward = [rows]
    while (upward[-1] != n_rows).any():
        upward.append(governors[upward[-1]])
    lines = torch.stack([*upward, upward[-1]], 1)
    heights = (lines != n_rows).sum(1, keepdim=True) - 1
    columns = torch.arange(lines.shape[1], device=steps.device)
    return lines.gather(1, (heights - columns) % lines.shape[1])


def _reach(lines: Tensor, extreme: str) -> Tensor:
    """The first or last row among each row's descendants."""
    rows = torch.arange(len(lines) + 1, device=lines.device)
    descendants = rows[:-1].repeat_interleave(lines.shape[1])
    return rows.scatter_reduce(0, lines.flatten(), descendants, extreme)
