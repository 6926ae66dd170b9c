"""Finding the names and URLs of forgotten businesses in text, from their digests alone."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import unquote

from sqlalchemy import Connection, select

from whodoes.catalog.digests import TOKEN, core_name, fold
from whodoes.catalog.forgotten import Forgotten
from whodoes.catalog.schema import records
from whodoes.files import decode

REMOVED = "…"

_URL = re.compile(r"https?://[^\s\"'<>]+")
_WHOLE_URL = re.compile(r"(?:https?|file)://\S+")
_SCRIPT_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
_OWN_VALUES = frozenset({"name", "address", "phones", "faxes", "emails", "kind", "found_by"})
"""The fields of a record that are its own, whoever else had the same words."""


class Traces:
    """Searches the texts of one site, or with no `site_id` those of the whole catalog.

    On a site that listed the business, its name counts in any case and in URLs. Elsewhere it must
    be capitalised, unless there is no site. It never counts within another business's name.
    """

    def __init__(
        self, forgotten: Forgotten, site_id: int | None = None, also_on: Iterable[int] = ()
    ) -> None:
        """`also_on` are further sites whose forgotten names count in any form."""
        self._sites = [site_id, *also_on]
        self._forgotten = forgotten
        self._site_id = site_id
        self._others: set[str] = set()
        self._starts = forgotten.starts_name

    @classmethod
    def on_site(cls, connection: Connection, forgotten: Forgotten, site_id: int) -> "Traces":
        traces = cls(forgotten, site_id)
        staying = select(records.c.name).where(records.c.site_id == site_id, ~records.c.doubtful)
        traces.spare(connection.scalars(staying))
        return traces

    def spare(self, names: Iterable[str]) -> None:
        """Note the names of businesses that stay."""
        for name in names:
            if any(self._starts(fold(token)) for token in TOKEN.findall(name)):
                self._others.add("".join(core_name(name)))

    def in_url(self, url: str, *, with_host: bool = False) -> bool:
        """The host usually does not count: a directory may be named like one of its members."""
        path = unquote(url if with_host else url.split("/", 3)[-1]).lower()
        return self._forgotten.has_url(url) or any(self._names(path))

    def in_text(self, text: str) -> bool:
        return any(self._names(text)) or any(map(self._forgotten.has_url, _URL.findall(text)))

    def in_body(self, body: bytes, content_type: str | None) -> bool:
        """Search a document's source, with its attributes and scripts."""
        source = _SCRIPT_ESCAPE.sub(
            lambda escape: chr(int(escape[1], 16)) if escape[1] else " ", decode(body, content_type)
        )
        return self.in_text(unquote(html.unescape(source)))

    def redacted(self, value: Any) -> Any:
        """Return a JSON value without the names, and without the URLs, which become None."""
        if isinstance(value, dict):
            pairs = (
                (key, old, old if key in _OWN_VALUES else self.redacted(old))
                for key, old in value.items()
            )
            return {key: new for key, old, new in pairs if new is not None or old is None}
        if isinstance(value, list | tuple):
            items = ((old, self.redacted(old)) for old in value)
            return [new for old, new in items if new is not None or old is None]
        if not isinstance(value, str):
            return value
        if _WHOLE_URL.fullmatch(value):
            return None if self.in_url(value) else value
        text = _URL.sub(lambda url: REMOVED if self.in_url(url[0].rstrip(".,:")) else url[0], value)
        for start, end in reversed(list(self._names(text))):
            text = text[:start] + REMOVED + text[end:]
        return text

    def _names(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield where each forgotten name starts and ends."""
        if not any(self._starts(fold(token)) for token in set(TOKEN.findall(text))):
            return
        found = [token for token in TOKEN.finditer(text) if fold(token[0])]
        words = [fold(token[0]) for token in found]
        joined, offset, free = "".join(words), 0, 0
        for first, word in enumerate(words):
            name, last, end = word, first, None
            while first >= free and self._starts(name):
                capitalised = not (found[first][0].islower() or found[last][0].islower())
                if self._counts(name, capitalised) and not self._is_another(name, joined, offset):
                    end = last
                if (last := last + 1) == len(words):
                    break
                name += words[last]
            if end is not None:
                free = end + 1
                yield found[first].start(), found[end].end()
            offset += len(word)

    def _counts(self, name: str, capitalised: bool) -> bool:
        if any(f"name {name} on {site_id}" in self._forgotten for site_id in self._sites):
            return True
        return (capitalised or self._site_id is None) and f"name {name}" in self._forgotten

    def _is_another(self, name: str, joined: str, offset: int) -> bool:
        return any(
            0 <= (inside := other.find(name)) <= offset
            and joined.startswith(other, offset - inside)
            for other in self._others
        )
