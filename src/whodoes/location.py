"""A catalog's location: a path, or a database URL whose password must never be shown."""

import re
from pathlib import Path
from urllib.parse import unquote

_PARAMETER = re.compile(r"(?<=[?&])(password|sslpassword)=([^&]*)&?")
# Up to the last "@": people paste passwords without escaping them.
_IN_FRONT = re.compile(r"(?<=://)([^:/]*):(.*)@", re.DOTALL)
# An "@" in one of these ends no password, and what follows it is no host.
_FREE_TEXT = re.compile(r"[?&](?:user|dbname|application_name|options|passfile|ssl[a-z]+)=")
# `Path` folds a URL's two slashes into one. libpq also has a form "host=… password=…".
_NO_PATH = re.compile(r"://|^postgres(?:ql)?:|(?:^|\s)(?:dbname|password)\s*=")


def is_url(db: str | Path) -> bool:
    return bool(_NO_PATH.search(str(db)))


def split_secrets(url: str) -> tuple[str, dict[str, str]]:
    """Return a database URL without its passwords, and those under libpq's names for them."""
    secrets = {name: unquote(value) for name, value in _PARAMETER.findall(url)}
    url = _PARAMETER.sub("", url).rstrip("?&")
    if found := _IN_FRONT.search(url, 0, _FREE_TEXT.split(url)[0].rfind("@") + 1):
        secrets.setdefault("password", unquote(found[2]))
        url = f"{url[: found.start()]}{found[1].replace('@', '%40')}@{url[found.end() :]}"
    return url, secrets


def shown(db: str | Path) -> str:
    """Return a catalog's address as it may be printed or stored."""
    return split_secrets(str(db))[0] if is_url(db) else str(db)


def short_name(db: str | Path) -> str:
    """Return the name of a catalog's file or database, for a title."""
    return Path(shown(db).partition("?")[0] if is_url(db) else db).name
