"""A triple's `score`: the probability that people who list a sentence's statements list this one.

It is a logistic regression on the features below. `python -m benchmarks.carb --fit` gives the
weights, and the model card says what they were fitted to.
"""

from math import log

import numpy as np

from polytag.tasks.triples.statements import Statement
from polytag.tasks.triples.tree import Tree
from polytag.tasks.triples.verbs import continues

WEIGHTS = np.array([0.54, 1.47, 0.69, -1.43, -3.22, -0.93, -0.81, -0.33, -0.64])


def features_of(tree: Tree, statement: Statement) -> tuple[float, ...]:
    clause = statement.clause
    rest = clause.object or next(iter(clause.details), None)
    parts = [clause.subject, clause.object, *clause.details]
    is_finite = bool(clause.group.helpers) or tree.tags[clause.group.verb] in ("VBD", "VBZ", "VBP")
    return (
        1,
        clause.subject.score if clause.subject else 0,
        rest.score if rest else 0,
        clause.subject is None,
        rest is None,
        not clause.group.words,  # an apposition
        not is_finite,
        statement.under is not None and not continues(tree, tree.clause_head(clause.group.verb)),
        log(sum(part.phrase.end - part.phrase.start for part in parts if part)),
    )


def scores_of(tree: Tree, statements: list[Statement]) -> list[float]:
    features = np.array([features_of(tree, each) for each in statements], float).reshape(
        -1, len(WEIGHTS)
    )
    return (np.rint(1000 / (1 + np.exp(-(features * WEIGHTS).sum(1)))) / 1000).tolist()
