"""How the server is set up."""

import hashlib
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path

from argon2 import Parameters
from argon2.profiles import RFC_9106_LOW_MEMORY
from platformdirs import user_data_path

from whodoes.llm.settings import LlmSettings
from whodoes.location import is_url, shown


@dataclass(frozen=True, slots=True)
class WebSettings:
    db: str | Path = field(repr=False)
    """The catalog's address, which may hold a password."""
    state: Path
    """The folder for the app's own files, such as the accounts. They stay out of the catalog."""
    host: str = "127.0.0.1"
    port: int = 8000
    """0 takes any that is free."""
    names: tuple[str, ...] = ()
    """Other host names under which people reach the server."""
    allow_private: bool = False
    """Whether a crawl started here may reach private addresses."""
    max_upload: int = 20 * 2**20
    """In bytes."""
    session_idle: timedelta = timedelta(hours=12)
    session_age: timedelta = timedelta(days=14)
    hashing: Parameters = field(default_factory=lambda: RFC_9106_LOW_MEMORY)
    llm: LlmSettings | None = None
    """The language model that its jobs ask. No request can set or change it."""


def state_folder(db: str | Path) -> Path:
    """Return the usual folder for a catalog's app: beside a file, or among the user's data."""
    if not is_url(db):
        return Path(f"{db}.web")
    digest = hashlib.sha256(shown(db).encode()).hexdigest()  # a new password must not move it
    return user_data_path("whodoes") / "web" / digest[:16]
