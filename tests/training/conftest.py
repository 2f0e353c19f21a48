import pytest


@pytest.fixture(scope="package")
def scratch_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def leave_the_users_cache_alone(scratch_cache, monkeypatch):
    monkeypatch.setenv("INKWISE_CACHE", str(scratch_cache))
