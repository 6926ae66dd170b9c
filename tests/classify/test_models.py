"""Where the default matcher gets its model, and how little it runs it."""

import itertools
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from tests.support.adverts import advert, answer
from whodoes.classify import MatcherSettings, load_matcher
from whodoes.classify.comparison import Comparer
from whodoes.classify.semantic import MULTILINGUAL, SEMANTIC
from whodoes.classify.similarity import SimilarityMatcher
from whodoes.classify.trades import common_trades
from whodoes.errors import FileError
from whodoes.files import cache_folder
from whodoes.ontology import topic_ontology
from whodoes.pipeline.matching import open_matching, stored_choices
from whodoes.text.array_cache import cached_arrays
from whodoes.text.cache import MANY_TEXTS, CachedEncoder, shared_encoder
from whodoes.text.embedding_progress import watching_embedding
from whodoes.text.encoder import SentenceEncoder
from whodoes.text.model_hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, model_folder
from whodoes.text.vectors import unit


@pytest.fixture(scope="module")
def model():
    return model_folder(ENGLISH_MODEL)


@pytest.fixture
def model_copy(tmp_path):
    folder = tmp_path / "model"
    folder.mkdir()
    # Links, so that the default's cached vectors serve for it.
    kept = model_folder(ENGLISH_MODEL)
    (folder / "tokenizer.json").symlink_to(kept / "tokenizer.json")
    (folder / "weights.onnx").symlink_to(kept / "onnx" / "model_quantized.onnx")
    return folder


@pytest.fixture
def texts(tmp_path):
    (tmp_path / "texts.jsonl").write_text('{"text": "Book a cab"}\n{"text": "Island ferry"}\n')
    return "texts.jsonl"


def test_no_text_is_embedded_twice_even_by_another_run(model, tmp_path):
    first, second = CachedEncoder(model, tmp_path), CachedEncoder(model, tmp_path)
    vectors = first.embed(["taxi 1", "ferry 1", "taxi 1"])
    assert np.array_equal(second.embed(["ferry 1", "taxi 1"]), vectors[1:])
    assert (first.embedded, second.embedded) == (2, 0)


def test_two_users_of_one_cache_both_keep_their_vectors(model, tmp_path, caplog):
    def work(texts):
        cached = CachedEncoder(model, tmp_path)
        return [cached.embed([text]) for text in texts]

    texts = [f"taxi {number}" for number in range(20)] + ["half a pair \ud83d"]
    with ThreadPoolExecutor(2) as pool:
        forward, backward = pool.map(work, (texts, texts[::-1]))
    assert np.array_equal(forward, backward[::-1])
    assert not caplog.text


def test_a_long_embedding_shows_progress_and_is_done_by_one_user(model, tmp_path):
    texts, reports = list(map(str, range(MANY_TEXTS))), []
    users = CachedEncoder(model, tmp_path), CachedEncoder(model, tmp_path)
    with watching_embedding(lambda *report: reports.append(report)), ThreadPoolExecutor(2) as pool:
        assert np.array_equal(*pool.map(lambda user: user.embed(texts), users))
    assert sorted(user.embedded for user in users) == [0, len(texts)]
    assert any(0 < done < total for done, total in reports)
    assert reports[-1] == (len(texts), len(texts))


@pytest.mark.parametrize(
    ("built_in", "method"), [(ENGLISH_MODEL, SEMANTIC), (MULTILINGUAL_MODEL, MULTILINGUAL)]
)
def test_the_common_trades_come_embedded(built_in, method, tmp_path):
    """If this fails, run `python -m training.vectors`."""
    cached = CachedEncoder(model_folder(built_in), tmp_path)
    Comparer(topic_ontology(["yurt makers"]), method.mix, cached)
    assert cached.embedded == 1
    labels = [trade.concept.label for trade in common_trades()[::100]]
    fresh = SentenceEncoder(model_folder(built_in)).embed(labels)
    assert np.vecdot(cached.embed(labels), fresh).mean() > 0.997


