import logging

import pytest
from tenacity import wait_none

from tests.support.chat_server import ChatServer
from whodoes.files import cache_folder
from whodoes.geo.gazetteer import gazetteer
from whodoes.llm import client


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    """Each test starts with no kept answers and no key, and waits only when a server asks it to."""
    gazetteer()  # it takes long to build, so it is shared
    (tmp_path / "cache").mkdir()
    for built in cache_folder().glob("gazetteer-*"):
        (tmp_path / "cache" / built.name).symlink_to(built)
    monkeypatch.setenv("WHODOES_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("WHODOES_LLM_KEY", raising=False)
    monkeypatch.setattr(client, "_BACKOFF", wait_none())


@pytest.fixture
def chat():
    servers = []

    def start(answer):
        servers.append(ChatServer(answer))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def warnings(caplog, monkeypatch):
    """Return the warnings so far."""
    log = logging.getLogger("whodoes")
    monkeypatch.setattr(log, "propagate", True)
    caplog.set_level(logging.INFO, "whodoes")
    return lambda: [r.getMessage() for r in caplog.records if r.levelno >= logging.WARNING]
