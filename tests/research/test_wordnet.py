import os
import zipfile

import pytest

from whodoes.errors import UnavailableError
from whodoes.research import wordnet_index
from whodoes.research.wordnet import WordNet, load_wordnet
from whodoes.research.wordnet_index import Database, find_database, load_index

PARTS = ("noun", "verb", "adj", "adv")
TINY = {name: "" for part in PARTS for name in (f"data.{part}", f"index.{part}", f"{part}.exc")} | {
    "data.noun": "  1 a licence\n"
    "01 03 n 01 vehicle 0 000 | a gloss\n"
    "02 03 n 01 bus 0 001 @ 01 n 0000 | a gloss\n"
    "03 03 n 02 van 0 lorry 0 001 @i 01 n 0000 | a gloss\n"
    "04 03 n 01 goose 0 000 | a gloss\n",
    "index.noun": "bus n 1 1 @ 1 0 02\nvan n 1 1 @ 1 0 03\ngoose n 1 0 1 0 04\n",
    "noun.exc": "geese goose\n",
}


@pytest.fixture
def tiny(tmp_path, monkeypatch):
    monkeypatch.setenv("WHODOES_CACHE", str(tmp_path / "cache"))
    folder = tmp_path / "dict"
    folder.mkdir()
    for name, content in TINY.items():
        (folder / name).write_text(content)
    return folder


def test_similarity_is_the_information_in_the_closest_shared_ancestor(wordnet):
    assert len(wordnet) == 117_659
    assert wordnet.similarity("truck", "car") == pytest.approx(0.6269, abs=5e-5)


@pytest.mark.parametrize(
    ("first", "second", "similarity"),
    [("cars", "automobile", 1), ("zzyx", "zzyx", 1), ("zzyx", "car", 0), ("quickly", "truck", 0)],
)
def test_synonyms_score_one_and_strangers_nothing(wordnet, first, second, similarity):
    assert wordnet.similarity(first, second) == similarity


def test_base_forms(wordnet):
    words = ["services", "geese", "hauled", "mining", "boss", "gas", "zzyx"]
    forms = ["service", "goose", "haul", "mining", "boss", "gas", "zzyx"]
    assert list(map(wordnet.base_form, words)) == forms
    assert wordnet.synsets("mining") >= wordnet.synsets("mine", ["verb"]) != set()


def test_the_index_is_built_once_and_again_when_damaged(tiny, tmp_path, caplog):
    caplog.set_level("INFO")
    first = load_index(Database(tiny))
    assert load_index(Database(tiny)) == first
    assert len(caplog.records) == 1
    (cached,) = (tmp_path / "cache").iterdir()
    cached.write_text('{"senses": ')
    assert load_index(Database(tiny)) == first


def test_an_unwritable_cache_costs_only_time(tiny, tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert WordNet(load_index(Database(tiny))).base_form("geese") == "goose"


def test_nltk_keeps_it_in_an_archive(tiny, tmp_path, monkeypatch):
    archive = tmp_path / "nltk" / "corpora" / "wordnet.zip"
    archive.parent.mkdir(parents=True)
    with zipfile.ZipFile(archive, "w") as file:
        for name, content in TINY.items():
            file.writestr(f"wordnet/{name}", content)
    monkeypatch.delenv("WNSEARCHDIR", raising=False)
    monkeypatch.setenv("NLTK_DATA", os.pathsep.join([str(tmp_path), str(tmp_path / "nltk")]))
    monkeypatch.setattr(wordnet_index, "_SYSTEM_PREFIXES", ())
    assert find_database().path == archive
    similarity = WordNet(load_index(find_database())).similarity("buses", "van")
    assert similarity == pytest.approx(0.2075, abs=5e-5)  # three synsets of four


def test_a_missing_database_names_the_install_command(tmp_path, monkeypatch):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(UnavailableError, match=r"WNSEARCHDIR.*apt-get install wordnet-base"):
        load_wordnet()


def test_an_incomplete_database_is_named(tiny, monkeypatch):
    (tiny / "index.verb").unlink()
    monkeypatch.setenv("WNSEARCHDIR", str(tiny))
    with pytest.raises(UnavailableError, match=r"incomplete or damaged.*index\.verb"):
        load_wordnet()
