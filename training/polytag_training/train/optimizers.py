"""Which optimizer updates which weights, and how fast."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import msgspec
import torch
from torch import Tensor, nn

from polytag_training.network.devices import fast_precision
from polytag_training.network.layers import Dense
from polytag_training.network.network import Network

_FOR_ADAM = ("rest", "tables")


class Rates(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Peak learning rates."""

    matrices: float = 0.02  # Muon, for hidden layers; 0 leaves them to Adam
    rest: float = 0.002
    tables: float = 0.01
    words: float = 0.002
    weight_decay: float = 0.01
    warm_up: float = 0.03  # shares of the run: rising, then level, then falling to zero
    cool_down: float = 0.7

    def factor(self, progress: float) -> float:
        return min(1.0, (progress + 1e-4) / self.warm_up, (1 - progress) / self.cool_down)


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised by Newton-Schulz steps (Jordan et al., 2024).

    PyTorch's own always works in bfloat16, which is very slow on a CPU that lacks it.
    """

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = defaultdict(list)  # a GPU takes no longer for several than for one
            for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
                by_shape[matrix.shape].append(matrix)
            for matrices in by_shape.values():
                self._update(matrices, group["lr"], group["weight_decay"])

    def _update(self, matrices: list[Any], rate: float, weight_decay: float) -> None:
        for matrix in matrices:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        momenta = [self.state[matrix]["momentum"] for matrix in matrices]
        gradients = [matrix.grad for matrix in matrices]
        torch._foreach_lerp_(momenta, gradients, 0.05)
        updates = _orthogonalised(torch.stack(gradients).lerp_(torch.stack(momenta), 0.95))
        torch._foreach_mul_(matrices, 1 - rate * weight_decay)
        torch._foreach_sub_(matrices, updates.float().contiguous().unbind(), alpha=rate)


def _orthogonalised(updates: Tensor) -> Tensor:
    """updates: (n_matrices, n_outputs, n_inputs)."""
    if updates.shape[1] > updates.shape[2]:
        return _orthogonalised(updates.mT).mT
    updates = updates / (updates.norm(dim=(1, 2), keepdim=True) + 1e-7)
    with fast_precision(updates.device):
        for _ in range(5):
            gram = updates @ updates.mT
            polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            updates = torch.baddbmm(updates, polynomial, updates, beta=3.4445)
    return updates


def build_optimizers(network: Network, rates: Rates) -> list[torch.optim.Optimizer]:
    groups: dict[str, list[Tensor]] = {name: [] for name in rates.__struct_fields__}
    for path, module in network.named_modules():
        for weight in (w for w in module.parameters(recurse=False) if w.requires_grad):
            is_hidden = isinstance(module, Dense) and weight.ndim == 2 and "output" not in path
            if isinstance(module, nn.Embedding):
                groups["words" if module.sparse else "tables"].append(weight)
            else:
                groups["matrices" if is_hidden and rates.matrices else "rest"].append(weight)
    dense = [{"params": groups[name], "lr": getattr(rates, name)} for name in _FOR_ADAM]
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(dense, betas=(0.9, 0.98), weight_decay=rates.weight_decay, fused=True)
    ]
    if groups["matrices"]:
        optimizers.append(Muon(groups["matrices"], rates.matrices, rates.weight_decay))
    if groups["words"]:
        optimizers.append(torch.optim.SparseAdam(groups["words"], rates.words))
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["peak"] = group["lr"]
    return optimizers
