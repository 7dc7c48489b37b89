import json
import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from benchmarks.service import POLYTAG, Service
from polytag import Tagger, UnknownWordError
from polytag.bundle.loader import Bundle
from polytag.pipeline.run import Pipeline
from polytag.pipeline.sources import make_source
from polytag.tasks.base import Task
from polytag.tasks.registry import TASKS
from polytag_training.data.examples import sentences_of, write_passages
from polytag_training.export.bundles import load_network
from polytag_training.network.checkpoints import load_checkpoint
from polytag_training.network.live import LiveModel
from polytag_training.scoring.evaluate import evaluate, summary
from polytag_training.train import loop
from polytag_training.workspace import Workspace
from tests.training import corpus


def weights(work, name):
    return load_checkpoint(work / "runs" / f"{name}.pt").state_dict()


def test_a_trained_bundle_learns_every_task(cli, bundle, work):
    output = cli("evaluate", "ewt.test", "--model", bundle, "--work", work, "--json")
    scores = json.loads(output)["ewt.test"]
    for name in "xpos", "upos", "lemma", "chunk", "names", "srl", "rolesets", "tokens", "sentences":
        assert scores[name] > 90, name
    assert min(scores["las"], scores["las, from raw text"], scores["features"]) > 90
    assert scores["fluency"] > 70


def test_a_trained_bundle_is_served(bundle):
    with Service("--model", bundle) as service:
        [document] = service.annotate(text="Ada bought the drum.", tasks=["srl", "fluency"])
        similar = service.client.get("/similar", params={"word": "Quito", "limit": 3}).json()
        assert service.client.get("/similar", params={"word": "zzz"}).status_code == 404
    [sentence] = document["sentences"]
    assert sentence["frames"][0]["arguments"][0]["meaning"] == "one who does buy"
    assert isinstance(sentence["fluency"], float)
    assert {each["word"].title() for each in similar["similar"]} == set(corpus.PLACES) - {"Quito"}
    with pytest.raises(UnknownWordError):
        Tagger(bundle).similar("zzz")


@pytest.mark.parametrize("origin", ["checkpoint", "bundle"])
def test_onnx_agrees_with_pytorch(bundle, work, origin):
    """Holds for the network that was exported, and for the one that is loaded back."""
    exported = Bundle(bundle)
    network = (
        load_network(exported) if origin == "bundle" else load_checkpoint(work / "runs/tiny.pt")
    )
    outputs = []
    for model in exported, LiveModel(network):
        seen = {}

        def record(name, inputs, run=model.run, seen=seen):
            result = run(name, inputs)
            seen.update({key: value.copy() for key, value in result.items()})
            return result

        model.run = record
        pipeline = Pipeline(model)
        options = pipeline.options(pipeline.tasks)
        list(pipeline.documents([make_source(corpus.raw_text(1, 20), options)], options))
        outputs.append(seen)
    for name in "end", "xpos", "upos", "chunk", "ner", "predicate", "role", "relation", "features":
        np.testing.assert_allclose(outputs[0][name], outputs[1][name], atol=0.05, err_msg=name)
    for name in "roleset", "fluency", "context":
        assert np.corrcoef(outputs[0][name].ravel(), outputs[1][name].ravel())[0, 1] > 0.99


def test_the_argument_head_agrees_with_pytorch(bundle, work):
    """It is given the same candidates, since rounding may change which are proposed."""
    exported, live = Bundle(bundle), LiveModel(load_checkpoint(work / "runs/tiny.pt"))
    compared = []

    def compare(name, inputs, run=exported.run):
        outputs = run(name, inputs)
        if name == "_arguments":
            compared.append((outputs["weight"], live.run(name, inputs)["weight"]))
        return outputs

    exported.run = compare
    evaluate(Pipeline(exported), Workspace(work).corpus("ewt.test"))
    found, expected = map(np.concatenate, zip(*compared, strict=True))
    assert expected.std() > 0.05
    np.testing.assert_allclose(found, expected, atol=0.03)


