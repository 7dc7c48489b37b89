import json
import shutil
from string import ascii_letters, punctuation

import pytest
import spacy
from curated_tokenizers import ByteBPEProcessor

from polytag import Tagger
from tests.training import corpus


@pytest.fixture
def transformer(tmp_path):
    """A pipeline like `en_core_web_trf`: a tiny RoBERTa, a tagger, a parser and entities."""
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
    listener = {
        "@architectures": "spacy-curated-transformers.LastTransformerLayerListener.v1",
        "width": 32,
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    for name, label in {"tagger": "NN", "parser": "nsubj"}.items():
        head = nlp.get_factory_meta(name).default_config["model"] | {"tok2vec": listener}
        nlp.add_pipe(name, config={"model": head}).add_label(label)
    nlp.initialize()
    patterns = {"PERSON": corpus.PEOPLE, "GPE": corpus.PLACES, "PRODUCT": ["kite"]}
    nlp.add_pipe("entity_ruler", "ner").add_patterns(
        [{"label": label, "pattern": word} for label, words in patterns.items() for word in words]
    )
    nlp.to_disk(tmp_path / "spacy")
    return tmp_path / "spacy"


def test_a_student_learns_from_a_teachers_labels(cli, train, home, work, transformer, tmp_path):
    work = shutil.copytree(work, tmp_path / "work", ignore=shutil.ignore_patterns("runs"))
    (tmp_path / "text").mkdir()
    lines = (json.dumps({"text": corpus.raw_text(seed, 3)}) + "\n" for seed in range(150))
    (tmp_path / "text" / "toy.jsonl").write_text("".join(lines))
    cli("label-entities", tmp_path / "text", "--spacy-model", transformer, "--work", work)

    recipe = (home / "tiny.toml").read_text().split("fluency =")[0].replace("entity_types = 3", "")
    teacher = recipe.replace("= 16 }\n", '= 8, "entities.train" = 8 }\n', 1)
    (tmp_path / "teacher.toml").write_text(teacher)
    changes = f'network.transformer="{transformer}"', "network.heads.srl.recurrent=true"
    teach = "train", tmp_path / "teacher.toml", *(f"--set={each}" for each in changes)
    cli(*teach, "--work", work)
    cli(*teach, "--run", "parsing", "--set", "network.parse=true", "--work", work)
    assert "one shared convolutional" in cli(
        "export", "teacher", "--out", tmp_path / "x", "--work", work, status=1
    )

    cli("label", tmp_path / "text", "--teacher", "teacher", "--teacher", "parsing", "--work", work)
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
