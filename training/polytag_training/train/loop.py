"""The one training loop, for teacher, student, experiments and users' own data."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import msgspec
import numpy as np
import torch
from tqdm import tqdm

from polytag.text.features import UNKNOWN_WORD
from polytag_training.data.batches import Batch, Batcher, split_evenly
from polytag_training.data.examples import count_words
from polytag_training.data.mixture import Mixture
from polytag_training.data.targets import Targets
from polytag_training.errors import DataError
from polytag_training.network.checkpoints import read_checkpoint, save_checkpoint
from polytag_training.network.devices import best_device, fast_precision
from polytag_training.network.network import Network
from polytag_training.tasks.base import Step
from polytag_training.tasks.registry import LOSS_WEIGHTS
from polytag_training.train.optimizers import build_optimizers
from polytag_training.train.processes import Processes
from polytag_training.train.recipe import Recipe

_SECONDS_BETWEEN_SAVES = 60


def train(
    network: Network,
    mixture: Mixture,
    *,
    checkpoint: Path | None = None,
    related: Sequence[Sequence[int]] = (),
    report: Callable[[Network], str] | None = None,
) -> None:
    """Train `network` in place by the mixture's recipe, going on from `checkpoint` if it exists."""
    recipe, device, processes = mixture.recipe, best_device(), Processes()
    tasks = list(recipe.only or network.tasks)
    if unknown := sorted({*recipe.only, *recipe.weights} - network.tasks.keys()):
        raise DataError(f"The recipe names {', '.join(unknown)}, but the network has no such head.")
    if recipe.only:
        network.requires_grad_(False)
        for name in tasks:
            network.head(name).requires_grad_(True)
    if not recipe.rates.words:
        network.word_table.requires_grad_(False)
    network.to(device)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizers = build_optimizers(network, recipe.rates)
    batcher = Batcher(network.lexicon.featurizer, recipe.batch_words)
    shares = LOSS_WEIGHTS | recipe.weights
    targets = {layer: Targets(names) for layer, names in network.settings.labels.items()}

    def losses(batch: Batch, random: np.random.Generator) -> dict[str, torch.Tensor]:
        """Each task's loss, summed over the batch."""
        batch.inputs["features"][random.random(len(batch)) < recipe.word_dropout, 0] = UNKNOWN_WORD
        step = Step(network.tape(), batch, network.encode(batch.inputs), targets, related, random)
        names = dict.fromkeys(network.tasks[name].reads or name for name in tasks)
        totals = {name: network.tasks[name].loss(step) for name in names}
        return {name: total for name, total in totals.items() if total is not None}

    state: dict[str, Any] = {"recipe": msgspec.json.encode(recipe), "round": 0, "step": 0}
    if checkpoint and checkpoint.exists():
        state = _resume(checkpoint, recipe, network, optimizers)
    last_saved = time.monotonic()

    def save() -> None:
        nonlocal last_saved
        if checkpoint and processes.is_first:
            saved = [optimizer.state_dict() for optimizer in optimizers]
            save_checkpoint(checkpoint, network, state | {"optimizers": saved})
        last_saved = time.monotonic()

    for number in range(state["round"], recipe.n_rounds):
        passages = mixture.round(number, processes.rank, processes.count)
        n_words = processes.total(sum(map(count_words, passages)))
        n_steps = math.ceil(n_words / recipe.batch_words)
        groups = split_evenly(passages, n_steps) if n_steps else []
        seen = defaultdict(list)
        network.train()
        if recipe.only:
            network.encoder.eval()
        title = f"round {number + 1} of {recipe.n_rounds}"
        is_hidden = None if processes.is_first else True  # None leaves it to the terminal
        for step in tqdm(range(state["step"], n_steps), title, leave=False, disable=is_hidden):
            progress = (number + step / n_steps) / recipe.n_rounds
            random = np.random.default_rng([recipe.seed, number, step, processes.rank])
            torch.manual_seed(random.integers(2**31))
            with fast_precision(device):
                by_task = losses(batch := batcher.pack(groups[step]), random)
            if by_task:
                weighted = [shares.get(name, 1) * loss for name, loss in by_task.items()]
                (torch.stack(weighted).sum() * (n_steps / n_words)).backward()
            processes.add_gradients(weights)
            _update(weights, optimizers, recipe.rates.factor(progress))
            for name, loss in by_task.items():
                seen[name].append(loss.item() / len(batch))
            state["step"] = step + 1
            if time.monotonic() - last_saved > _SECONDS_BETWEEN_SAVES:
                save()
        state |= {"round": number + 1, "step": 0}
        if number + 1 == recipe.n_rounds:
            optimizers = []  # a finished run needs only its weights
            save()
        if (
            report
            and processes.is_first
            and (recipe.n_rounds - number - 1) % recipe.score_every == 0
        ):
            means = " ".join(f"{name} {fmean(values):.3f}" for name, values in seen.items())
            tqdm.write(f"{title}: losses {means}\n{report(network.eval())}")
    network.eval()


def _update(
    weights: list[torch.nn.Parameter], optimizers: list[torch.optim.Optimizer], factor: float
) -> None:
    dense = [weight for weight in weights if weight.grad is not None and not weight.grad.is_sparse]
    torch.nn.utils.clip_grad_norm_(dense, 2.0)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * factor
        optimizer.step()
        optimizer.zero_grad()


def _resume(
    checkpoint: Path, recipe: Recipe, network: Network, optimizers: list[torch.optim.Optimizer]
) -> dict[str, Any]:
    saved = read_checkpoint(checkpoint)
    state = saved["progress"]
    if msgspec.json.decode(state["recipe"], type=Recipe) != recipe:
        raise DataError(f"{checkpoint} is from another recipe; delete it, or name another run.")
    network.load_state_dict(saved["weights"])
    for optimizer, saved_state in zip(optimizers, state.pop("optimizers"), strict=False):
        optimizer.load_state_dict(saved_state)
    return state
