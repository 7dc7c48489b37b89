import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.service import Service
from polytag import Tagger

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tagger():
    return Tagger()


@pytest.fixture(scope="session")
def service():
    with Service("--threads", 2) as running:
        yield running


@pytest.fixture(scope="session")
def need():
    """Skips a test that needs a missing program, except in CI, which installs them all."""

    def find(program):
        if path := shutil.which(program):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")

    return find


@pytest.fixture(scope="session")
def gold_archives():
    if folder := os.environ.get("POLYTAG_ARCHIVES"):
        return Path(folder)
    return pytest.skip("set POLYTAG_ARCHIVES to a folder of the real corpora")
