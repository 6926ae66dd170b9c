from textwrap import dedent

import pytest

from whodoes.ontology import load_ontology


@pytest.fixture
def save(tmp_path):
    """Save text under a name whose extension says nothing."""

    def write(content, name="taxonomy.dat"):
        if isinstance(content, str):
            content = dedent(content).lstrip("\n").encode()
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return write


@pytest.fixture
def load(save):
    return lambda content, **reading: load_ontology(save(content), **reading)
