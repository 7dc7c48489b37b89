import json
import os
import pty
import subprocess
from itertools import takewhile

import pytest
from rich.cells import cell_len

from benchmarks.service import POLYTAG
from tests.checks import PROSE, tokens_of

ANNOTATE = (*POLYTAG, "annotate")


def run(*arguments, stdin=b""):
    command = [*ANNOTATE, *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=300)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def results(*arguments, stdin=b""):
    status, output, errors = run(*arguments, stdin=stdin)
    assert (status, errors) == (0, "")
    return [json.loads(line) for line in output.split("\n")[:-1]]


def test_each_file_is_a_document(tagger, tmp_path):
    texts = [PROSE.replace("\n", "\r\n"), "", " ".join(PROSE.split()) * 1500]
    paths = [tmp_path / f"{i}.txt" for i in range(3)]
    for path, text in zip(paths, texts, strict=True):
        path.write_bytes(text.encode("utf-8-sig"))
    expected = zip(paths, tagger.pipe(texts, tasks=["pos", "ner"]), strict=True)
    assert results(*paths, "--tasks", "pos,ner") == [
        {"file": str(path)} | each.to_dict() for path, each in expected
    ]


def test_lines_come_back_in_order_from_several_threads(tagger):
    lines = [f"Line {i} was read." if i % 7 else "" for i in range(3000)]
    found = results("--input", "lines", "--threads", 3, stdin="\r\n".join(lines).encode())
    assert found == [each.to_dict() for each in tagger.pipe(lines)]


def test_json_lines_keep_their_other_fields_to_the_letter(tagger, tmp_path):
    path = tmp_path / "in.jsonl"
    path.write_text('{"id": 1.10, "body": "Owls hunt.", "tags": [{"a": null}]}\n\n')
    _, output, _ = run(path, "--text-field", "body")
    assert output.startswith('{"id": 1.10, "body": "Owls hunt.", "tags": [{"a": null}],')
    assert json.loads(output)["sentences"] == tagger.annotate("Owls hunt.").to_dict()["sentences"]


def test_bad_lines_are_named_and_the_rest_are_done(tmp_path):
    lines = ['{"text": "\xe0"}'.encode(), b"{oops", b"[]", b'{"text": 3}', b'{"text": "caf\xe9"}']
    lines += [b'{"text": "a", "sentences": 1}', b"[" * 100_000, b'{"text": "b"}']
    path = tmp_path / "in.jsonl"
    path.write_bytes(b"\n".join(lines))
    status, output, errors = run(path)
    assert status == 1
    assert [json.loads(line)["text"] for line in output.splitlines()] == ["\xe0", "b"]
    assert [line.split(": ")[0] for line in errors.splitlines()] == [
        f"{path}, line {number}" for number in range(2, 8)
    ]


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252", "utf-16-le"])
def test_other_encodings_read_as_utf8_does(tagger, encoding):
    options = ("--encoding", encoding) if encoding == "utf-16-le" else ()  # it has no mark
    found = results(*options, stdin="A caf\xe9.".encode(encoding))
    assert found == [tagger.annotate("A caf\xe9.").to_dict()]


def test_a_table_is_utf8_whatever_the_locale():
    command, env = [*ANNOTATE, "--format", "table"], os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        "\U0001f389"
        in subprocess.check_output(command, input="Hi \U0001f389".encode(), env=env).decode()
    )


@pytest.mark.parametrize(("closing", "message"), [(">&-", "output is closed"), ("<&-", "input")])
def test_a_closed_stream_gets_a_message(closing, message):
    command = ["bash", "-c", f'"$@" {closing}', "-", *ANNOTATE]
    done = subprocess.run(command, input="Hi", capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), message in done.stderr) == (1, 1, True)


@pytest.mark.parametrize("shape", ["conll", "allennlp", "table"])
def test_results_from_several_files_name_them(tmp_path, shape):
    for name in "first", "second":
        (tmp_path / name).write_text("Owls hunt.")
    output = run(tmp_path, "--format", shape)[1]
    assert output.index("/first") < output.index("/second") < output.rindex("Owls")


def test_allennlp_format(tagger):
    expected = [sentence.to_allennlp() for sentence in tagger.annotate(PROSE).sentences]
    assert results("--format", "allennlp", stdin=PROSE.encode()) == expected


def test_a_table_fits_a_narrow_terminal_and_loses_nothing():
    text = "\u674e\u660e sold " + "z" * 90 + " to Ana, and she left."
    command = [*ANNOTATE, "--format", "table", "--tasks", "pos,ner,srl,triples"]
    env = os.environ | {"COLUMNS": "50"}
    lines = subprocess.check_output(command, input=text.encode(), env=env).decode().splitlines()
    triples = [line for line in lines if line.startswith("  (")]
    tokens = list(takewhile(bool, lines[1:]))
    assert len(triples) == 2
    assert max(cell_len(line) for line in lines if line not in triples) <= 50
    assert "".join(tokens).count("z") == 2 * 90  # the word and its lemma


def test_a_terminal_gets_a_table_with_markup_left_alone():
    ours, theirs = pty.openpty()
    text = b"Maria sold the [bold]boat\x1b]0;x."
    subprocess.run(ANNOTATE, input=text, stdout=theirs, check=True, timeout=120)
    os.close(theirs)
    shown = os.read(ours, 100_000).decode()
    os.close(ours)
    assert all(each in shown for each in ("NNP", "sell.01", "Seller", "bold"))
    assert "\x1b]" not in shown


def test_a_line_is_answered_without_waiting_for_the_next():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*ANNOTATE, "--input", "lines"], text=True, **pipes) as child:
        for text in "Owls hunt.", "Bees hum.":
            print(text, file=child.stdin, flush=True)
            assert json.loads(child.stdout.readline())["sentences"][0]["text"] == text


def test_a_closed_pipe_ends_quietly(tmp_path):
    path = tmp_path / "in.txt"
    path.write_text(f"{PROSE}\n\n" * 2000)
    with subprocess.Popen(
        [*ANNOTATE, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as child:
        assert child.stdout.read(1) == b"{"
        child.stdout.close()
        assert child.stderr.read() == b""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.txt"], "absent.txt"),
        (["--tasks", "rhyme"], "choose from"),
        (["--format", "allennlp", "--tasks", "pos"], "must include srl"),
        (["--rows", "words"], "one of tokens"),
        (["--rows", "tokens", "--format", "conll"], "--rows is for"),
        (["-o", "absent/out.csv"], "no folder absent"),
        (["--encoding", "runes"], "no encoding runes"),
    ],
)
def test_mistakes_get_a_plain_message(arguments, message):
    status, _, errors = run(*arguments)
    assert status
    assert message in errors
    assert "Traceback" not in errors


@pytest.mark.parametrize("options", [(), ("--format", "allennlp", "--split", "none")])
def test_output_lines_match_input_lines(options):
    lines = [b"Owls hunt.", b"", b"a\0", b"the dog ran and " * 150, b" ", b"Bees hum."]
    status, output, _ = run("--input", "lines", *options, stdin=b"\n".join(lines))
    assert status == 1
    found = [json.loads(line) for line in output.splitlines()]
    sizes = [len(each["words"] if options else tokens_of(each)) for each in found]
    assert sizes == [3, 0, 0, 600, 0, 3]
    assert all(len(verb["tags"]) == 600 for verb in found[3].get("verbs", ()))
