"""Turning texts into a model's token ids."""

import json
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from whodoes.files import read_bytes
from whodoes.text.array_cache import Arrays, cached_arrays


class WholeTokenizer:
    """Any tokenizer.json. It cuts a text at `limit` tokens."""

    def __init__(self, path: Path, limit: int) -> None:
        self._tokenizer = _limited(Tokenizer.from_file(str(path)), limit)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [self._tokenizer.encode(text).ids for text in texts]


class PartialTokenizer:
    """Gives the same ids for a Unigram model, but loads only the pieces that occur in the texts.

    The whole of the multilingual model's vocabulary takes a second and 250 MB to load.
    """

    def __init__(self, path: Path, limit: int, key: str) -> None:
        self._arrays = arrays = cached_arrays("pieces", key, lambda: _read_pieces(path))
        # It knows no piece, so each word is one token. A special token is a word and a piece.
        self._splitter = _limited(Tokenizer.from_buffer(arrays["splitter"].tobytes()), limit)
        self._limit = limit

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        split = [list(map(str.strip, self._splitter.encode(text).tokens)) for text in texts]
        words = set(chain.from_iterable(split))
        rows = list(dict.fromkeys(self._arrays["always"].tolist() + self._rows_within(words)))
        pieces, scores, ids = (self._arrays[x][rows].tolist() for x in ("pieces", "scores", "ids"))
        model = Unigram(list(zip(pieces, scores, strict=True)), 0, False)
        known = {word: [ids[token.id] for token in model.tokenize(word)] for word in words}
        whole = ([at for word in text for at in known[word]] for text in split)
        return [[*found[:-1][: self._limit - 1], found[-1]] for found in whole]

    def _rows_within(self, words: Iterable[str]) -> list[int]:
        """Find the pieces that start at each letter, a letter longer each round."""
        pieces, found = self._arrays["pieces"], []
        longest = pieces.itemsize // np.dtype("U1").itemsize
        tails = np.array(
            list({word[at : at + longest] for word in words for at in range(len(word))}),
            pieces.dtype,
        )
        for length in range(1, longest + 1):
            heads = tails.astype(f"U{length}").astype(pieces.dtype)
            rows = pieces.searchsorted(heads).clip(max=len(pieces) - 1)
            found += rows[pieces[rows] == heads].tolist()
            tails = tails[np.strings.startswith(pieces[rows], heads) & (tails != heads)]
        return found


def _read_pieces(path: Path) -> Arrays:
    """Return the vocabulary in sorted order, and the rest of the tokenizer as JSON."""
    content = json.loads(read_bytes(path))
    vocabulary, unknown = content["model"]["vocab"], content["model"]["unk_id"]
    pieces, scores = map(np.array, zip(*vocabulary, strict=True))
    content["model"] |= {"vocab": [vocabulary[unknown]], "unk_id": 0}
    ids = pieces.argsort()
    # The unknown token comes first, and is scored by the rarest piece.
    always = [unknown, scores.argmin()]
    return {
        "pieces": pieces[ids],
        "scores": scores[ids],
        "ids": ids,
        "always": ids.argsort()[always],
        "splitter": np.frombuffer(json.dumps(content).encode(), np.uint8),
    }


def _limited(tokenizer: Tokenizer, limit: int) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.enable_truncation(limit)
    return tokenizer
