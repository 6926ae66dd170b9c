"""The questions and keys of `whodoes review`."""

import logging
from typing import TYPE_CHECKING

from typer import Abort, prompt

from whodoes.cli.console import count, say
from whodoes.cli.display import show_entry
from whodoes.errors import ConflictError, UsageError
from whodoes.model import LIKELY

if TYPE_CHECKING:
    from whodoes.catalog import Entry
    from whodoes.pipeline.reviewer import Reviewer

log = logging.getLogger(__name__)

_KEYS = (
    "[a]ccept, [r]eject all, only these numbers or [o]ther, +N add, -N remove, [m]ain, "
    "[n]ot a business, [c]orrect, [u]ndo the last, [s]kip, [q]uit"
)
_DOUBTFUL_KEYS = "Is this a business? [a]ccept, [r]eject, [u]ndo the last, [s]kip, [q]uit"


class Dialogue:
    """Asks about one record after another."""

    def __init__(self, session: "Reviewer") -> None:
        self._session = session
        self._done: list[tuple[int, list[int]]] = []
        """Each answer that can be undone: its record, and its steps."""
        self._seen = 0

    def go_through(self, limit: int) -> None:
        for entry in self._session.one_by_one(limit):
            waiting = [entry.id]
            while waiting:
                try:
                    if not self._ask(waiting):
                        return
                except Abort:
                    return

    def _ask(self, waiting: list[int]) -> bool:
        """Ask about the last of these records, and take it off once it is done with."""
        session, steps = self._session, self._session.editor.steps
        self._seen, entry = session.last_step(), session.entry(waiting[-1])
        is_doubtful = entry.record.probability < LIKELY
        ranked = [] if is_doubtful else session.ranked(entry)
        ranked += [m for m in entry.matches if ranked and all(m.label != r.label for r in ranked)]
        say()
        show_entry(entry, lines=8)
        if others := session.siblings(entry):
            say(f"    A decision also holds for its {count(len(others), 'other record')}.")
        for number, match in enumerate(ranked, 1):
            say(f"  {number}. {match.label} {match.score:.2f}")
        choices = {str(number): match.concept_id for number, match in enumerate(ranked, 1)}
        start = len(steps)
        while len(steps) == start:
            keys = _DOUBTFUL_KEYS if is_doubtful else _KEYS
            key: str = prompt(keys, default="s", show_default=False).strip().lower()
            try:
                if key == "q":
                    return False
                if key == "u" and self._done:
                    record_id, its_steps = self._done.pop()
                    for step in reversed(its_steps):
                        say(f"Undone: {session.editor.undo(step).summary}.")
                    waiting += [record_id] * (record_id != entry.id)
                    return True
                if key == "s" or self._act(entry, key, choices, is_doubtful=is_doubtful):
                    waiting.pop()
                    break
            except UsageError as error:
                log.error("%s", error)
                if isinstance(error, ConflictError):  # show it as it is now
                    return True
        self._done += [(entry.id, steps[start:])] * (len(steps) > start)
        return True

    def _act(self, entry: "Entry", key: str, choices: dict[str, str], *, is_doubtful: bool) -> bool:
        """Carry out a key's action. Return whether to go on to the next record."""
        session, seen = self._session, self._seen

        def asked_concept() -> str:
            answer: str = prompt("Concept, by number, id or label")
            return choices.get(answer.strip(), answer)

        if is_doubtful or key == "n":
            if key in ("a", "y", "r", "n"):
                session.decide_business(entry.id, is_business=key in ("a", "y"), seen=seen)
            return key in ("a", "y", "r", "n")
        if key == "a" and entry.matches:
            session.accept(entry.id, [match.concept_id for match in entry.matches], seen=seen)
        elif key in ("a", "r"):  # on a record with no match, both agree that it has none
            session.reject(entry.id, seen=seen)
        elif key == "o":
            session.reassign(entry.id, [asked_concept()], seen=seen)
        elif key.split() and all(number in choices for number in key.split()):
            session.reassign(entry.id, [choices[number] for number in key.split()], seen=seen)
        else:
            if key == "c":
                field, value = prompt("Field"), prompt("Value", default="", show_default=False)
                session.correct(entry.id, field, value.split("|"), as_in=entry)
            elif key == "m":
                session.set_main(entry.id, asked_concept(), seen=seen)
            elif key[:1] in ("+", "-") and (key[1:].strip() in choices or not key[1:]):
                concept = choices.get(key[1:].strip()) or asked_concept()
                (session.accept if key[0] == "+" else session.reject)(
                    entry.id, [concept], seen=seen
                )
            return False
        return True
