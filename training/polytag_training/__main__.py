"""Starts `polytag-train`, or says how to install what it needs."""

from importlib.util import find_spec

import polytag  # noqa: F401  (it turns off ONNX Runtime's telemetry before anything imports that)


def main() -> None:
    if missing := [name for name in ("torch", "onnx") if find_spec(name) is None]:
        raise SystemExit(
            f"polytag-train needs {' and '.join(missing)}. In polytag's folder, run:"
            ' pip install ".[train]"'
        )
    from polytag_training.cli import commands

    commands(prog_name="polytag-train")


if __name__ == "__main__":
    main()
