"""Data parallelism: under `torchrun`, each process takes a share of every batch.

A student is so small that much of its time goes in Python, which threads cannot share. The Gloo
backend works on CPUs, and lets several processes share one GPU, which NCCL does not.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, distributed


class Processes:
    """All those of one run. Without `torchrun` there is only this one."""

    def __init__(self) -> None:
        if distributed.is_torchelastic_launched() and not distributed.is_initialized():
            distributed.init_process_group("gloo")
        self.count = distributed.get_world_size() if distributed.is_initialized() else 1
        self.rank = distributed.get_rank() if distributed.is_initialized() else 0

    @property
    def is_first(self) -> bool:
        """The first process saves and reports for them all."""
        return self.rank == 0

    def total(self, own: int) -> int:
        value = torch.tensor(own)
        if self.count > 1:
            distributed.all_reduce(value)
        return int(value)

    def add_gradients(self, weights: Sequence[Tensor]) -> None:
        """Give each weight the sum of its gradients in all processes."""
        if self.count == 1:
            return
        dense = [each for each in weights if each.grad is None or not each.grad.is_sparse]
        own = [torch.zeros_like(each) if each.grad is None else each.grad for each in dense]
        for weight, gradient in zip(dense, _sums(own), strict=True):
            weight.grad = gradient
        for weight in weights:
            if weight.grad is not None and weight.grad.is_sparse:  # the word table's
                weight.grad = weight.grad.coalesce()
                distributed.all_reduce(weight.grad)

    def apply(self, function: Callable[[Tensor], Tensor], stacks: Sequence[Tensor]) -> list[Tensor]:
        """`function` of each stack. It treats each item apart, so processes share them out."""
        results = [torch.zeros_like(stack) for stack in stacks]
        turn = self.rank
        for stack, result in zip(stacks, results, strict=True):
            own = slice(turn, None, self.count)
            result[own] = function(stack[own])
            turn = (turn - len(stack)) % self.count
        return _sums(results) if self.count > 1 and results else results


def _sums(own: Sequence[Tensor]) -> list[Tensor]:
    """Each tensor, summed over all processes in one exchange."""
    flat = torch.cat([each.flatten() for each in own])
    distributed.all_reduce(flat)
    pieces = flat.split([each.numel() for each in own])
    return [piece.view_as(each) for piece, each in zip(pieces, own, strict=True)]
