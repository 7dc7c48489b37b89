"""The files that people give `polytag annotate`. Each must read as its clean twin does."""

import bz2
import csv
import gzip
import io
import json
import lzma
from datetime import date
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from polytag.inputs.reader import InputReader
from tests.app.test_command import results, run

SAMPLES = Path(__file__).parents[1] / "files" / "annotate"
LINES = (SAMPLES / "clean.jsonl").read_text("utf-8")
RECORDS = [json.loads(line) for line in LINES.splitlines()]
EXPECTED = [(str(record["id"]), record["text"]) for record in RECORDS]


def table(rows=(("id", "text"), *EXPECTED), **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def by_file(documents):
    found = {}
    for document in documents:
        fields = {name.lower(): value for name, value in document.items()}
        found.setdefault(Path(fields["file"]).name, []).append(fields)
    return found


TWINS = {
    "tabs.tsv": table(delimiter="\t"),
    "unicode text.txt": table(delimiter="\t").encode("utf-16"),
    "QUOTED.CSV": table(quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "bars.csv": table(delimiter="|"),
    "old mac.csv": table(lineterminator="\r"),
    "hint.csv": "sep=;\n" + table(delimiter=";"),
    "details.csv": "Exported,2026-01-02\nBy,Ann\n\n" + table(),
    "trailing.csv": table(lineterminator="\r").replace("\r", ",\n") + ",,\n  \n",
    "padded.csv": table(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "joined.csv": table(lineterminator="\n").replace("\n9,", "\nid,text\n9,"),
    "index.csv": table([("", "text", "id"), *((i, t, n) for i, (n, t) in enumerate(EXPECTED))]),
    "no extension": table(),
    "table.csv.bz2": bz2.compress(table().encode("cp1252")),
    "lines.txt": "\n" + LINES,
    "lines.json": LINES,
    "packed": lzma.compress(LINES.encode("utf-16")),
    "array.jsonl": json.dumps(RECORDS),
    "array.json.gz": gzip.compress(json.dumps(RECORDS, indent=1).encode("utf-8-sig")),
    "spread.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


def test_every_kind_of_file_gives_its_clean_twins_sentences(tagger, tmp_path):
    saved(tmp_path, {f"deeper/{name}": content for name, content in TWINS.items()})
    saved(tmp_path, {".hidden": b"\0"})
    columns = {"id": [7, 8, 9], "text": [text for _, text in EXPECTED], "day": [date.max] * 3}
    pyarrow.parquet.write_table(pyarrow.table(columns), tmp_path / "rows.parquet")
    found = by_file(results(SAMPLES, tmp_path))
    assert found.keys() == {*TWINS, "rows.parquet", *(path.name for path in SAMPLES.iterdir())}
    expected = [(n, tagger.annotate(text).to_dict()["sentences"]) for n, text in EXPECTED]
    for name, documents in found.items():
        assert [(str(each["id"]), each["sentences"]) for each in documents] == expected, name
    assert found["rows.parquet"][0]["day"] == "9999-12-31"


@pytest.mark.parametrize("name", ["records.jsonl.gz", "array.json", "excel.csv"])
def test_standard_input_is_known_by_its_start(name):
    found = results("--tasks", "pos", stdin=(SAMPLES / name).read_bytes())
    assert [each.get("text") or each["Text"] for each in found] == [text for _, text in EXPECTED]


def test_prose_stays_prose_and_markup_is_known_under_compression(tmp_path):
    texts = {
        "letter.txt": "Dear Ann, hello\nThanks, Bob\n",
        "template.txt": "{name} sold it.\n[1] A note.\n",
        "sums.txt": "1,000 people came\n2,000 left\n",
        "notes.md.gz": gzip.compress(b"Owls hunt.\n\n```\ncode\n```\n"),
    }
    found = by_file(results(saved(tmp_path, texts), "--tasks", "pos"))
    assert [list(each) for [each] in found.values()] == [["file", "sentences"]] * 4
    assert [each["text"] for each in found["notes.md.gz"][0]["sentences"]] == ["Owls hunt."]


def test_what_is_ambiguous_or_broken_is_named_and_the_rest_is_done(tmp_path):
    cases = {
        "a.csv": ("id,kind,body\n1,text,Hi\n", "no column \"text\" (it has 'id', 'kind', 'body')"),
        "b.txt": ("id,body\n1,Hi\n", "--text-field"),
        "c.csv": ("id,text\n1,Owls, bees\n2,Kept\n", "line 2: a cell has no column"),
        "d.csv": ('id,text\n1,"Open\n2,Kept\n', "line 2: a quoted cell is not closed"),
        "e.csv": ("text,text\na,b\n", "two columns"),
        "f.xlsx": (b"PK\x03\x04\0", "a workbook"),
        "g.json": ('{"data": [{"text": "a"}]}', "no field \"text\" (it has 'data')"),
        "h.json": ('[{"text": "Kept"}, {"te', "not valid JSON after 1 items"),
        "i.jsonl.gz": (gzip.compress(b"Lost")[:-4], "cut short"),
        "j.txt": ("Hi there".encode("utf-16-le"), "--encoding"),
        "k.parquet": (b"PAR1\x15\0", "cannot be read as Parquet"),
    }
    status, output, errors = run(saved(tmp_path, {n: c for n, (c, _) in cases.items()}))
    assert status == 1
    for line, (name, (_, message)) in zip(errors.splitlines(), cases.items(), strict=True):
        assert line.startswith(str(tmp_path / name))
        assert message in line
    assert [json.loads(line)["text"] for line in output.splitlines()] == ["Kept"] * 3


def test_loose_tables(tmp_path):
    files = {
        "one column.csv": "Review\nOwls hunt, and bees hum.\n",
        "unquoted.tsv": 'id\treview\n1\t"Good" she said\n2\tFine\n',
        "own file.jsonl": '{"file": "mine", "review": "Fine"}\n',
    }
    found = results(saved(tmp_path, files), "--text-field", "review", "--tasks", "pos")
    texts = [each["sentences"][0]["text"] for each in found]
    assert texts == ["Owls hunt, and bees hum.", "Fine", '"Good" she said', "Fine"]
    assert (found[1]["file"], Path(found[1]["_file"]).name) == ("mine", "own file.jsonl")


def read(path):
    """The command's reader alone, since a process for each example would take minutes."""
    options = dict.fromkeys(("kind", "text_field", "encoding", "reserved"))
    reader = InputReader(**options, on_read=int, on_fault=pytest.fail)
    return ["".join(record.blocks) for record in reader.records([str(path)])]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("n_plain", [2**13 - 1, 2**18 - 1, 2**20])
def test_an_accent_may_first_come_anywhere(tmp_path, encoding, n_plain):
    text = "a" * n_plain + "\xe9 \u20ac"
    assert read(saved(tmp_path, {"late.txt": text.encode(encoding)}) / "late.txt") == [text]


@given(
    st.lists(st.text('ab ,;\t|"\r\n\xe9\u20ac\u201c\xa0', max_size=8), max_size=5),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_cell_is_read_as_it_was_saved(tmp_path_factory, cells, delimiter, encoding):
    path, texts = tmp_path_factory.mktemp("cells") / "in.csv", ["caf\xe9 au lait", *cells]
    path.write_bytes(
        table([("id", "text"), *enumerate(texts)], delimiter=delimiter).encode(encoding)
    )
    assert read(path) == texts
