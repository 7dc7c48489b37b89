"""The data of a run: several corpora, each passed over some number of times, in rounds."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random

from msgspec.structs import replace

from polytag_training.corpora.entities import compatible_entities, plain_entities
from polytag_training.data.augment import augment
from polytag_training.data.examples import Passage, sentences_of, shorten
from polytag_training.data.shards import read_shard
from polytag_training.train.recipe import Recipe
from polytag_training.workspace import Workspace

TEACHER_LABELLED = "teacher"  # the name in a recipe of the text that the teacher labelled


class Mixture:
    """Teacher-labelled text does not fit in memory at once, so each round loads its share.

    Each also lists the files afresh, so that labelling can go on while a student trains.
    """

    def __init__(
        self,
        recipe: Recipe,
        corpora: Mapping[str, Sequence[Passage]],
        list_shards: Callable[[], list[Path]] = list,
    ) -> None:
        self.recipe = recipe
        self.corpora = {name: list(shorten(passages)) for name, passages in corpora.items()}
        self._list_shards = list_shards
        entities = plain_entities if recipe.entity_types == 3 else compatible_entities
        for passages in self.corpora.values():
            for sentence in sentences_of(passages):
                if "name" in sentence.layers:
                    sentence.layers["ner"] = entities(sentence)
                elif recipe.entity_types == 3:
                    sentence.layers.pop("ner", None)  # model-labelled, in all 18 types

    @classmethod
    def from_workspace(cls, recipe: Recipe, workspace: Workspace) -> Mixture:
        names = [name for name, passes in recipe.passes.items() if passes]
        corpora = {name: workspace.corpus(name) for name in names if name != TEACHER_LABELLED}
        if TEACHER_LABELLED not in names:
            return cls(recipe, corpora)
        workspace.shard_files()  # it says what to run, if there are none
        labels = json.loads(workspace.shard_labels.read_text())
        recipe = replace(recipe, network=replace(recipe.network, labels=labels))
        return cls(recipe, corpora, workspace.shard_files)

    def round(self, number: int, part: int = 0, n_parts: int = 1) -> list[Passage]:
        """The same shuffled and augmented passages each time, given the same labelled files.

        Processes that train together each take one `part` of them.
        """

        def own(name: str, size: int) -> Iterator[int]:
            return islice(self._share(name, size, number), part, None, n_parts)

        passages = []
        for name, corpus in self.corpora.items():
            passages += [corpus[i] for i in own(name, len(corpus))]
        if paths := self._list_shards():
            for i in own(TEACHER_LABELLED, len(paths)):
                passages += read_shard(paths[i])
        random = Random(f"{self.recipe.seed} {number}")
        passages = [part for p in passages for part in augment(p, self.recipe.augmentation, random)]
        random.shuffle(passages)
        return passages

    def _share(self, name: str, size: int, number: int) -> Iterator[int]:
        """This round's stretch of an endless series of shuffles."""
        per_round = size * self.recipe.passes[name] / self.recipe.n_rounds
        start, end = round(number * per_round), round((number + 1) * per_round)
        for epoch in range(start // size, end // size + 1) if size else ():
            order = Random(f"{self.recipe.seed} {name} {epoch}").sample(range(size), size)
            yield from order[max(0, start - epoch * size) : end - epoch * size]
