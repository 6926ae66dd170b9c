"""The limit on guessing passwords."""

import math
import time

from sqlalchemy import Connection, delete, insert, select

from whodoes.errors import WhodoesError
from whodoes.web.access.store import attempts

WINDOW = 15 * 60
"""For how many seconds a failed attempt counts."""

# A stranger's guesses at a name should not lock its owner out, so that limit is the widest.
PER_NAME_AND_ADDRESS, PER_ADDRESS, PER_NAME = 5, 30, 100


class TooManyAttemptsError(WhodoesError):
    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many wrong passwords. Try again in {math.ceil(seconds / 60)} min.")
        self.seconds = seconds


def count_attempt(connection: Connection, name: str, address: str) -> None:
    """Count an attempt as failed until `clear_attempts`, or refuse it."""
    now = time.time()
    connection.execute(delete(attempts).where(attempts.c.made_at <= now - WINDOW))
    same_name, same_address = attempts.c.name == name, attempts.c.address == address
    newest = select(attempts.c.made_at).order_by(attempts.c.made_at.desc())
    for same, limit in (
        (same_name & same_address, PER_NAME_AND_ADDRESS),
        (same_address, PER_ADDRESS),
        (same_name, PER_NAME),
    ):
        if oldest := connection.scalar(newest.where(same).offset(limit - 1).limit(1)):
            raise TooManyAttemptsError(math.ceil(oldest + WINDOW - now))
    connection.execute(insert(attempts).values(name=name, address=address, made_at=now))


def clear_attempts(connection: Connection, name: str, address: str | None = None) -> None:
    mine = delete(attempts).where(attempts.c.name == name)
    connection.execute(mine if address is None else mine.where(attempts.c.address == address))
