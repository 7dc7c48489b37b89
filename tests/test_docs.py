"""Runs the manual's examples: `console` and `pycon` sessions, and `python` programs."""

import doctest
import os
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```(console|pycon|python)\n(.*?)^```", page.read_text(), re.M | re.S)


def run(command, folder):
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "COLUMNS": "80",
    }
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_examples(page, service, tmp_path, request):
    if "CrossNER/ner_data" in page.read_text():
        with tarfile.open(request.getfixturevalue("gold_archives") / "crossner.tar.xz") as archive:
            archive.extractall(tmp_path / "CrossNER", filter="data")
    names = {}
    for kind, text in blocks(page):
        if kind == "python":
            (tmp_path / "example.py").write_text(text)
            run([sys.executable, "example.py"], tmp_path)
        elif kind == "pycon":
            session = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(session, clear_globs=False).failed == 0
            names = session.globs
        else:
            for command, expected in re.findall(
                r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.M
            ):
                command = command.replace("localhost:8000", f"127.0.0.1:{service.port}")
                output = run(["bash", "-o", "pipefail", "-c", command], tmp_path)
                pattern = ".*".join(map(re.escape, "".join(expected.split()).split("...")))
                assert re.fullmatch(pattern, "".join(output.split())), f"{command}\n{output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_label_is_explained(service):
    page = (ROOT / "docs" / "labels.md").read_text()
    for layer in service.client.get("/info").json()["labels"].values():
        for label, gloss in layer.items():
            assert (
                label.startswith(("C-", "R-"))
                or f"{label} | {gloss} |" in page.replace("`", "")
                or label == "``"
            )
