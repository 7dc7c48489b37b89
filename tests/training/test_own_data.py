import json
import re
import subprocess
from random import Random

import pytest

from benchmarks.service import POLYTAG, Service
from polytag import Tagger
from polytag_training.corpora.written import read_written
from polytag_training.custom.files import read_annotated
from polytag_training.errors import DataError
from polytag_training.export import bundles
from tests.checks import PROSE, check_document
from tests.training import corpus

CLEAN = "Take\tO\nred\tB-toy\nkites\tI-toy\ndrums\tB-toy\n\n#\tO\nlamps\tB-toy\n"
QUICK = "--set", "passes.user=15"


def rows_to_text(tag_of):
    sentences = (corpus.sentence(Random(seed)) for seed in range(100))
    return "\n".join("".join(f"{row[0]} {tag_of(row)}\n" for row in rows) for rows in sentences)


@pytest.fixture
def toys(tmp_path):
    path = tmp_path / "toys.txt"
    path.write_text(rows_to_text(lambda row: "I-toy" if row[1] in ("JJ", "NN") else "O"))
    return path


def read(tmp_path, text, name="data.txt"):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [example.sentence for example in read_annotated(tmp_path / name).examples]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\t", "  "),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\t \n") + "\n\n",
        "-DOCSTART- -X- O O\n\n# sent_id = 1\n" + CLEAN.rstrip(),
        "word\ttag\n" + CLEAN,
        re.sub(r"\S+", r'"\g<0>"', CLEAN),
        CLEAN.replace("red\tB", "red\tI").replace("lamps\tB", "lamps\tI"),
        CLEAN.replace("I-", "E-").replace("s\tB-", "s\tS-"),
        CLEAN.replace("I-", "L-").replace("s\tB-", "s\tU-"),
    ],
    ids=["spaces", "windows", "trailing", "docstart", "header", "quoted", "iob1", "bioes", "bilou"],
)
def test_files_as_people_have_them(tmp_path, text):
    found = read(tmp_path, text)
    assert found == read(tmp_path, CLEAN)
    assert [sentence.words for sentence in found] == [
        ["Take", "red", "kites", "drums"],
        ["#", "lamps"],
    ]
    assert found[0].layers == {"2": ["O", "B-toy", "I-toy", "B-toy"]}


def test_swapped_columns_are_not_guessed_at(tmp_path):
    with pytest.raises(DataError, match="--columns"):
        read(tmp_path, re.sub(r"(.*)\t(.*)", r"\2 \1", CLEAN))


