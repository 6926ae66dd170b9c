"""The options that name a language model, and the progress of its answers."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from whodoes.cli.options import listed
from whodoes.errors import UsageError

if TYPE_CHECKING:
    from whodoes.llm.settings import LlmSettings

LLM = "Language model"

_TIMEOUT = 120


@dataclass(frozen=True)
class LlmServerChoice:
    llm: Annotated[
        str | None,
        listed(
            LLM,
            "--llm BASE_URL",
            "Send texts to this OpenAI-compatible server. Its key is read from WHODOES_LLM_KEY.",
        ),
    ] = None
    llm_model: Annotated[str | None, listed(LLM, "--llm-model NAME", "The model to ask.")] = None
    llm_limit: Annotated[
        int | None, listed(LLM, "--llm-limit N", "The most questions to ask. 0 only counts them.")
    ] = None
    llm_parallel: Annotated[int, listed(LLM, "--llm-parallel N", "Requests at once.")] = 1
    llm_timeout: Annotated[
        float, listed(LLM, "--llm-timeout SECONDS", "The time that one answer may take.")
    ] = _TIMEOUT

    def as_settings(self, *, unsure: bool = False) -> "LlmSettings | None":
        if self.llm is None:
            if unsure or self != LlmServerChoice():
                raise UsageError("The other --llm options need --llm BASE_URL. Add it.")
            return None
        from whodoes.llm.settings import LlmSettings

        return LlmSettings(
            self.llm,
            self.llm_model or "",
            limit=self.llm_limit,
            unsure=unsure,
            parallel=self.llm_parallel,
            timeout=self.llm_timeout,
        )


@dataclass(frozen=True)
class LlmChoice:
    """A second opinion on the matcher's answers."""

    server: LlmServerChoice = LlmServerChoice()
    llm_unsure: Annotated[
        bool, listed(LLM, "--llm-unsure", "Ask only where the matcher is unsure.")
    ] = False

    def as_settings(self) -> "LlmSettings | None":
        return self.server.as_settings(unsure=self.llm_unsure)


@contextmanager
def showing_answers() -> Iterator[Callable[[int, int], None]]:
    """Yield a callback that shows how many questions are done, on a terminal."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    hidden = not sys.stderr.isatty()
    with Progress(console=console, transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task("Asking the model", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
