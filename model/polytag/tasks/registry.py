"""Every task that polytag serves. Training, the writers and the service all read this table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from polytag.bundle.manifest import Head, Model
from polytag.errors import BundleError
from polytag.tasks.base import Decoder, Task
from polytag.tasks.entities import EntityDecoder
from polytag.tasks.fluency import FluencyDecoder
from polytag.tasks.lemmas import LemmaDecoder
from polytag.tasks.parse.decoder import ParseDecoder
from polytag.tasks.parse.scoring import RELATION_HEAD
from polytag.tasks.roles.arguments import ArgumentDecoder
from polytag.tasks.roles.frames import FrameDecoder
from polytag.tasks.roles.predicates import PredicateDecoder
from polytag.tasks.roles.rolesets import FIRST_SENSES, RolesetDecoder
from polytag.tasks.roles.scoring import ARGUMENT_HEAD
from polytag.tasks.spans import SpanDecoder
from polytag.tasks.tags import PartOfSpeechDecoder, TagDecoder
from polytag.tasks.triples.decoder import TripleDecoder

# A name that begins with an underscore can never be taken by a user's own task.
TASKS = {
    "sentence": Task("tags", ("end",), part_of="the pipeline"),
    "pos": Task(
        "tags", ("xpos", "upos"), fills={"xpos": "pos", "upos": "upos"}, decoder=PartOfSpeechDecoder
    ),
    "lemma": Task(
        None, needs=("pos",), fills={"lemma": "lemma"}, part_of="pos", decoder=LemmaDecoder
    ),
    "chunk": Task("spans", ("chunk",), fills={"chunk": "chunks"}),
    "ner": Task("spans", ("ner",), fills={"ner": "entities"}, decoder=EntityDecoder),
    "parse": Task("arcs", fills={"head": "head", "relation": "relation", "features": "features"}),
    RELATION_HEAD: Task("relations", ("relation", "features"), part_of="parse"),
    "predicate": Task(
        "tags", ("predicate",), reads=("pos",), part_of="srl", decoder=PredicateDecoder
    ),
    FIRST_SENSES: Task(None, needs=("lemma", "predicate"), part_of="srl", decoder=RolesetDecoder),
    "srl": Task("roles", ("role",), reads=("pos", "predicate")),
    ARGUMENT_HEAD: Task("arguments", part_of="srl"),
    "roleset": Task("rolesets", reads=("lemma", "srl"), part_of="srl"),
    "_frames": Task(
        None,
        needs=("srl",),
        reads=("roleset",),
        fills={"frames": "frames"},
        part_of="srl",
        decoder=FrameDecoder,
    ),
    "triples": Task(
        None,
        needs=("srl", "parse", "ner", "lemma"),
        reads=("roleset",),
        fills={"triples": "triples"},
        decoder=TripleDecoder,
    ),
    "fluency": Task("fluency", fills={"fluency": "fluency"}),
    "similar": Task("similar", part_of="related words"),
}

# The decoder of each kind of head. A kind that is not here is run by the task that it is part of.
DECODERS: dict[str | None, type[Decoder]] = {
    "tags": TagDecoder,
    "spans": SpanDecoder,
    "arcs": ParseDecoder,
    "roles": ArgumentDecoder,
    "rolesets": RolesetDecoder,
    "fluency": FluencyDecoder,
}


class Plan(NamedTuple):
    needed: list[Decoder]  # each after the tasks that it reads
    shown: list[Decoder]  # those whose results the caller gets


def task_of(name: str, head: Head) -> Task:
    """A head that is not in the table is a user's own, even if a later task has taken its name."""
    if name in TASKS and TASKS[name].kind == head.kind:
        return replace(TASKS[name], reads=TASKS[name].reads + head.reads)
    if head.kind not in ("tags", "spans"):
        raise BundleError(
            f"The bundle's head {name} is of the kind {head.kind}, which this polytag cannot"
            " serve under that name. Upgrade polytag."
        )
    return Task(head.kind, tuple(head.labels))


def decoders_of(model: Model) -> dict[str, Decoder]:
    """A decoder for each of the model's heads, and for each task that needs no head of its own."""
    tasks = {name: task_of(name, head) for name, head in model.manifest.heads.items()}
    own = {name for name, task in tasks.items() if name in TASKS and task.kind == TASKS[name].kind}
    for name, task in TASKS.items():
        if task.kind is None and name not in tasks and own.issuperset(task.needs):
            tasks[name] = task
            own.add(name)
    classes = {name: task.decoder or DECODERS.get(task.kind) for name, task in tasks.items()}
    return {name: each(name, tasks[name], model) for name, each in classes.items() if each}


def plan(decoders: Mapping[str, Decoder], asked: frozenset[str]) -> Plan:
    shown = [
        decoder
        for name, decoder in decoders.items()
        if name in asked or (decoder.task.part_of in asked and decoder.task.fills)
    ]
    needed: dict[str, Decoder] = {}

    def add(decoder: Decoder) -> None:
        for name in decoder.task.needs + decoder.task.reads:
            if name in decoders:
                add(decoders[name])
        needed.setdefault(decoder.name, decoder)

    for decoder in shown:
        add(decoder)
    return Plan(list(needed.values()), shown)
