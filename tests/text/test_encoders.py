"""Models that users bring: run from safetensors, with their settings obeyed or refused."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from whodoes.errors import FileError
from whodoes.text.encoder import SentenceEncoder, fingerprint_of
from whodoes.text.model_hub import ENGLISH_MODEL, MULTILINGUAL_MODEL, model_folder
from whodoes.text.tokenizing import PartialTokenizer, WholeTokenizer

WIDTH, HEADS, WORDS = 32, 2, ["[CLS]", "[SEP]", "[UNK]", "query", "taxi", "to", "the", "ferry"]
TEXT = "taxi to the ferry"
LAYER = "encoder.layer.0."


def _weights():
    random = np.random.default_rng(0).normal
    found = {
        f"embeddings.{name}_embeddings.weight": random(size=(rows, WIDTH))
        for name, rows in (("word", len(WORDS)), ("position", 16), ("token_type", 2))
    }
    square = ("self.query", "self.key", "self.value", "output.dense")
    shapes = {f"attention.{name}": (WIDTH, WIDTH) for name in square}
    shapes |= {"intermediate.dense": (64, WIDTH), "output.dense": (WIDTH, 64)}
    for name, shape in shapes.items():
        found[f"{LAYER}{name}.weight"] = random(0, 0.2, shape)
        found[f"{LAYER}{name}.bias"] = random(0, 0.2, shape[0])
    for name in ("embeddings", f"{LAYER}attention.output", f"{LAYER}output"):
        found[f"{name}.LayerNorm.weight"] = random(1, 0.2, WIDTH)
        found[f"{name}.LayerNorm.bias"] = random(0, 0.2, WIDTH)
    return {name: tensor.astype(np.float32) for name, tensor in found.items()}


WEIGHTS = _weights()


def tokens_of(text, first_position=0):
    """BERT as its paper defines it, at full precision."""

    def linear(rows, name):
        return rows @ WEIGHTS[f"{LAYER}{name}.weight"].T + WEIGHTS[f"{LAYER}{name}.bias"]

    def norm(rows, name):
        rows = (rows - rows.mean(1, keepdims=True)) / rows.std(1, keepdims=True)
        return rows * WEIGHTS[f"{name}.LayerNorm.weight"] + WEIGHTS[f"{name}.LayerNorm.bias"]

    ids = [WORDS.index(word) for word in ["[CLS]", *text.split(), "[SEP]"]]
    word, position, kind = (
        WEIGHTS[f"embeddings.{name}_embeddings.weight"]
        for name in ("word", "position", "token_type")
    )
    rows = norm(word[ids] + position[first_position:][: len(ids)] + kind[0], "embeddings")
    parts = (linear(rows, f"attention.self.{name}") for name in ("query", "key", "value"))
    heads = zip(*(np.split(part, HEADS, axis=1) for part in parts), strict=True)
    mixed = np.hstack([softmax(q @ k.T / q.shape[1] ** 0.5, axis=1) @ v for q, k, v in heads])
    rows = norm(rows + linear(mixed, "attention.output.dense"), f"{LAYER}attention.output")
    wide = linear(rows, "intermediate.dense")
    return norm(
        rows + linear(wide * (1 + erf(wide / 2**0.5)) / 2, "output.dense"), f"{LAYER}output"
    )


def write(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def configure(folder, **changes):
    config = {"hidden_size": WIDTH, "num_attention_heads": HEADS, "num_hidden_layers": 1}
    write(folder, "config.json", {"model_type": "bert", **config, **changes})


@pytest.fixture
def model(tmp_path):
    folder = tmp_path / "model"
    configure(folder)
    save_file(WEIGHTS, folder / "model.safetensors")
    tokenizer = Tokenizer(models.WordLevel({word: n for n, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 1), ("[CLS]", 0))
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def gives(folder, expected, text=TEXT, least=0.999):
    (found,) = SentenceEncoder(folder).embed([text])
    return found @ expected / np.linalg.norm(expected) > least


def test_safetensors_weights_give_what_bert_defines(model):
    assert gives(model, tokens_of(TEXT).mean(0))
    assert not gives(model, tokens_of("ferry to the taxi").mean(0))
    assert gives(model, tokens_of("taxi " * 14).mean(0), "taxi " * 100)
    configure(model, model_type="xlm-roberta", pad_token_id=1)
    assert gives(model, tokens_of(TEXT, first_position=2).mean(0))


@pytest.mark.parametrize("built_in", [ENGLISH_MODEL, MULTILINGUAL_MODEL])
def test_a_vector_does_not_depend_on_its_batch(built_in):
    encoder = SentenceEncoder(model_folder(built_in))
    texts = ["red car", "old house", "!!", "big dog", "", "taxi to the ferry", "new law"]
    assert np.array_equal(encoder.embed(texts), [encoder.embed([text])[0] for text in texts])


def test_the_english_weights_give_what_their_own_graph_does(tmp_path):
    kept = model_folder(ENGLISH_MODEL)
    shutil.copy(kept / "tokenizer.json", tmp_path)
    (tmp_path / "model.onnx").symlink_to(kept / "onnx" / "model_quantized.onnx")
    assert gives(tmp_path, SentenceEncoder(kept).embed([TEXT])[0], least=0.997)


def test_a_part_of_a_vocabulary_gives_the_ids_of_the_whole(tmp_path):
    pieces = ["<s>", "</s>", "<unk>", "▁", *"taxifery", "▁ta", "▁taxi", "xi", "fer", "ferry", "ry"]
    scores = [0, 0, 0, *np.random.default_rng(0).uniform(-9, -4, len(pieces) - 3)]
    tokenizer = Tokenizer(models.Unigram(list(zip(pieces, scores, strict=True)), 2, False))
    tokenizer.add_special_tokens(pieces[:3])
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.post_processor = processors.BertProcessing(("</s>", 1), ("<s>", 0))
    tokenizer.save(str(path := tmp_path / "tokenizer.json"))
    texts = ["taxi ferry", "", "taxiferry tax", "ü🚕 fer?ry", "taxi<s>ferry", "ferries " * 9]
    found = PartialTokenizer(path, 12, path.read_text()).ids(texts)
    assert found == WholeTokenizer(path, 12).ids(texts)


POOLING, GENERAL = "1_Pooling/config.json", "config_sentence_transformers.json"
PROMPTS = {"prompts": {"query": "query ", "other": "the "}}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({POOLING: {"pooling_mode": "cls"}}, tokens_of(TEXT)[0]),
        ({POOLING: {"pooling_mode_cls_token": True}}, tokens_of(TEXT)[0]),
        ({POOLING: {"pooling_mode_max_tokens": True}}, tokens_of(TEXT).max(0)),
        ({POOLING: {"pooling_mode": ["cls", "lasttoken"]}}, tokens_of(TEXT)[[0, -1]].ravel()),
        ({"sentence_bert_config.json": {"max_seq_length": 4}}, tokens_of("taxi to").mean(0)),
        ({GENERAL: PROMPTS}, tokens_of(f"query {TEXT}").mean(0)),
        ({GENERAL: PROMPTS | {"default_prompt_name": "other"}}, tokens_of(f"the {TEXT}").mean(0)),
        (
            {GENERAL: PROMPTS, POOLING: {"include_prompt": False}},
            tokens_of(f"query {TEXT}")[2:].mean(0),
        ),
    ],
)
def test_a_saved_setting_is_obeyed(model, files, expected):
    before = fingerprint_of(model)
    for name, content in files.items():
        write(model, name, content)
    assert gives(model, expected)
    assert fingerprint_of(model) != before


def test_a_dense_layer_is_applied(model):
    weight = np.random.default_rng(1).normal(0, 0.2, (8, WIDTH)).astype(np.float32)
    write(model, "2_Dense/config.json", {"activation_function": "torch.nn.Tanh"})
    save_file({"linear.weight": weight}, model / "2_Dense" / "model.safetensors")
    assert gives(model, np.tanh(weight @ tokens_of(TEXT).mean(0)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (POOLING, {"pooling_mode": "attention"}, "the pooling 'attention'"),
        ("2_Dense/config.json", {}, "a dense layer with no 2_Dense/model.safetensors"),
        ("modules.json", [{"type": "models.LSTM", "path": "1_LSTM"}], "a LSTM module"),
        ("config.json", {"model_type": "mpnet"}, "The mpnet model .* Export it to ONNX"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(model, name, content, message):
    write(model, name, content)
    with pytest.raises(FileError, match=message):
        SentenceEncoder(model)


def hub_handler(folder, asked):
    """A model hub with one repository, which also has weights that must not be downloaded."""
    names = [str(path.relative_to(folder)) for path in folder.rglob("*.*")] + ["pytorch_model.bin"]

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if "/tree/" in self.path:
                files = [{"type": "file", "path": x, "size": 1, "oid": "0"} for x in names]
                body = json.dumps(files).encode()
            else:
                body = (folder / self.path.partition("/main/")[2]).read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha256(body).hexdigest())
            self.send_header("X-Repo-Commit", "a" * 40)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET  # noqa: N815

        def log_message(self, *_):
            pass

    return Hub


def test_a_model_is_downloaded_once_by_its_name(model, tmp_path):
    write(model, POOLING, {"pooling_mode": "cls"})
    asked = []
    with HTTPServer(("127.0.0.1", 0), hub_handler(model, asked)) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HUB_CACHE": str(tmp_path)}
        code = "from whodoes.text.model_hub import *; print(chosen_folder('maker/tiny'))"
        first = subprocess.check_output([sys.executable, "-c", code], env=os.environ | env)
        requests = len(asked)
        again = subprocess.check_output([sys.executable, "-c", code], env=os.environ | env)
        assert (again, len(asked)) == (first, requests)
        # As if another program had fetched only the tokenizer.
        next(Path(first.decode().strip()).glob("model.*")).unlink()
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | env)
        hub.shutdown()
    assert gives(Path(first.decode().strip()), tokens_of(TEXT)[0])
