import os
from contextlib import closing

import pytest

from whodoes.background.board import Board


@pytest.fixture
def board(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=os.pathsep)
    with closing(Board(tmp_path / "jobs.db")) as board:
        yield board
