import os

import pytest

from whodoes.background.board import Board


@pytest.fixture
def board(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
    with Board(tmp_path / "jobs.db") as board:
        yield board
