"""Sessions and API tokens. Both are random secrets that stand for a user until they expire."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import ColumnElement, delete, func, insert, select, update

from whodoes.errors import NotFoundError, UsageError
from whodoes.web.access.store import AccountStore, keys, users
from whodoes.web.access.users import User

Kind = Literal["session", "token"]

TOKEN_DAYS, MAX_TOKEN_DAYS, MAX_LABEL = 90, 3650, 100

_NOTED_EVERY = 60
"""Seconds between notes of a key's use, so that most requests write nothing."""
_FIELDS = keys.c["id", "kind", "label", "created_at", "used_at", "expires_at"]


@dataclass(frozen=True, slots=True)
class Key:
    id: int
    kind: Kind
    label: str
    created_at: float
    used_at: float | None
    expires_at: float


class Keys:
    def __init__(self, store: AccountStore, session_idle: timedelta = timedelta.max) -> None:
        self._store = store
        self._idle = session_idle.total_seconds()

    def start_session(self, user: User, label: str, age: timedelta) -> str:
        return self._issue(user, "session", label[:MAX_LABEL], age)

    def make_token(self, user: User, label: str, days: int = TOKEN_DAYS) -> str:
        if not 1 <= days <= MAX_TOKEN_DAYS:
            raise UsageError(f"A token lasts from 1 to {MAX_TOKEN_DAYS:,} days.")
        if not 0 < len(label := " ".join(label.split())) <= MAX_LABEL:
            raise UsageError(f"Say what the token is for, in up to {MAX_LABEL} characters.")
        return self._issue(user, "token", label, timedelta(days))

    def holder(self, kind: Kind, secret: str, *, note_use: bool = True) -> tuple[User, int] | None:
        """Return the user that a secret stands for, and the id of its key."""
        query = (
            select(*users.c["id", "name", "role", "created_at"], *keys.c["id", "used_at"])
            .join_from(keys, users)
            .where(keys.c.digest == _digest(secret), keys.c.kind == kind, self._is_valid())
        )
        with self._store.reading() as connection:
            if not (row := connection.execute(query).first()):
                return None
        *user, key_id, used_at = row
        if note_use and (now := time.time()) > (used_at or 0) + _NOTED_EVERY:
            with self._store.writing() as connection:
                connection.execute(update(keys).where(keys.c.id == key_id).values(used_at=now))
        return User(*user), key_id

    def of(self, user: User) -> list[Key]:
        query = select(*_FIELDS).where(keys.c.user_id == user.id, self._is_valid())
        with self._store.reading() as connection:
            return [Key(*row) for row in connection.execute(query.order_by(keys.c.id.desc()))]

    def revoke(self, user: User, key_id: int) -> None:
        mine = delete(keys).where(keys.c.user_id == user.id, keys.c.id == key_id)
        with self._store.writing() as connection:
            if not connection.execute(mine).rowcount:
                raise NotFoundError("That session or token has ended already.")

    def revoke_all(self, user: User) -> int:
        with self._store.writing() as connection:
            return connection.execute(delete(keys).where(keys.c.user_id == user.id)).rowcount

    def _issue(self, user: User, kind: Kind, label: str, age: timedelta) -> str:
        secret, now = f"whodoes_{secrets.token_urlsafe(32)}", time.time()
        row = {"user_id": user.id, "kind": kind, "digest": _digest(secret), "label": label}
        with self._store.writing() as connection:
            connection.execute(delete(keys).where(~self._is_valid()))
            expires_at = now + age.total_seconds()
            connection.execute(insert(keys).values(created_at=now, expires_at=expires_at, **row))
        return secret

    def _is_valid(self) -> ColumnElement[bool]:
        now = time.time()
        is_active = func.coalesce(keys.c.used_at, keys.c.created_at) > now - self._idle
        return (keys.c.expires_at > now) & ((keys.c.kind == "token") | is_active)


def _digest(secret: str) -> str:
    """A secret has 256 random bits, so a quick hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()
