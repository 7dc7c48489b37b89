"""Gathers what the other tasks found, and writes the statements made of it as `Triple`s."""

from collections.abc import Iterator, Sequence

import numpy as np

from polytag.bundle.manifest import Model
from polytag.bundle.rolesets import Roleset
from polytag.indexes import Indexes, group
from polytag.options import Options
from polytag.pipeline.sentences import SentenceBatch
from polytag.results import Participant, Triple
from polytag.tasks.base import Decoder, Found, Task
from polytag.tasks.bio import span_types
from polytag.tasks.parse.decoder import content_words
from polytag.tasks.parse.scoring import Parse
from polytag.tasks.roles.arguments import Arguments
from polytag.tasks.roles.frames import meaning_of
from polytag.tasks.tags import names_of
from polytag.tasks.triples.roles import Role
from polytag.tasks.triples.scores import scores_of
from polytag.tasks.triples.statements import Frames, Statement, find_appositions, find_statements
from polytag.tasks.triples.tree import Phrase, Tree

_FURTHEST_VERB = 3  # tokens from the start of a list's item to the verb that opens it


class TripleDecoder(Decoder):
    def __init__(self, name: str, task: Task, model: Model) -> None:
        super().__init__(name, task, model)
        self._entity_types = span_types(model.manifest.labels["ner"])

    def decode(
        self, batch: SentenceBatch, found: Found, options: Options
    ) -> dict[str, list[list[Triple]]]:
        parse: Parse = found["parse"]
        relations = names_of(parse.relations, parse.relation_names)
        lemmas, tags = found["lemma"]["lemma"], found["pos"]["xpos"]
        tree = Tree(lemmas, tags, parse.heads.tolist(), relations, batch.sentences)
        starts, ends, types, _ = (column.tolist() for column in found["ner"])
        entity_at = [-1] * len(relations)
        for number, (start, end) in enumerate(zip(starts, ends, strict=True)):
            entity_at[start:end] = [number] * (end - start)
        sureness = parse.probabilities["relation"][batch.sentences.rows, parse.relations].tolist()
        statements = sorted(
            [
                *find_statements(tree, _frames(batch, found), entity_at),
                *find_appositions(tree, sureness),
            ],
            key=lambda statement: statement.clause.group.verb,
        )

        def name(role: Role) -> tuple[Phrase, str | None]:
            head = role.phrase.head
            if (number := entity_at[head]) >= 0:
                return Phrase(starts[number], ends[number], head), self._entity_types[types[number]]
            return role.phrase if tree.tags[head][0] == "V" else tree.noun_phrase(role.phrase), None

        roles = [
            (role, clause.roleset)
            for clause in (statement.clause for statement in statements)
            for role in (clause.subject, clause.object, *clause.details)
            if role
        ]
        participants = _participants(batch, roles, [name(role) for role, _ in roles])
        positions = batch.positions.tolist()
        scored = zip(statements, scores_of(tree, statements), strict=True)
        triples = [_triple(*each, participants, batch.words, tree, positions) for each in scored]
        verbs = np.array([statement.clause.group.verb for statement in statements], np.int64)
        return {"triples": group(triples, verbs, batch.sentences.ends)}


def _frames(batch: SentenceBatch, found: Found) -> Frames:
    spans: Arguments = found["srl"]
    verbs = found["predicate"].rows.tolist()
    heads = content_words(found["parse"], *np.array([spans.starts, spans.ends], np.int64)).tolist()
    roles: list[list[Role]] = [[] for _ in verbs]
    flat = map(
        Role,
        spans.labels,
        map(Phrase, spans.starts, spans.ends, heads, strict=True),
        spans.scores,
        strict=True,
    )
    for frame, role in zip(spans.frames, flat, strict=True):
        roles[frame].append(role)
    items, is_verb = {}, set(verbs)
    for row in batch.begins_item.nonzero()[0].tolist():
        start, stop = batch.sentences.bounds_of(row)
        near = range(row, min(row + _FURTHEST_VERB + 1, stop))
        if opening := [each for each in near if each in is_verb]:
            items[opening[0]] = start
    return Frames(verbs, found.get("roleset", [None] * len(verbs)), roles, items)


def _participants(
    batch: SentenceBatch,
    roles: Sequence[tuple[Role, Roleset | None]],
    names: Sequence[tuple[Phrase, str | None]],
) -> Iterator[Participant]:
    starts, ends, heads = _columns([role.phrase for role, _ in roles])
    name_starts, name_ends, _ = _columns([phrase for phrase, _ in names])
    return map(
        Participant,
        [role.label for role, _ in roles],
        *batch.locate(starts, ends),
        [round(role.score, 3) for role, _ in roles],
        [meaning_of(role.label, roleset) for role, roleset in roles],
        batch.positions[heads].tolist(),
        batch.read(name_starts, name_ends),
        [entity for _, entity in names],
        strict=True,
    )


def _columns(phrases: Sequence[Phrase]) -> Indexes:
    flat = [row for each in phrases for row in (each.start, each.end, each.head)]
    return np.array(flat, np.int64).reshape(-1, 3).T


def _triple(
    statement: Statement,
    score: float,
    participants: Iterator[Participant],
    words: Sequence[str],
    tree: Tree,
    positions: Sequence[int],
) -> Triple:
    """It takes its own participants from the front of `participants`."""
    clause, under = statement.clause, statement.under
    rows = sorted({*clause.group.helpers, *clause.group.words})
    relation = (
        " ".join([words[row] for row in rows])
        .replace(" n't", "n't")
        .replace(" n\u2019t", "n\u2019t")
    )
    modal = None if clause.group.modal is None else tree.lemmas[clause.group.modal]
    return Triple(
        positions[clause.group.verb],
        clause.roleset.name if clause.roleset else None,
        relation or ("are" if tree.tags[tree.heads[clause.group.verb]].endswith("S") else "is"),
        next(participants) if clause.subject else None,
        next(participants) if clause.object else None,
        [next(participants) for _ in clause.details],
        statement.is_negated,
        "have to" if modal == "have" else modal,
        under.name if under else None,
        score,
    )
