import json
import shutil
import subprocess

import pytest

from benchmarks.service import POLYTAG
from polytag import BundleError, Tagger
from polytag.bundle.loader import SHIPPED
from polytag_training.tasks.registry import kind_of
from tests.namesakes import bundle_with_namesakes


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "bundle")


def edit_manifest(folder, change):
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))


def test_the_shipped_bundle_is_within_40_mb():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) <= 40 * 10**6


@pytest.mark.parametrize("name", ["manifest.json", "encoder.onnx", "srl.onnx", "words.txt"])
@pytest.mark.parametrize("damage", ["missing", "cut short"])
def test_a_damaged_file_is_named(copy, name, damage):
    path = copy / name
    path.unlink() if damage == "missing" else path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(BundleError, match=name):
        Tagger(copy)


def test_labels_that_do_not_fit_a_head_are_refused(copy):
    edit_manifest(copy, lambda manifest: manifest["heads"]["ner"]["labels"]["ner"].pop())
    with pytest.raises(BundleError, match=r"ner\.onnx has \d+ classes"):
        Tagger(copy)


def test_a_head_that_cannot_be_served_is_refused(copy):
    edit_manifest(copy, lambda manifest: manifest["heads"]["chunk"].update(kind="lattice"))
    with pytest.raises(BundleError, match="chunk is of the kind lattice"):
        Tagger(copy)


def test_a_newer_format_is_refused(copy):
    edit_manifest(copy, lambda manifest: manifest.update(format_version=99))
    with pytest.raises(BundleError, match="format version 99"):
        Tagger(copy)


def test_a_mismatched_file_stops_the_service_plainly(copy):
    shutil.copy(copy / "chunk.onnx", copy / "ner.onnx")
    command = [*POLYTAG, "serve", "--port", "0", "--model", copy]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.returncode == 1
    assert "ner.onnx" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("name", "labels"), [("parse", ["NP", "VP", "NP"]), ("triples", ["PERSON"])]
)
def test_a_users_own_head_keeps_a_name_that_a_later_task_took(tmp_path, name, labels):
    tagger = Tagger(bundle_with_namesakes(tmp_path))
    [sentence] = tagger.annotate("Ada bought the drum.", tasks=[name, "srl"]).sentences
    assert sentence.custom[name][0].text == "Ada"
    assert [span.label for span in sentence.custom[name]] == labels
    assert (
        sentence.tokens[0].head is sentence.triples is sentence.frames[0].arguments[0].head is None
    )
    assert kind_of(name, {name: []}).task.kind == "spans"
