"""Which optimizer updates which weights, and how fast."""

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
            for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                update = matrix.grad.lerp(momentum.lerp_(matrix.grad, 0.05), 0.95)
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.sub_(_orthogonalised(update), alpha=group["lr"])


def _orthogonalised(update: Tensor) -> Tensor:
    if len(update) > update.shape[1]:
        return _orthogonalised(update.T).T
    update = update / (update.norm() + 1e-7)
    with fast_precision(update.device):
        for _ in range(5):
            gram = update @ update.T
            polynomial = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
            update = torch.addmm(update, polynomial, update, beta=3.4445)
    return update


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
