"""Accounts: names, roles and passwords."""

import re
import threading
import time
import unicodedata
from dataclasses import dataclass
from typing import Literal, get_args

from argon2 import Parameters, PasswordHasher
from argon2.exceptions import VerificationError
from argon2.profiles import RFC_9106_LOW_MEMORY
from sqlalchemy import Connection, delete, insert, select, update

from whodoes.errors import Command, NotFoundError, UsageError
from whodoes.web.access.attempts import clear_attempts, count_attempt
from whodoes.web.access.store import AccountStore, keys, users

Role = Literal["viewer", "reviewer", "administrator"]
ROLES: tuple[Role, ...] = get_args(Role)
"""Each may do all that those before it may."""

MIN_PASSWORD, MAX_PASSWORD, MAX_NAME = 10, 1000, 64

_NAME = re.compile(rf"\w[\w.@+-]{{0,{MAX_NAME - 1}}}")
_ACCOUNTS = select(*users.c["id", "name", "role", "created_at"])


@dataclass(frozen=True, slots=True)
class User:
    id: int
    name: str
    role: Role
    created_at: float

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)


class Users:
    def __init__(self, store: AccountStore, hashing: Parameters = RFC_9106_LOW_MEMORY) -> None:
        self._store = store
        self._hasher = PasswordHasher.from_parameters(hashing)
        self._hashing_slots = threading.Semaphore(2)  # each hash takes 64 MB

    def all(self) -> list[User]:
        with self._store.reading() as connection:
            return [User(*row) for row in connection.execute(_ACCOUNTS.order_by(users.c.name))]

    def named(self, name: str) -> User:
        with self._store.reading() as connection:
            return _named(connection, name)

    def has_administrator(self) -> bool:
        with self._store.reading() as connection:
            return bool(_administrators(connection))

    def add(self, name: str, password: str, role: Role, *, first: bool = False) -> User:
        """With `first`, only while there is no administrator."""
        name = _normalized(name)
        if not _NAME.fullmatch(name):
            raise UsageError(
                f"A user name has 1 to {MAX_NAME} letters, digits or . _ - @ + and no spaces."
            )
        row = {"name": name, "role": role, "password_hash": self._new_hash(name, password)}
        with self._store.writing() as connection:
            if first and _administrators(connection):
                raise UsageError("There is an administrator already. Log in.")
            if connection.scalar(select(users.c.id).where(users.c.name == name)):
                raise UsageError(f"There is a user {name!r} already. Choose another name.")
            connection.execute(insert(users).values(created_at=time.time(), **row))
            clear_attempts(connection, name)
            return _named(connection, name)

    def set_role(self, name: str, role: Role) -> User:
        with self._store.writing() as connection:
            user = _named(connection, name)
            if role != "administrator":
                _keep_an_administrator(connection, user)
            connection.execute(update(users).where(users.c.id == user.id).values(role=role))
            return _named(connection, name)

    def set_password(self, name: str, password: str) -> None:
        """Whoever knew the old one is shut out: all sessions and tokens end."""
        hashed = self._new_hash(_normalized(name), password)
        with self._store.writing() as connection:
            user = _named(connection, name)
            mine = update(users).where(users.c.id == user.id)
            connection.execute(mine.values(password_hash=hashed))
            connection.execute(delete(keys).where(keys.c.user_id == user.id))
            clear_attempts(connection, user.name)

    def remove(self, name: str) -> None:
        with self._store.writing() as connection:
            user = _named(connection, name)
            _keep_an_administrator(connection, user)
            connection.execute(delete(users).where(users.c.id == user.id))

    def verify(self, name: str, password: str, address: str) -> User | None:
        """Return the user whose password this is. Wrong guesses are limited."""
        name = _normalized(name)[: MAX_NAME + 1]
        # Counted before the check, so that guesses sent side by side gain nothing.
        with self._store.writing() as connection:
            count_attempt(connection, name, address)
            hashed = connection.scalar(select(users.c.password_hash).where(users.c.name == name))
        if not hashed:
            self._hash(password)  # an unknown name takes as long as a wrong password
            return None
        try:
            with self._hashing_slots:
                self._hasher.verify(hashed, _encoded(password))
        except VerificationError:
            return None
        with self._store.writing() as connection:
            clear_attempts(connection, name, address)
            return _named(connection, name)

    def _new_hash(self, name: str, password: str) -> str:
        if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
            raise UsageError(f"A password has {MIN_PASSWORD} to {MAX_PASSWORD:,} characters.")
        if _normalized(password) == name:
            raise UsageError("The password must differ from the user name.")
        return self._hash(password)

    def _hash(self, password: str) -> str:
        with self._hashing_slots:
            return self._hasher.hash(_encoded(password))


def _normalized(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _encoded(password: str) -> bytes:
    """Keyboards differ in how they compose accents."""
    return unicodedata.normalize("NFKC", password).encode(errors="replace")


def _named(connection: Connection, name: str) -> User:
    if row := connection.execute(_ACCOUNTS.where(users.c.name == _normalized(name))).first():
        return User(*row)
    raise NotFoundError("There is no user %r. See %s for the names.", name, Command("user list"))


def _administrators(connection: Connection) -> list[int]:
    return list(connection.scalars(select(users.c.id).where(users.c.role == "administrator")))


def _keep_an_administrator(connection: Connection, leaving: User) -> None:
    if _administrators(connection) == [leaving.id]:
        raise UsageError(f"{leaving.name} is the only administrator. Make another one first.")
