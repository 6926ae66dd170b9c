"""Which language model to ask, and how much. The address and the key are kept out of messages."""

import math
import os
import re
from base64 import b64encode
from dataclasses import KW_ONLY, dataclass, field

from yarl import URL

from whodoes.errors import Setting, UsageError

KEY_VARIABLE = "WHODOES_LLM_KEY"
MAX_PARALLEL = 64

_ENDPOINT = "/chat/completions"
_SHORT_SECRET = 6
"""A shorter one, such as the dummy key "x", is removed only where it is a whole word."""


@dataclass(frozen=True, slots=True)
class LlmSettings:
    """A model on an OpenAI-compatible server."""

    url: str = field(repr=False)
    """The base URL, such as "http://localhost:11434/v1". It may hold a user name and password."""
    model: str
    _: KW_ONLY
    key: str | None = field(default=None, repr=False)
    """The API key. By default, that in the variable WHODOES_LLM_KEY."""
    limit: int | None = None
    """The most questions that one job asks."""
    unsure: bool = False
    """Whether to ask only where the matcher is unsure."""
    parallel: int = 1
    """How many requests may be open at once."""
    timeout: float = 120
    """The seconds that one request may take."""

    def __post_init__(self) -> None:
        _parse(self.url)
        if not (self.model.strip() and self.model.isprintable()):
            raise UsageError("Name the server's model with %s.", Setting("llm_model"))
        if not ((key := self._key()).isascii() and key.isprintable()):
            raise UsageError(f"The key has a character that no header can. Check {KEY_VARIABLE}.")
        if self.limit is not None and self.limit < 0:
            raise UsageError("%s cannot be negative.", Setting("llm_limit"))
        if not 1 <= self.parallel <= MAX_PARALLEL:
            raise UsageError("Give %s from 1 to %d.", Setting("llm_parallel"), MAX_PARALLEL)
        if not 0 < self.timeout < math.inf:
            raise UsageError("Give %s a number of seconds above 0.", Setting("llm_timeout"))

    @property
    def endpoint(self) -> URL:
        """Where requests go. A query, such as Azure's `api-version`, is kept."""
        url = _parse(self.url).with_user(None)
        path = url.raw_path.rstrip("/").removesuffix(_ENDPOINT) + _ENDPOINT
        return url.with_path(path, encoded=True, keep_query=True)

    @property
    def server(self) -> str:
        """The scheme, host and port, which may be shown. A gateway's path may be a secret."""
        return str(_parse(self.url).origin())

    @property
    def authorization(self) -> str | None:
        """The header's value. A login in the URL goes before the key."""
        url = _parse(self.url)
        if url.user or url.password:
            login = f"{url.user or ''}:{url.password or ''}"
            return f"Basic {b64encode(login.encode()).decode()}"
        return f"Bearer {key}" if (key := self._key()) else None

    def without_secrets(self, text: str) -> str:
        """Remove the key and the password from a text of the server's, which may quote them."""
        url = _parse(self.url)
        login = (url.password, url.raw_password) if url.password else (url.user, url.raw_user)
        sent = (self.authorization or "").partition(" ")[2]
        secrets = filter(None, {self._key(), sent, *login, *url.query.values()})
        for secret in sorted(secrets, key=len, reverse=True):
            edge = r"\b" if len(secret) < _SHORT_SECRET and secret.isalnum() else ""
            text = re.sub(edge + re.escape(secret) + edge, "…", text)
        return text

    def _key(self) -> str:
        return (self.key or os.environ.get(KEY_VARIABLE, "")).strip()


def _parse(text: str) -> URL:
    try:
        url = URL(text.strip())
    except ValueError:
        url = URL()
    # An "@" after the host means that a password with "/", "?" or "#" was taken for the host.
    if url.scheme in ("http", "https") and url.host and "@" not in str(url.relative()):
        return url
    raise UsageError(
        "%s takes a base URL, such as http://localhost:11434/v1. Percent-encode a password in it.",
        Setting("llm"),
    )
