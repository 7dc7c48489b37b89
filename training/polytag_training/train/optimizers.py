"""Which optimizer updates which weights, and how fast."""

from collections import defaultdict
from itertools import chain
from typing import Any

import msgspec
import torch
from torch import Tensor, nn

from polytag_training.network.devices import fast_precision
from polytag_training.network.layers import Dense
from polytag_training.network.network import Network
from polytag_training.train.processes import Processes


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

    def __init__(self, groups: list[dict[str, Any]], weight_decay: float) -> None:
        super().__init__(groups, {"weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = defaultdict(list)  # a GPU takes no longer for several than for one
            for matrix in (matrix for matrix in group["params"] if matrix.grad is not None):
                by_shape[matrix.shape].append(matrix)
            matrices = [matrix for each in by_shape.values() for matrix in each]
            stacks = Processes().apply(_orthogonalised, [*map(self._momenta, by_shape.values())])
            for matrix, update in zip(matrices, chain(*stacks), strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=group["lr"])

    def _momenta(self, matrices: list[Any]) -> Tensor:
        """Take in the matrices' gradients, and give Nesterov's momentum for each."""
        for matrix in matrices:
            if not self.state[matrix]:
                self.state[matrix]["momentum"] = torch.zeros_like(matrix)
        momenta = [self.state[matrix]["momentum"] for matrix in matrices]
        gradients = [matrix.grad for matrix in matrices]
        torch._foreach_lerp_(momenta, gradients, 0.05)
        return torch.stack(gradients).lerp_(torch.stack(momenta), 0.95)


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
    """Each group of weights has its `peak` rate, from which the loop sets its `lr`."""
    weights: defaultdict[str, list[Tensor]] = defaultdict(list)
    for path, module in network.named_modules():
        for weight in (w for w in module.parameters(recurse=False) if w.requires_grad):
            is_hidden = isinstance(module, Dense) and weight.ndim == 2 and "output" not in path
            if isinstance(module, nn.Embedding):
                kind = "words" if module.sparse else "tables"
            else:
                kind = "matrices" if is_hidden and rates.matrices else "rest"
            weights[kind].append(weight)

    def groups(*kinds: str) -> list[dict[str, Any]]:
        return [{"params": w, "peak": getattr(rates, k)} for k, w in weights.items() if k in kinds]

    decay, optimizers = rates.weight_decay, list[torch.optim.Optimizer]()
    if dense := groups("rest", "tables"):
        optimizers.append(
            torch.optim.AdamW(dense, betas=(0.9, 0.98), weight_decay=decay, fused=True)
        )
    if matrices := groups("matrices"):
        optimizers.append(Muon(matrices, decay))
    if words := groups("words"):
        optimizers.append(torch.optim.SparseAdam(words))
    return optimizers