def test_conllu_is_known_by_its_rows(tmp_path):
    [sentence] = read(
        tmp_path,
        corpus.repositories()["ud-ewt"]["not-to-release/sources/toy/dev.xml.conllu"].split("\n\n")[
            0
        ],
    )
    assert sentence.layers["upos"][:2] == ["PROPN", "VERB"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("kites\tI-toy", "kites"), "line 3: expected 2 columns"),
        (CLEAN.replace("red\t", "red\tJJ\t"), "line 2: expected 2 columns"),
        (CLEAN.replace("I-toy", "Itoy"), "line 3: `Itoy` is not"),
        (CLEAN.replace("lamps", "a\0"), "line 7: this holds a NUL"),
        ("1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n2\tb\n", "line 2: a CoNLL-U row"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_a_malformed_line_is_named(tmp_path, text, message):
    with pytest.raises(DataError, match=f"data.txt, {message}"):
        read(tmp_path, text)


def test_a_new_task_is_served_and_changes_no_other_result(cli, tagger, toys, tmp_path):
    output = cli("add-task", toys, "--name", "toys", "--out", tmp_path / "new", *QUICK)
    assert output.index("(IO tags)") < output.index("too few to tell") < output.index("F1 100.0")
    assert "| toy | 100.0 | 100.0 | 100.0 |" in cli("evaluate", toys, "--model", tmp_path / "new")
    command = [*POLYTAG, "annotate", "--model", tmp_path / "new", "--rows", "toys"]
    assert b'"toy","old drum"' in subprocess.check_output(
        command, input=b"Ada lifted the old drum."
    )
    text = f"Ada lifted the old drum in Perth. {PROSE}"
    with Service("--model", tmp_path / "new") as service:
        assert service.annotate(text=text) == [tagger.annotate(text).to_dict()]
        [document] = service.annotate(text=text, tasks=["toys", "srl"])
        assert service.metric("polytag_encoder_passes_total") == 2
    check_document(text, document)
    [span] = document["sentences"][0]["custom"]["toys"]
    assert (span["label"], span["text"]) == ("toy", "old drum")


def test_plain_tags_become_spans_of_one_token(cli, bundle, tmp_path):
    (tmp_path / "tags.txt").write_text(
        rows_to_text(lambda row: "short" if len(row[0]) < 3 else "long")
    )
    cli(
        "add-task",
        tmp_path / "tags.txt",
        "--name",
        "size",
        "--model",
        bundle,
        "--out",
        tmp_path / "new",
        *QUICK,
    )
    [sentence] = Tagger(tmp_path / "new").annotate("Ada bought the cart.", tasks=["size"]).sentences
    assert [span.label for span in sentence.custom["size"]] == ["long"] * 4 + ["short"]


def test_an_interrupted_run_leaves_nothing(cli, bundle, toys, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in bundle.iterdir()}
    monkeypatch.setattr(bundles, "evaluate", interrupt)  # by now the files have been written
    cli(
        "add-task",
        toys,
        "--name",
        "toys",
        "--model",
        bundle,
        "--out",
        tmp_path / "new",
        *QUICK,
        status=1,
    )
    assert list(tmp_path.iterdir()) == [toys]
    assert "already exists" in cli(
        "add-task", toys, "--name", "x", "--model", bundle, "--out", bundle, status=1
    )
    assert {path: path.read_bytes() for path in bundle.iterdir()} == before


def test_fine_tuning_learns_the_users_labels_and_keeps_the_rest(cli, bundle, tmp_path):
    (tmp_path / "names.txt").write_text(
        rows_to_text(lambda row: "B-LOC" if row[1] == "NN" else row[4])
    )
    options = "--model", bundle, "--out", tmp_path / "new", "--set", "passes.user=150"
    output = cli("fine-tune", tmp_path / "names.txt", *options)
    before, after = map(float, output.split("| names |")[1].split("|")[:2])
    assert before < 80 < after
    first, _ = (
        Tagger(tmp_path / "new").annotate("Ada lifted the drum. Emil bought the vase.").sentences
    )
    assert [entity.text for entity in first.entities] == ["Ada", "drum"]
    assert [argument.label for argument in first.frames[0].arguments] == ["ARG0", "ARG1"]


def test_unknown_labels_point_to_add_task(cli, bundle, toys, tmp_path):
    assert "add-task" in cli(
        "fine-tune", toys, "--model", bundle, "--out", tmp_path / "new", status=1
    )


def test_the_commands_conll_output_is_read_back(cli, bundle, tmp_path):
    command = [*POLYTAG, "annotate", "--format", "conll", "--model", bundle]
    path = tmp_path / "out.conll"
    path.write_bytes(subprocess.check_output(command, input=corpus.raw_text(5, 60).encode()))
    output = cli("fine-tune", path, "--model", bundle, "--out", tmp_path / "new")
    for score in "xpos", "lemma", "chunk", "ner", "srl":
        assert f"| {score} | 100.0 |" in output


def test_fine_tuning_holds_the_entity_types_that_a_file_lacks(cli, tmp_path):
    written = dict(read_written())["written.train.entities"]
    lines = [
        f"{word}\t{tag if tag[2:] in ('PERSON', 'ORG') else 'O'}" if word else ""
        for [each] in written[:150]
        for word, tag in [*zip(each.words, each.layers["ner"], strict=True), ("", "")]
    ]
    (tmp_path / "names.conll").write_text("\n".join(lines), encoding="utf-8")
    output = cli("fine-tune", tmp_path / "names.conll", "--out", tmp_path / "new")
    for label in "DATE", "GPE", "CARDINAL":
        before, after = map(int, output.split(f"| {label} |")[1].split("|")[:2])
        assert before > 30
        assert after == pytest.approx(before, rel=0.15)


def annotated(path, *options):
    text = corpus.raw_text(5, 60).encode()
    subprocess.run([*POLYTAG, "annotate", "-o", path, *options], input=text, check=True)
    return path


def test_a_parse_comes_back_the_same_from_columns_and_from_conllu(cli, tmp_path):
    paths = [annotated(tmp_path / x, "--tasks", "pos,parse") for x in ("a.conll", "a.conllu")]
    columns, treebank = (read(tmp_path, path.read_bytes(), path.name) for path in paths)
    for layer in "head", "relation", "features":
        assert [each.layers[layer] for each in columns] == [each.layers[layer] for each in treebank]
    assert float(cli("evaluate", paths[0]).split("| las |")[1].split("|")[0]) > 95
    paths[0].write_text("# columns = word head relation\nOwls 2 nsubj\nhunt 0 root\n")
    assert "line 2: `2` is not a head" in cli("evaluate", paths[0], status=1)


def test_fine_tuning_learns_trees_from_conllu(cli, tmp_path):
    """This treebank hangs each full stop from the word before it, and not from the verb."""
    path = annotated(tmp_path / "own.conllu")
    rows = [line.split("\t") for line in path.read_text().split("\n")]
    for row in (row for row in rows if row[1:2] == ["."]):
        row[6] = str(int(row[0]) - 1)
    path.write_text("\n".join(map("\t".join, rows)))
    output = cli("fine-tune", path, "--out", tmp_path / "new", "--set", "passes.user=12")
    before, after = map(float, output.split("| las |")[1].split("|")[:2])
    assert before < 92 < 97 < after
    [sentence] = (
        Tagger(tmp_path / "new").annotate("Ada lifted the drum.", tasks=["parse"]).sentences
    )
    assert [token.head for token in sentence.tokens] == [1, 1, 3, 1, 3]


def test_evaluate_scores_each_label_of_a_mapped_file(cli, tmp_path):
    spans = [[0, 5, "person"], [15, 20, "place"], [28, 33, "person"]]
    path = tmp_path / "own.jsonl"
    path.write_text(json.dumps({"text": "Maria lives in Paris with a tabby.", "label": spans}))
    assert "line 1: the model's ner has no label `person`" in cli("evaluate", path, status=1)
    output = cli("evaluate", path, "--map", "person=PERSON", "--map", "place=GPE")
    assert "| PERSON | 100.0 | 50.0 | 66.7 | 2 |" in output
    assert "| (all) | 100.0 | 66.7 | 80.0 | 3 |" in output
    assert "only 3 examples, too few to tell" in output
