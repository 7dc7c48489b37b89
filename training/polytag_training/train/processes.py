"""Data parallelism: under `torchrun`, each process takes a share of every batch.

A student is so small that much of its time goes in Python, which threads cannot share. The Gloo
backend works on CPUs, and lets several processes share one GPU, which NCCL does not.
"""

from collections.abc import Sequence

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
        sums = torch.cat([gradient.flatten() for gradient in own])
        distributed.all_reduce(sums)
        for weight, gradient in zip(dense, sums.split([w.numel() for w in dense]), strict=True):
            weight.grad = gradient.view_as(weight)
        for weight in weights:
            if weight.grad is not None and weight.grad.is_sparse:  # the word table's
                weight.grad = weight.grad.coalesce()
                distributed.all_reduce(weight.grad)
