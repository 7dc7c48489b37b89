"""The files that people label in. Each must teach what its clean twin does, or be refused."""

import gzip
import json
import re
from pathlib import Path

import pyarrow
import pyarrow.parquet
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from polytag.results import tags_of
from polytag_training.custom.files import Reading, read_annotated
from polytag_training.custom.layers import keep_one_layer
from polytag_training.custom.summary import summarise
from polytag_training.data.examples import spans_of

SAMPLES = Path(__file__).parents[1] / "files" / "train"
CLEAN = (SAMPLES / "clean.conll").read_text()
TAGGED = [json.loads(line) for line in (SAMPLES / "hugging-face.jsonl").read_text().splitlines()]
CLASSES = ["O", "B-band", "I-band", "B-album", "I-album"]
EXPECTED = [(each["tokens"], each["ner_tags"]) for each in TAGGED]
NUMBERED = [each | {"ner_tags": list(map(CLASSES.index, each["ner_tags"]))} for each in TAGGED]
TOURED = "They toured with Iron Maiden in 1984."


def lines_of(*records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


@pytest.fixture
def save(tmp_path):
    def write(content, name="data.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def understood(path, **reading):
    file = read_annotated(path, Reading(**reading))
    keep_one_layer(file, None, "own", reading.get("mapping", {}).values())
    return file


def taught(path, **reading):
    return [(each.words, each.layers["own"]) for [each] in understood(path, **reading).passages()]


def marked(path):
    return [(" ".join(w[a:b]), label) for w, tags in taught(path) for a, b, label in spans_of(tags)]


@pytest.mark.parametrize("path", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_samples(path):
    assert taught(path, labels=CLASSES) == EXPECTED


def by_sentence(row):
    return "".join(
        row(n, *pair) for n, each in enumerate(EXPECTED) for pair in zip(*each, strict=True)
    )


TWINS = {
    "packed.conll.gz": gzip.compress(CLEAN.encode()),
    "wide.txt": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "old mac.txt": CLEAN.replace("\n", "\r"),
    "header.tsv": "id\ttoken\tner_tag\n" + (SAMPLES / "row-numbers.tsv").read_text(),
    "sheet.csv": "Word;Label\n" + CLEAN.replace("\t", ";").replace("\n\n", "\n;\n"),
    "ids.csv": "sentence_id,words,labels\n" + by_sentence(lambda *row: "{},{},{}\n".format(*row)),
    "suffixes.txt": re.sub(r"([BI])-(\w+)", r"\2-\1", CLEAN),
    "floats.tsv": re.sub(r"(?m)^\d+", r"\g<0>.0", (SAMPLES / "row-numbers.tsv").read_text()),
    "zero.txt": CLEAN.replace("\tO", "\t0"),
    "blank.txt": CLEAN.replace("Iron\tB", "\xa0\tB-band\nIron\tI").replace("was", "\tO\nwas"),
    "numbers.jsonl": lines_of(*NUMBERED),
    "array.json": json.dumps(TAGGED, indent=1),
}


@pytest.mark.parametrize("name", TWINS)
def test_twins(save, name):
    assert taught(save(TWINS[name], name), labels=CLASSES) == EXPECTED


def test_docbin_and_hugging_faces_parquet(save, tmp_path):
    vocabulary = spacy.blank("en").vocab
    docs = [Doc(vocabulary, w, ents=t, sent_starts=[1] + [-1] * (len(w) - 1)) for w, t in EXPECTED]
    assert taught(save(DocBin(docs=[Doc.from_docs(docs)]).to_bytes(), "a.spacy")) == EXPECTED
    info = {"info": {"features": {"ner_tags": {"feature": {"names": CLASSES}}}}}
    table = pyarrow.Table.from_pylist(NUMBERED, metadata={"huggingface": json.dumps(info)})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
    assert taught(tmp_path / "a.parquet") == EXPECTED


def test_what_is_done_with_awkward_spans_is_said(save):
    path = save(
        lines_of(
            {"text": TOURED, "label": [[17, 21, "metal"], [16, 28, "band"]]},
            {"text": TOURED, "entities": [{"start_offset": 18, "end_offset": 25, "label": "band"}]},
            {"text": TOURED, "spans": [{"start": 0, "end": 4, "label": "x"}], "answer": "reject"},
            {"data": {"text": TOURED}, "annotations": []},
            {"text": "\U0001f3b8\U0001f3b8 Iron Maiden played", "label": [[5, 16, "band"]]},
            {"text": "We saw Panic! At the Disco. They won.", "label": [[7, 26, "band"]]},
        )
    )
    assert marked(path) == [("Iron Maiden", "band")] * 3 + [("Panic ! At the Disco", "band")]
    summary = summarise(understood(path))
    assert "(character offsets):\n    band 4\n" in summary
    for line, what in enumerate(["overlaps", "widened", "rejected", "no annotation"], 1):
        assert re.search(rf"{what}.*\(1 in all: line {line}\)", summary)


def test_a_long_sentence_is_cut_between_spans(save):
    path = save("a O\n" * 511 + "Iron B-band\nMaiden I-band\n" + "b O\n" * 128)
    assert [len(words) for words, _ in taught(path)] == [511, 130]
    assert marked(path) == [("Iron Maiden", "band")]
    assert "cut into parts (1 in all: line 1)" in summarise(understood(path))


def test_labels_are_mapped_dropped_or_confirmed(save):
    path = save(CLEAN + CLEAN.replace("band", "Band"))
    assert taught(path, mapping={"Band": "band"}) == EXPECTED * 2
    file = understood(path, mapping={"Band": "Band", "album": "O"})
    assert list(file.labels("own")) == ["band", "Band"]


SHORT = [{"text": TOURED, "label": [[17, 27, "band"]]}] * 5
NAMES = "Ada B-PER\nleft O\nAcme B-ORG\n\n"


@pytest.mark.parametrize(
    ("command", "content", "message"),
    [
        ("add-task", (SAMPLES / "integer-tags.conll").read_text(), "line 1: .* numbers.* --labels"),
        ("fine-tune", lines_of(*NUMBERED), "line 1: .* numbers.* --labels"),
        ("add-task", CLEAN + CLEAN.replace("band", "Band"), "line 21: `Band` .* slip for `band`"),
        ("add-task", CLEAN.replace("-album", "-albm") + CLEAN * 9, "line 14: `albm` .* `album`"),
        ("add-task", re.sub(r"[BI]-\w+", "O", CLEAN), "marks nothing"),
        ("add-task", re.sub(r"\t.*\t", "\t", TWINS["header.tsv"])[11:], "numbers where the words"),
        ("add-task", lines_of(*SHORT), "line 1: 5 of the 5 spans begin or end inside a word"),
        ("add-task", lines_of({"text": "Hi", "label": [[0, 9, "x"]]}), "line 1: there is no word"),
        ("add-task", lines_of({"text": "Hi", "label": ["happy"]}), "line 1: .* whole texts"),
        ("add-task", lines_of({"tokens": ["a"], "tags": []}), "line 1: there are 1 tokens but 0"),
        ("fine-tune", NAMES * 5 + "Bo B-PERS\n", r"line 21: .* no label `PERS`\. .*'PERS=PER'"),
        ("fine-tune", NAMES.replace("PER", "person"), r"line 1: .*`person`\. .*'person=PERSON'"),
    ],
    ids=lambda value: value[:20],
)
def test_nonsense_is_refused_by_line(cli, save, tmp_path, command, content, message):
    name = ("--name", "own") if command == "add-task" else ()
    output = cli(command, save(content), *name, "--out", tmp_path / "new", status=1)
    assert re.search(message, output), output


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(1, 3), st.sampled_from("xy")), min_size=1),
    st.sampled_from(["BIIB", "BIES", "BILU", "bies"]),
)
def test_every_scheme_gives_the_same_spans(tmp_path_factory, runs, edges):
    first, inside, last, alone = edges
    tags, spans = [], []
    for gap, length, label in runs:
        spans.append((len(tags) + gap, len(tags) + gap + length, label))
        own = [alone] if length == 1 else [first, *inside * (length - 2), last]
        tags += ["O"] * gap + [f"{edge}-{label}" for edge in own]
    path = tmp_path_factory.mktemp("schemes") / "data.txt"
    path.write_text("".join(f"w{i} {tag}\n" for i, tag in enumerate(tags)))
    assert [found for _, found in taught(path)] == [tags_of(spans, len(tags))]
