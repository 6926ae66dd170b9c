"""Answers kept in the cache folder, for the commands that have no catalog."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from whodoes.errors import FileError
from whodoes.files import cache_folder, replacing
from whodoes.llm.session import LlmSession, Question

log = logging.getLogger(__name__)

Stored = dict[str, Any]
"""An answer as JSON. It is empty if the question was asked in vain."""


def digest(*parts: object) -> str:
    """Return the key of a question, from the JSON values that its answer depends on."""
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


class AnswerCache:
    """One file for each answer, named by its question's digest. No question's text is kept."""

    def __init__(self, kind: str) -> None:
        self._folder = cache_folder() / "answers" / kind
        self._is_writable = True

    def get(self, key: str) -> Stored | None:
        with suppress(OSError, ValueError):
            if isinstance(found := json.loads((self._folder / key).read_bytes()), dict):
                return found
        return None

    def put(self, key: str, answer: Stored) -> None:
        if not self._is_writable:
            return
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            with replacing(self._folder / key) as file:
                file.write(json.dumps(answer).encode())
        except (OSError, FileError):
            self._is_writable = False
            log.warning(
                "Cannot keep answers in %s. Set WHODOES_CACHE to another folder.", self._folder
            )

    def remove_if(self, condition: Callable[[Stored], bool]) -> None:
        for path in self._folder.glob("*"):
            if (answer := self.get(path.name)) and condition(answer):
                try:
                    path.unlink(missing_ok=True)
                except OSError as error:
                    log.warning("Cannot remove %s: %s. Delete it.", path, error.strerror)

    def answers(
        self,
        session: LlmSession,
        keys: Iterable[str],
        question: Callable[[str], Question[str, Stored]],
        wording: tuple[str, str],
        on_progress: Callable[[int, int], None] | None = None,
    ) -> Mapping[str, Stored]:
        """Return the answers by key, asking in this order for those that are not kept.

        `wording` names the subjects for the notice, and the outcome for the warning.
        """
        kept = {key: self.get(key) for key in keys}
        found = {key: answer for key, answer in kept.items() if answer}
        # Those that failed before go last, or they would stop every run at the same place.
        due = sorted((key for key in kept if key not in found), key=lambda key: kept[key] == {})
        total = session.announce(len(due), len(found), wording[0])
        asking = session.ask(map(question, due), total, wording[1])
        for done, (key, answer) in enumerate(asking, 1):
            self.put(key, answer or {})
            if answer:
                found[key] = answer
            if on_progress:
                on_progress(done, total)
        return found
