import numpy as np
import pytest
import spacy
import torch
from click.testing import CliRunner

from polytag_training.cli import commands
from tests.training import corpus

RECIPE = """
entity_types = 3
n_rounds = 2
batch_words = 200
passes = { "ewt.train" = 16 }

[network]
table_widths = [16, 8, 8, 8, 8, 8, 4]
encoder = { width = 32, inner_width = 32, dilations = [1, 2] }

[network.heads]
sentence = {}
pos = {}
chunk = {}
ner = { width = 16, dilations = [1] }
predicate = {}
parse = { width = 32, attention = 1 }
_relations = { width = 24 }
roleset = { width = 8 }
srl = { width = 24, dilations = [1, 2], sentence = { width = 24, dilations = [2] } }
_arguments = { width = 16 }
fluency = { width = 16, dilations = [1] }
similar = { width = 8 }
"""


@pytest.fixture(scope="session")
def cli():
    """Runs `polytag-train` and returns what it printed."""
    torch.set_num_threads(1)

    def run(*arguments, status=0):
        result = CliRunner().invoke(commands, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return run


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """A folder of everything that `prepare` reads, and a recipe."""
    home = tmp_path_factory.mktemp("training")
    for name, files in corpus.repositories().items():
        corpus.write_archive(home / "archives" / f"{name}.tar.xz", files)
    corpus.write_wordnet(home / "wordnet")
    nlp, random = spacy.blank("en"), np.random.default_rng(0)
    for word in corpus.WORDS:
        nlp.vocab.set_vector(word, random.normal(size=20).astype(np.float32))
    nlp.to_disk(home / "spacy")
    (home / "tiny.toml").write_text(RECIPE)
    return home


@pytest.fixture(scope="session")
def prepare(cli, home):
    def run(archives, work, *more, status=0):
        options = "--vectors", home / "spacy", "--width", 16, "--wordnet", home / "wordnet"
        return cli(
            "prepare", archives, "--source", "ewt", *options, "--work", work, *more, status=status
        )

    return run


@pytest.fixture(scope="session")
def work(prepare, home):
    prepare(home / "archives", home / "work")
    return home / "work"


@pytest.fixture(scope="session")
def train(cli, home, work):
    def run(name, *more, work=work, status=0):
        options = "--run", name, "--wordnet", home / "wordnet", "--work", work
        return cli("train", home / "tiny.toml", *options, *more, status=status)

    return run


@pytest.fixture(scope="session")
def bundle(cli, train, home, work):
    train("tiny")
    cli("export", "tiny", "--out", home / "bundle", "--name", "tiny", "--work", work)
    return home / "bundle"
