"""One job's questions to a model: the notice beforehand, the limit, and giving up after faults."""

import logging
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from whodoes.errors import Setting
from whodoes.llm.client import ChatClient, LlmError
from whodoes.llm.messages import Prompt
from whodoes.llm.settings import LlmSettings

log = logging.getLogger(__name__)

Subject = TypeVar("Subject")
Answer = TypeVar("Answer")

MAX_FAULTS = 3
MAX_UNUSABLE = 10
"""After this many faults or unusable replies in a row, nothing more is asked."""

_TICK_SECONDS = 0.25  # a wait without end could not be interrupted by a background job's stop


@dataclass(frozen=True, slots=True)
class Question(Generic[Subject, Answer]):
    subject: Subject
    prompt: Prompt
    read: Callable[[str], Answer | None]
    """Turns the reply into an answer, or into None if it holds no valid one."""


class LlmSession:
    """The limit and a failure both last for the session, however often it is asked."""

    def __init__(self, settings: LlmSettings) -> None:
        self.settings = settings
        self.has_failed = False
        self._asked = self._faults = self._unusable = 0

    def announce(self, wanted: int, known: int, subjects: str) -> int:
        """Say how many requests `wanted` questions will take, and return that number."""
        if self.has_failed or not wanted + known:
            return 0
        settings = self.settings
        total = wanted if settings.limit is None else min(wanted, settings.limit - self._asked)
        message = "Asking %s at %s about %s: %s."
        requests = f"{total:,} request{'' if total == 1 else 's'}"
        values: list[object] = [settings.model, settings.server, subjects, requests]
        if known:
            message += f" {known:,} answered before."
        if wanted > total:
            message += f" {wanted - total:,} left out by %s."
            values.append(Setting("llm_limit"))
        log.info(message, *values)
        return total

    def ask(
        self, questions: Iterable[Question[Subject, Answer]], total: int, outcome: str
    ) -> Iterator[tuple[Subject, Answer | None]]:
        """Yield each subject with its answer as that arrives, or with None if it got none.

        It takes up to `total` questions, each only when it can be sent. If any is left without an
        answer, it ends with one warning, in which `outcome` says what that means.
        """
        if not total:
            return
        waiting, answered, cause = islice(questions, total), 0, None
        sent: dict[Future[str], Question[Subject, Answer]] = {}
        with ChatClient(self.settings) as client:
            while True:
                # One at a time, until the server has shown that it works.
                width = self.settings.parallel if answered and not self._faults else 1
                for question in islice(
                    waiting, 0 if self.has_failed else max(0, width - len(sent))
                ):
                    self._asked += 1
                    sent[client.submit(question.prompt, retry=not self._faults)] = question
                if not sent:
                    break
                for future in wait(sent, _TICK_SECONDS, FIRST_COMPLETED).done:
                    question, answer = sent.pop(future), None
                    try:
                        answer = self._read(question, future)
                        answered += 1
                    except LlmError as error:
                        cause = error
                    yield question.subject, answer
        if cause:
            log.warning(
                "%s at %s left %s of %s unanswered: %s. %s The same command asks again.",
                *(self.settings.model, self.settings.server, f"{total - answered:,}"),
                *(f"{total:,}", cause, outcome),
            )

    def _read(self, question: Question[Subject, Answer], future: Future[str]) -> Answer:
        try:
            reply = future.result()
        except LlmError as error:
            self._faults += 1
            self.has_failed |= error.fatal or self._faults >= MAX_FAULTS
            raise
        self._faults = 0
        if (answer := question.read(reply)) is None:
            self._unusable += 1
            self.has_failed |= self._unusable >= MAX_UNUSABLE
            raise LlmError("its reply held no valid answer")
        self._unusable = 0
        return answer
