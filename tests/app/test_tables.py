"""Rows from the library and the command, as pandas, DuckDB and other tools read them."""

import csv
import json
import os
import signal
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import duckdb
import pandas
import pyarrow.parquet
import pytest

from polytag import InputError
from polytag.output.rows import TASK_OF_KIND
from tests.app.test_command import ANNOTATE, run
from tests.app.test_files import SAMPLES, saved
from tests.checks import PROSE

SALE = "Beta was bought by Acme for $2 million. Acme has not sold Gamma."


def write(*arguments, stdin=b""):
    assert run(*arguments, stdin=stdin) == (0, "", "")


def lines_of(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


def test_rows_are_flat_and_say_who_acted_in_either_voice(tagger):
    document = tagger.annotate(SALE, tasks=["ner", "triples"])
    first, second = document.rows("triples")
    assert (first["subject"], first["arg0"], first["arg1"]) == ("Beta", "Acme", "Beta")
    assert (first["arg3"], first["negated"], first["roleset"]) == ("$2 million", False, "buy.01")
    assert (second["sentence"], second["relation"], second["negated"]) == (1, "has not sold", True)
    assert all(SALE[row["start"] : row["end"]] == row["text"] for row in document.rows("entities"))
    with pytest.raises(InputError, match="need the task chunk"):
        document.rows("chunks")
    with pytest.raises(InputError, match="must be tokens"):
        document.rows("words")


@pytest.mark.parametrize("kind", TASK_OF_KIND)
def test_parquet_holds_the_librarys_rows(tagger, tmp_path, kind):
    texts = [SALE, "", f"{PROSE}\n\n" * 40]  # the last comes in several portions
    source = saved(tmp_path, {"in.jsonl": lines_of(*({"text": t, "n": len(t)} for t in texts))})
    write(source, "--rows", kind, "-o", tmp_path / "out.parquet")
    expected = [
        {"file": str(source / "in.jsonl"), "document": number, "n": len(text)} | row
        for number, text in enumerate(texts)
        for row in tagger.annotate(text, tasks=[TASK_OF_KIND[kind]]).rows(kind)
    ]
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist() == expected


def test_csv_opens_in_pandas_and_duckdb_as_parquet_does(tmp_path):
    for name in "out.csv", "out.parquet":
        write("--rows", "triples", "-o", tmp_path / name, stdin=f"{PROSE}\n\n".encode() * 40)
    query = "SELECT sentence, subject, negated, score, sentence_text FROM '{}'"
    exact = duckdb.sql(query.format(tmp_path / "out.parquet")).fetchall()
    assert duckdb.sql(query.format(tmp_path / "out.csv")).fetchall() == exact
    frame = pandas.read_csv(tmp_path / "out.csv")
    assert list(frame.columns) == list(pandas.read_parquet(tmp_path / "out.parquet").columns)
    assert list(frame.sentence_text) == [row[-1] for row in exact] != []


def test_text_is_never_a_formula_in_csv_and_is_exact_in_parquet(tmp_path):
    notes = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "a;=1", "-5", 'say "hi"\r\n']
    records = lines_of(*({"text": "=", "=note": note} for note in notes))
    for name in "out.csv", "out.parquet":
        write("-o", tmp_path / name, stdin=records)
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")  # for Excel
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["'=note"] for row in rows] == [f"'{note}" for note in notes[:6]] + notes[6:]
    assert {row["text"] for row in rows} == {"'="}
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["=note"].to_pylist() == notes


def test_no_field_is_lost_when_records_differ(tmp_path):
    first = {"text": "a", "id": 1, "size": 1, "big": 2**60 + 1, "Start": "x", "none": None}
    last = {"text": "b", "id": "b2", "size": 0.5, "big": 1, "late": {"tags": ["\ud83d"]}}
    write("-o", tmp_path / "out.parquet", stdin=lines_of(*[first] * 3000, last))
    *_, before, after = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    names = "id", "size", "big", "record_Start", "none", "late"
    assert [before[name] for name in names] == ["1", 1.0, 2**60 + 1, "x", None, None]
    assert [after[name] for name in names[:5]] == ["b2", 0.5, 1, None, None]
    assert json.loads(after["late"]) == last["late"]


