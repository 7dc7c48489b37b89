import json
import shutil
from string import ascii_letters, punctuation

import pytest
import spacy
from curated_tokenizers import ByteBPEProcessor

from polytag import Tagger
from polytag_training.data.shards import read_shard
from tests.training import corpus


@pytest.fixture
def transformer(tmp_path):
    """A pipeline like `en_core_web_trf`: a tiny RoBERTa, and entities."""
    spacy.util.fix_random_seed(0)
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "\u0120", *ascii_letters, *punctuation]
    model = {
        "@architectures": "spacy-curated-transformers.RobertaTransformer.v1",
        "piece_encoder": {"@architectures": "spacy-curated-transformers.ByteBpeEncoder.v1"},
        "with_spans": {"@architectures": "spacy-curated-transformers.WithStridedSpans.v1"},
        "vocab_size": len(pieces),
        "hidden_width": 32,
        "intermediate_width": 32,
        "num_attention_heads": 2,
        "num_hidden_layers": 2,
    }
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("curated_transformer", "transformer", config={"model": model})
    pipe.model.get_ref("piece_encoder").attrs["byte_bpe_processor"] = ByteBPEProcessor(
        {piece: number for number, piece in enumerate(pieces)}, []
    )
    nlp.initialize()
    patterns = {"PERSON": corpus.PEOPLE, "GPE": corpus.PLACES, "PRODUCT": ["kite"]}
    nlp.add_pipe("entity_ruler", "ner").add_patterns(
        [{"label": label, "pattern": word} for label, words in patterns.items() for word in words]
    )
    nlp.to_disk(tmp_path / "spacy")
    return tmp_path / "spacy"


def test_one_command_teaches_a_student_and_can_be_run_again(cli, home, work, transformer, tmp_path):
    work = shutil.copytree(work, tmp_path / "work", ignore=shutil.ignore_patterns("runs"))
    (tmp_path / "text").mkdir()
    lines = (json.dumps({"text": corpus.raw_text(seed, 3)}) + "\n" for seed in range(150))
    (tmp_path / "text" / "toy.jsonl").write_text("".join(lines))
    recipes = tmp_path / "recipes"
    recipes.mkdir()
    recipe, extras = (
        (home / "tiny.toml").read_text().replace("entity_types = 3", "").split("fluency =")
    )
    recipe = recipe.replace("srl = {", "srl = { tree = true, traits = true,")
    teacher = recipe.replace("= 16 }\n", '= 8, "entities.train" = 8 }\n', 1)
    student = recipe.replace('"ewt.train" = 16', "teacher = 8")
    brief = "rates = { matrices = 0.001 }\n" + student.replace("teacher = 8", "teacher = 0.5")
    contents = {
        "sources": "",
        "teacher": teacher.replace("[network]", f'[network]\ntransformer = "{transformer}"'),
        "student": student,
        "polish": brief,
        "extras": f'only = ["fluency", "similar"]\n{brief}fluency ={extras}',
        "ends": f'only = ["sentence"]\n{brief}',
    }
    for name, content in contents.items():
        (recipes / f"{name}.toml").write_text(content)

    def build(out):
        options = "--recipes", recipes, "--spacy-model", transformer, "--held-out", "ewt.dev"
        more = "--wordnet", home / "wordnet", "--work", work, "--out", out, "--teachers", 2
        return cli("build", home / "archives", tmp_path / "text", *options, *more)

    output = build(tmp_path / "bundle")
    assert "toy is not a listed source" in output
    assert "wikinews is missing" in output
    made = [*work.glob("labelled/*.msgpack"), *work.glob("runs/*.pt")]
    written = [path.stat().st_mtime_ns for path in made]
    build(tmp_path / "again")
    assert [path.stat().st_mtime_ns for path in made] == written
    assert len(written) == 7  # one file of labels, two teachers and the student's four runs
    assert "one shared convolutional" in cli(
        "export", "teacher", "--out", tmp_path / "x", "--work", work, status=1
    )

    recurrent = "--set", "network.heads.srl.recurrent=true", "--set", 'passes."ewt.train"=1'
    cli("train", recipes / "teacher.toml", "--run", "second", *recurrent, "--work", work)
    made[0].unlink()
    cli("label", tmp_path / "text", "--teacher", "teacher", "--teacher", "second", "--work", work)
    assert {"head", "relation", "ner"} <= read_shard(made[0])[0][0].layers.keys()

    first, _ = (
        Tagger(tmp_path / "bundle")
        .annotate(
            "Ada lifted the kite in Perth. Emil bought the vase.", tasks=["ner", "srl", "parse"]
        )
        .sentences
    )
    assert [token.head for token in first.tokens] == [1, 1, 3, 1, 5, 1, 1]
    assert [entity.label for entity in first.entities] == ["PERSON", "PRODUCT", "GPE"]
    assert [argument.label for argument in first.frames[0].arguments] == [
        "ARG0",
        "ARG1",
        "ARGM-LOC",
    ]
