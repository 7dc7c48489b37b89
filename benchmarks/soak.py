"""Memory under a long stream of words that never repeat."""

from collections.abc import Iterator
from random import Random
from string import ascii_lowercase

import click

from benchmarks.load import for_seconds, post, run_load
from benchmarks.service import Service


@click.command()
@click.option("--minutes", default=20)
@click.option("--threads", default=1)
def main(minutes: int, threads: int) -> None:
    requests, sizes = _requests(), []
    with Service("--threads", threads, "--log-level", "warning") as service:
        click.echo(f"Idle: {service.memory():.0f} MiB")
        for minute in range(1, minutes + 1):
            _, replies = run_load(service.port, for_seconds(60, requests), 8)
            sizes.append(service.memory())
            statuses = sorted({reply.status for reply in replies})
            click.echo(f"Minute {minute}: {sizes[-1]:.1f} MiB, statuses {statuses}")
        tokens = service.metric("polytag_tokens_total")
    click.echo(f"{tokens:,.0f} tokens; memory varied by {max(sizes) / min(sizes) - 1:.1%}")


def _requests() -> Iterator[bytes]:
    random = Random(0)

    def word() -> str:
        return "".join(random.choices(ascii_lowercase, k=random.randint(8, 14)))

    while True:
        n_sentences = random.choice([1, 5, 50, 300])
        sentences = (
            f"{word().title()} {word()}ed the {word()} {word()}s." for _ in range(n_sentences)
        )
        yield post(text=" ".join(sentences))


if __name__ == "__main__":
    main()
