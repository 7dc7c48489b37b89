"""A process that times one system's library on the work that it is sent, a JSON line at a time."""

import json
import sys
from collections import deque
from collections.abc import Callable
from time import perf_counter
from typing import Any

Run = Callable[[list[str], dict[str, Any]], object]


def load_polytag() -> Run:
    from polytag import Tagger

    tagger = Tagger()
    return lambda texts, options: (
        tagger.annotate(texts[0], **options)
        if len(texts) == 1
        else deque(tagger.pipe(texts, **options), 0)
    )


def load_spacy() -> Run:
    """spaCy only makes its own Docs here. Nothing is converted."""
    from benchmarks.rival import RivalPipeline

    nlp = RivalPipeline().nlp
    return lambda texts, options: (
        nlp(texts[0]) if len(texts) == 1 else deque(nlp.pipe(texts, **options), 0)
    )


def main(system: str) -> None:
    run = load_polytag() if system == "polytag" else load_spacy()
    for line in sys.stdin:
        calls, options = json.loads(line)
        seconds = []
        for texts in calls:
            start = perf_counter()
            run(texts, options)
            seconds.append(perf_counter() - start)
        print(json.dumps(seconds), flush=True)


if __name__ == "__main__":
    main(sys.argv[1])
