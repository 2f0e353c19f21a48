import os
from functools import cache

import httpx
import pytest
from hypothesis import settings

from inkwise.model import Recognizer
from tests.support import DATA, require, serving

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Some tests import ONNX Runtime themselves.
settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def server():
    """The address of a real server with the shipped models."""
    with serving() as (url, _):
        yield url


@pytest.fixture(scope="session")
def client(server):
    with httpx.Client(base_url=server, timeout=120) as client:
        yield client


@pytest.fixture(scope="session")
def shipped():
    """Gives the recogniser of a shipped model's name."""
    return cache(Recognizer)


@pytest.fixture(scope="session")
def data():
    require(DATA.is_dir(), f"the handwriting data in {DATA}")
    return DATA
