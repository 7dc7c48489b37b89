"""The experiment: does learning the tasks together help?"""

import json
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from statistics import fmean, stdev
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace
from tqdm import tqdm

from polytag.pipeline.run import Pipeline
from polytag_training.experiments.variants import TableSharingNetwork, with_window
from polytag_training.files import atomic
from polytag_training.network.live import LiveModel
from polytag_training.network.network import Network
from polytag_training.scoring.evaluate import evaluate, summary
from polytag_training.scoring.report import markdown_table
from polytag_training.train.recipe import Recipe
from polytag_training.train.runs import train_run
from polytag_training.workspace import Workspace

Results = dict[str, dict[str, list[float]]]  # by variant, then by score: one figure for each seed

SCORES = {"xpos": "XPOS", "chunk": "Chunk F1", "names": "NER F1", "srl": "SRL F1"}
_ALONE = (("pos",), ("chunk",), ("ner",), ("predicate", "srl"))
_ALL = tuple(head for heads in _ALONE for head in heads)


class Variant(NamedTuple):
    runs: Sequence[Sequence[str]]  # the heads of each network that it trains
    design: type[Network] = Network
    has_window: bool = False


VARIANTS = {
    "Each task alone": Variant(_ALONE),
    "Together, sharing the tables": Variant([_ALL], TableSharingNetwork),
    "Together, sharing the convolutions": Variant([_ALL]),
    "With the language model": Variant([(*_ALL, "fluency")]),
    "With related words": Variant([(*_ALL, "similar")]),
    "With a window, not the sentence": Variant([_ALL], has_window=True),
}


def compare(
    workspace: Workspace, recipe: Recipe, *, n_seeds: int, corpus: str, wordnet: Path
) -> Results:
    """Each run's scores are kept in the workspace, so a stopped comparison goes on from them."""
    results: Results = {variant: {score: [] for score in SCORES} for variant in VARIANTS}
    runs = [
        (seed, v, heads) for seed in range(n_seeds) for v in VARIANTS for heads in VARIANTS[v].runs
    ]
    for seed, variant, heads in tqdm(runs, "runs", disable=None):
        _, design, has_window = VARIANTS[variant]
        network = replace(recipe.network, heads={h: recipe.network.heads[h] for h in heads})
        network = with_window(network) if has_window else network
        varied = replace(recipe, network=network, seed=seed, dev=())
        name = f"compare-{sha256(msgspec.json.encode([varied, variant, corpus])).hexdigest()[:12]}"
        path = workspace.checkpoint(name).with_suffix(".json")
        if not path.exists():
            model = LiveModel(train_run(workspace, varied, name, wordnet=wordnet, design=design))
            with atomic(path) as partial:
                scores = summary(evaluate(Pipeline(model), workspace.corpus(corpus)))
                partial.write_text(json.dumps(scores))
            workspace.checkpoint(name).unlink()
        for score, value in json.loads(path.read_text()).items():
            results[variant].get(score, []).append(value)
    return results


def comparison_table(results: Results) -> str:
    """Markdown: the mean over seeds, and their standard deviation."""

    def cell(values: list[float]) -> str:
        return f"{fmean(values):.2f}" + (f" ± {stdev(values):.2f}" if len(values) > 1 else "")

    return markdown_table(
        {title: {v: cell(results[v][score]) for v in results} for score, title in SCORES.items()}
    )


def plot_comparison(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3), layout="constrained")
    for axes, (score, title) in zip(
        figure.subplots(1, len(SCORES), sharey=True), SCORES.items(), strict=True
    ):
        values = np.array([scores[score] for scores in results.values()])
        rows = np.arange(len(values))
        axes.axvline(values[0].mean(), color="0.7", linewidth=1, zorder=0)
        axes.scatter(values, rows[:, None].repeat(values.shape[1], 1), s=14, c="#2563eb", alpha=0.6)
        axes.scatter(values.mean(1), rows, s=160, c="black", marker="|")
        axes.set(title=title, yticks=rows, yticklabels=list(results), ylim=(len(rows) - 0.5, -0.5))
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)