def test_int8_costs_little_against_the_weights_before_rounding(bundle, work):
    passages = Workspace(work).corpus("ewt.test")
    models = Bundle(bundle), LiveModel(load_checkpoint(work / "runs/tiny.pt"))
    rounded, exact = (summary(evaluate(Pipeline(model), passages)) for model in models)
    assert {"xpos", "chunk", "names", "srl"} <= exact.keys()
    assert rounded == pytest.approx(exact, abs=0.5)


def test_a_new_tagging_task_needs_one_registry_entry(cli, train, work, tmp_path, monkeypatch):
    monkeypatch.setitem(TASKS, "size", Task("tags", ("length",)))
    own = Workspace(shutil.copytree(work, tmp_path / "work", ignore=shutil.ignore_patterns("runs")))
    for name in own.corpus_names("ewt"):
        passages = own.corpus(name)
        for each in sentences_of(passages):
            each.layers["length"] = ["short" if len(word) < 4 else "long" for word in each.words]
        write_passages(own.corpus_file(name), passages)
    output = train("sized", "--set", "network.heads.size={}", work=own.folder)
    assert json.loads(output.split("ewt.dev: ")[-1])["length"] > 95
    cli("export", "sized", "--out", tmp_path / "bundle", "--work", own.folder)

    with Service("--model", tmp_path / "bundle") as service:
        [document] = service.annotate(text="Ada bought the drum.", tasks=["size"])
    labels = [token["custom"]["length"] for token in document["sentences"][0]["tokens"]]
    assert labels == ["short", "long", "short", "long", "short"]
    options = "--model", tmp_path / "bundle", "--tasks", "size", "--format", "conll"
    conll = subprocess.check_output([*POLYTAG, "annotate", *options], input=b"Ada bought it.")
    assert b"\nAda\tshort\nbought\tlong\n" in conll


def test_a_stopped_run_goes_on_to_the_same_weights(train, work, monkeypatch):
    short = "--set", 'passes."ewt.train"=2'
    train("whole", *short)
    save, saves = loop.save_checkpoint, []

    def save_then_stop(*arguments):
        save(*arguments)
        saves.append(1)
        if len(saves) == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
        patch.setattr(loop, "save_checkpoint", save_then_stop)
        train("stopped", *short, status=1)
    assert "another recipe" in train("stopped", status=1)
    train("stopped", *short)
    torch.testing.assert_close(weights(work, "stopped"), weights(work, "whole"))


def test_training_goes_on_from_a_bundle(train, bundle):
    output = train("onward", "--start", bundle, "--set", 'passes."ewt.train"=0.2')
    assert json.loads(output.split("ewt.dev: ")[-1])["srl"] > 90


def test_two_processes_train_one_network(home, work):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = "--nproc-per-node", 2, "--master-addr", "127.0.0.1", "--master-port", port
    own = home / "tiny.toml", "--run", "pair", "--wordnet", home / "wordnet", "--work", work
    command = "torch.distributed.run", *launch, "-m", "polytag_training", "train", *own
    env = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([sys.executable, "-m", *map(str, command)], check=True, timeout=300, env=env)
    model = LiveModel(load_checkpoint(work / "runs" / "pair.pt"))
    scores = summary(evaluate(Pipeline(model), Workspace(work).corpus("ewt.test")))
    assert min(scores["xpos"], scores["las"], scores["srl"]) > 90


def test_the_comparison_writes_a_table_and_a_plot(cli, home, work, tmp_path):
    options = "--recipe", home / "tiny.toml", "--set", 'passes."ewt.train"=0.5', "--seeds", 2
    command = "compare", "--out", tmp_path / "found", *options, "--wordnet", home / "wordnet"
    table = cli(*command, "--work", work)
    assert table.count("±") == 6 * 4
    assert table == (tmp_path / "found.md").read_text() == cli(*command, "--work", work)
    assert (tmp_path / "found.png").read_bytes().startswith(b"\x89PNG")


def test_mistakes_get_a_plain_message(cli, train, bundle, work):
    assert "unknown field `sede`" in train("slip", "--set", "sede=1", status=1)
    assert "names poss" in train("slip", "--set", "weights.poss=2", status=1)
    assert "no corpus absent" in cli("evaluate", "absent", "--work", work, status=1)
    assert "already exists" in cli("export", "tiny", "--out", bundle, "--work", work, status=1)