def test_files_that_have_long_been_unused_are_deleted(model, tmp_path):
    CachedEncoder(model, tmp_path)
    (own,) = tmp_path.iterdir()
    ages = {own.name: 200, "vectors-a.sqlite": 91, "vectors-b.sqlite": 89, "notes.txt": 200}
    for name, days in ages.items():
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - days * 86_400,) * 2)
    CachedEncoder(model, tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == ages.keys() - {"vectors-a.sqlite"}


def test_cached_arrays_are_made_again_only_if_they_are_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("WHODOES_CACHE", str(tmp_path))
    numbers = itertools.count()

    def load():
        return cached_arrays("test", 1, lambda: {"rows": np.full(99, next(numbers))})["rows"][-1]

    assert [load(), load()] == [0, 0]
    (path,) = tmp_path.iterdir()
    for expected, size in enumerate((300, 20, 0), 1):
        os.truncate(path, size)
        assert [load(), load()] == [expected, expected]
    monkeypatch.setenv("WHODOES_CACHE", str(path / "not a folder"))
    assert [load(), load()] == [4, 5]


def test_the_runtime_is_told_not_to_report_its_use(model):
    shared_encoder(model)
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_cache_drops_its_oldest_vectors(model, tmp_path):
    cached = CachedEncoder(model, tmp_path, limit=2)
    cached.embed(["a", "b", "c"])
    cached.embed(["b", "c"])
    assert cached.embedded == 3
    cached.embed(["a"])
    assert cached.embedded == 4


def test_a_damaged_cache_costs_a_warning_and_nothing_else(model, tmp_path, caplog):
    expected = CachedEncoder(model, tmp_path / "good").embed(["taxi 1"])
    (kept,) = (tmp_path / "good").iterdir()
    (tmp_path / kept.name).write_bytes(b"not a database" * 100)
    assert np.array_equal(CachedEncoder(model, tmp_path).embed(["taxi 1"]), expected)
    assert "Cannot keep vectors" in caplog.text


def test_a_plain_miss_skips_the_encoder(carriers):
    chosen = load_matcher(carriers, MatcherSettings())
    answers = chosen.classify([advert("Family dentist"), advert("Book a cab")])
    assert [each.ranked[0].matcher for each in answers] == ["fast", "semantic"]


def test_a_model_from_a_folder_scores_like_the_default_and_skips_nothing(carriers, model_copy):
    default = load_matcher(carriers, MatcherSettings())
    brought = load_matcher(carriers, MatcherSettings(model=str(model_copy)))
    assert answer(brought, "Book a cab") == answer(default, "Book a cab")
    assert answer(brought, "Family dentist").ranked[0].matcher == "semantic"


def test_an_encoder_that_finds_everything_alike_still_rejects(model, carriers):
    cached = CachedEncoder(model, cache_folder())

    class Narrow:
        def embed(self, texts):
            return unit(cached.embed(texts) + np.float32(0.1))

    labels = Narrow().embed([trade.concept.label for trade in common_trades()])
    assert (labels @ labels.T).mean() > 0.8
    chosen = SimilarityMatcher(carriers, SEMANTIC, Narrow())
    assert answer(chosen, "Book a cab").matched
    assert not answer(chosen, "Truck repairs and tyres").matched


def _damage(folder):
    (folder / "weights.onnx").unlink()
    (folder / "weights.onnx").write_text("junk")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "does not exist"),
        (lambda folder: (folder / "weights.onnx").unlink(), "holds no .onnx file"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "holds no tokenizer.json"),
        (_damage, "Cannot run the model"),
        (lambda folder: (folder / "other.onnx").touch(), "several models"),
    ],
)
def test_a_wrong_model_folder_is_an_error(carriers, model_copy, spoil, message):
    spoil(model_copy)
    with pytest.raises(FileError, match=message):
        load_matcher(carriers, MatcherSettings(model=str(model_copy)))


@pytest.mark.parametrize("name", ["~nobody-of-that-name/model", "x" * 300])
def test_a_model_that_no_path_can_name_is_an_error(carriers, name):
    with pytest.raises(FileError, match="does not exist"):
        load_matcher(carriers, MatcherSettings(model=name))


def test_a_catalog_keeps_a_models_folder_by_its_whole_path(carriers, model_copy, monkeypatch):
    monkeypatch.chdir(model_copy.parent)
    with open_matching("new.db", carriers, MatcherSettings("fast", model="model"), create=True):
        pass
    assert stored_choices("new.db")[1].model == str(model_copy)


def test_a_model_that_only_a_catalog_names_is_not_downloaded(
    carriers, tmp_path, serve, monkeypatch
):
    hub = serve({})
    monkeypatch.setattr("huggingface_hub.hf_api.api.endpoint", hub.origin)
    db, settings = tmp_path / "given.db", MatcherSettings("fast", model="someone/encoder")
    with open_matching(db, carriers, settings, create=True):
        pass
    with pytest.raises(FileError, match="someone/encoder, which is not on this machine"):
        load_matcher(carriers, replace(stored_choices(db)[1], name="semantic"))
    assert hub.hits == []


def test_threads_share_one_copy_of_a_model(model_copy):
    (model_copy / "config.json").write_text("{}")
    with ThreadPoolExecutor(2) as pool:
        one, other = pool.map(shared_encoder, [model_copy] * 2)
    assert one is other


def test_a_kept_model_needs_no_network(cli, serve, carriers_file, texts):
    hub = serve({})
    done = cli("classify", texts, "--ontology", carriers_file, env={"HF_ENDPOINT": hub.origin})
    assert "fast" not in done.stderr
    assert hub.hits == []


def test_without_the_model_it_warns_once_and_goes_on(cli, serve, carriers_file, texts, tmp_path):
    env = {"HF_ENDPOINT": serve({}).origin, "HF_HUB_CACHE": str(tmp_path / "empty")}
    done = cli("classify", texts, "--ontology", carriers_file, env=env)
    assert done.stderr.count("warning:") == 1
    assert "Going on with the fast matcher" in done.stderr
    assert [json.loads(line)["matched"] for line in done.stdout.splitlines()] == [
        ["taxi"],
        ["ferry"],
    ]
