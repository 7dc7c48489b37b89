"""A bundle from before `parse` and `triples`, with a user's own heads under those names."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import onnx

RELEASED = Path(__file__).parent / "training" / "released" / "1.2.0"


def bundle_with_namesakes(parent):
    """Its `parse` is the chunker and its `triples` the entity head, renamed."""
    folder = shutil.copytree(RELEASED, parent / "namesakes")
    manifest = json.loads((folder / "manifest.json").read_text())
    for old, new in ("chunk", "parse"), ("ner", "triples"):
        network = onnx.load(folder / f"{old}.onnx")
        network.graph.node.append(onnx.helper.make_node("Identity", [old], [new]))
        network.graph.output[0].name = new
        content = network.SerializeToString()
        (folder / f"{new}.onnx").write_bytes(content)
        manifest["files"][f"{new}.onnx"] = sha256(content).hexdigest()
        head = manifest["heads"][new] = manifest["heads"].pop(old)
        head["labels"] = {new: head["labels"][old]}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder
