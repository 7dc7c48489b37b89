import json
import shutil

import pytest
from tokenizers import ByteLevelBPETokenizer
from transformers import PreTrainedTokenizerFast, RobertaConfig, RobertaModel

from polytag import Tagger
from tests.training import corpus


@pytest.fixture
def transformer(tmp_path):
    """A tiny RoBERTa with random weights."""
    pieces = ByteLevelBPETokenizer()
    special = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}
    pieces.train_from_iterator([corpus.raw_text(0, 99)], 400, special_tokens=list(special.values()))
    PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **special).save_pretrained(
        tmp_path / "t"
    )
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = RobertaConfig(vocab_size=400, num_hidden_layers=1, initializer_range=0.2, **sizes)
    RobertaModel(config).save_pretrained(tmp_path / "t")
    return tmp_path / "t"


def test_a_student_learns_from_a_teachers_labels(cli, train, home, work, transformer, tmp_path):
    work = shutil.copytree(work, tmp_path / "work", ignore=shutil.ignore_patterns("runs"))
    (tmp_path / "text").mkdir()
    lines = (json.dumps({"text": corpus.raw_text(seed, 3)}) + "\n" for seed in range(150))
    (tmp_path / "text" / "toy.jsonl").write_text("".join(lines))
    cli("label-entities", tmp_path / "text", "--spacy-model", home / "spacy", "--work", work)

    recipe = (home / "tiny.toml").read_text().split("fluency =")[0].replace("entity_types = 3", "")
    teacher = recipe.replace("= 16 }\n", '= 8, "entities.train" = 8 }\n', 1)
    (tmp_path / "teacher.toml").write_text(teacher)
    changes = (
        f'network.transformer="{transformer}"',
        "network.heads.srl.recurrent=true",
        "rates.transformer=0.002",
    )
    cli("train", tmp_path / "teacher.toml", *(f"--set={each}" for each in changes), "--work", work)
    assert "one shared convolutional" in cli(
        "export", "teacher", "--out", tmp_path / "x", "--work", work, status=1
    )

    cli("label", tmp_path / "text", "--work", work)
    [shard] = work.glob("labelled/*.msgpack")
    written = shard.stat().st_mtime_ns
    cli("label", tmp_path / "text", "--work", work)
    assert shard.stat().st_mtime_ns == written

    (tmp_path / "student.toml").write_text(
        recipe.replace('"ewt.train" = 16', "teacher = 8") + "hint = {}"
    )
    cli("train", tmp_path / "student.toml", "--work", work)
    cli("export", "student", "--out", tmp_path / "bundle", "--work", work)
    first, _ = (
        Tagger(tmp_path / "bundle")
        .annotate("Ada lifted the kite in Perth. Emil bought the vase.")
        .sentences
    )
    assert [entity.label for entity in first.entities] == ["PERSON", "PRODUCT", "GPE"]
    assert [argument.label for argument in first.frames[0].arguments] == [
        "ARG0",
        "ARG1",
        "ARGM-LOC",
    ]
