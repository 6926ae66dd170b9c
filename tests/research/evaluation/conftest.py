import json

import pytest

ONTOLOGY = """id,parent,label,descriptions
t,,Transport,
cargo,t,Air cargo service,door to door freight
hire,t,Car hire,
"""
TEXTS = [
    ("Cargo service by air", ["cargo"]),
    ("air charter and cargo", ["cargo"]),
    ("door to door removals", []),
    ("car hire", ["hire"]),
    ("truck hire", ["hire"]),
    ("plumbing", []),
]


@pytest.fixture
def write_lines(tmp_path):
    def write(name, rows):
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture
def ontology_file(tmp_path):
    (tmp_path / "trades.csv").write_text(ONTOLOGY)
    return tmp_path / "trades.csv"


@pytest.fixture
def ontology(ontology_file):
    from whodoes.ontology import load_ontology

    return load_ontology(ontology_file)


@pytest.fixture
def texts_file(write_lines):
    return write_lines("texts.jsonl", [{"text": text, "concepts": ids} for text, ids in TEXTS])