def test_parquet_columns_keep_their_types(tmp_path):
    given = pyarrow.table({"at": [datetime(2026, 1, 2, 3)], "tags": [["a"]], "text": ["Hi"]})
    pyarrow.parquet.write_table(given, tmp_path / "in.parquet")
    write(tmp_path / "in.parquet", "-o", tmp_path / "out.parquet")
    found = pyarrow.parquet.read_table(tmp_path / "out.parquet", columns=given.column_names)
    assert found.to_pylist() == given.to_pylist()
    assert '"2026-01-02T03:00:00","[""a""]"' in run(tmp_path / "in.parquet", "--format", "csv")[1]


def test_no_rows_still_make_a_table(tmp_path):
    write("--tasks", "ner", "-o", tmp_path / "out.parquet", stdin=b"it rained")
    frame = pandas.read_parquet(tmp_path / "out.parquet")
    assert (len(frame), "label" in frame) == (0, True)


def test_the_output_never_replaces_an_input_or_stands_for_a_failed_run(tmp_path):
    files = {"in.csv": "id,body\n1,Hi\n", "old.csv": "kept", "cut.json": '[{"text": "a"}, {'}
    saved(tmp_path, files)
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    for source, out, message in [
        ("in.csv", "link.csv", "also an input"),
        (".", "old.csv", "also an input"),
        ("in.csv", "old.csv", "was not written"),
        ("cut.json", "old.csv", "partial-old.csv"),
    ]:
        status, _, errors = run(tmp_path / source, "-o", tmp_path / out)
        assert (status, message in errors) == (1, True), errors
    assert {name: (tmp_path / name).read_text() for name in files} == files
    assert len(list(tmp_path.iterdir())) == 5


def test_a_stopped_run_leaves_no_file(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*ANNOTATE, "-o", tmp_path / "out.jsonl"], **pipes) as child:
        child.stdin.write(lines_of({"text": "a"}, []))
        child.stdin.flush()
        assert b"line 2" in child.stderr.readline()  # so it is under way
        assert not (tmp_path / "out.jsonl").exists()
        child.send_signal(signal.SIGTERM)
        assert child.wait(60)
    assert list(tmp_path.iterdir()) == []


def test_parquet_without_pyarrow_gives_the_install_command(tmp_path):
    saved(tmp_path, {"pyarrow.py": "raise ImportError"})
    env = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{os.environ.get('PYTHONPATH', '')}"}
    command = [*ANNOTATE, "-o", tmp_path / "out.parquet"]
    done = subprocess.run(command, env=env, input="Hi", capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[parquet]"' in done.stderr) == (1, True)


def test_conllu_passes_the_validator(tmp_path):
    texts = {
        "a.txt": f"{PROSE}\n\n" * 30,
        "b.txt": "",
        "c e\u0301.md": "# Cafe\u0301\n\n**Hi** all.",
    }
    write(saved(tmp_path, texts), SAMPLES / "excel.csv", "-o", tmp_path / "out.conllu")
    options = "--lang", "en", "--level", "2", tmp_path / "out.conllu"
    command = [Path(sys.executable).with_name("udvalidate"), *options]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "PASSED" in done.stderr) == (0, True), done.stderr[:3000]
    written = (tmp_path / "out.conllu").read_text("utf-8")
    assert (written.count("# newdoc"), '# fields = {"ID": "8"}' in written) == (5, True)


def test_spacy_converts_entities_in_columns():
    from spacy.training.converters import conll_ner_to_docs

    _, output, _ = run(SAMPLES / "clean.jsonl", "--format", "conll", "--tasks", "ner")
    docs = list(conll_ner_to_docs(output, no_print=True))
    assert [[entity.text for entity in doc.ents] for doc in docs] == [["Zo\xeb"], ["\u20ac 40"], []]
    assert docs[1].ents[0].label_ == "MONEY"
