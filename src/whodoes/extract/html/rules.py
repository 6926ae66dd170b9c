"""Rules for a stubborn site: CSS selectors, in a TOML file, that override detection."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from whodoes.errors import Command, FileError, unknown_name
from whodoes.extract.html.document import Document
from whodoes.extract.html.notices import context_of
from whodoes.extract.html.records import PageRecords, with_source
from whodoes.extract.values.contacts import read_phones, regions_near
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.names import MAX_NAME
from whodoes.extract.values.places import parse_address
from whodoes.extract.values.websites import written_url
from whodoes.extract.values.wording import MAX_DESCRIPTION, MAX_TAGS
from whodoes.files import read_text
from whodoes.model import Record

FIELDS = (
    *("name", "description", "tags", "address", "area_served"),
    *("phone", "fax", "email", "website", "profile_url"),
)
_KEYS = ("url", "record", "next", *FIELDS)


@dataclass(frozen=True, slots=True)
class Rules:
    """Where the records are on the pages whose URL fits a pattern."""

    url: str
    """A pattern in which `*` stands for anything."""
    record: str
    fields: Mapping[str, str]
    """For each field, a selector within the record, with an optional `@attribute` at its end."""
    next: str | None = None

    def fits(self, url: str) -> bool:
        pattern = self.url.replace("[", "[[]").replace("?", "[?]")
        return fnmatchcase(url, pattern) or fnmatchcase(url.partition("://")[2], pattern)

    def records(self, page: Document, regions: Sequence[str]) -> list[Record]:
        context = context_of(page)
        nodes = _as_written(page).css(self.record)
        records = (self._read(page, node, regions, context) for node in nodes)
        return PageRecords(with_source(record, "rules") for record in records if record).records

    def next_url(self, page: Document) -> str | None:
        hrefs = _select(_as_written(page), self.next, "href")
        return page.resolve(hrefs[0]) if hrefs else None

    def _read(
        self, page: Document, node: LexborNode, regions: Sequence[str], context: str | None
    ) -> Record | None:
        def values(field: str, attribute: str = "") -> list[str]:
            return _select(node, self.fields.get(field), attribute)

        def numbers(field: str) -> tuple[str, ...]:
            return read_phones(values(field), regions_near(address, regions))

        def url(field: str) -> str | None:
            href = next(iter(values(field, "href")), None)
            return href and (written_url(href) if href.startswith("www.") else page.resolve(href))

        if not (names := values("name")):
            return None
        address = parse_address(text) if (text := ", ".join(values("address"))) else None
        return Record(
            name=names[0][:MAX_NAME],
            url=page.url,
            descriptions=tuple(text[:MAX_DESCRIPTION] for text in values("description")),
            tags=tuple(values("tags")[:MAX_TAGS]),
            context=context,
            address=address,
            area_served=", ".join(values("area_served")) or None,
            phones=numbers("phone"),
            faxes=numbers("fax"),
            emails=tuple(dict.fromkeys(find_emails(" ".join(values("email", "href"))))),
            website=url("website"),
            profile_url=url("profile_url"),
        )


def rule_for(url: str, rules: Sequence[Rules]) -> Rules | None:
    return next((rule for rule in rules if rule.fits(url)), None)


def _split(rule: str) -> tuple[str, str]:
    selector, at, attribute = rule.rpartition("@")
    return (selector.strip(), attribute.strip()) if at and "]" not in attribute else (rule, "")


def _as_written(page: Document) -> LexborNode:
    """A rule may select hidden text, and counts a row's cells as the source has them."""
    return Document(page.html, page.url, as_written=True).root


def _select(node: LexborNode, rule: str | None, preferred: str) -> list[str]:
    """Return the texts of what a rule selects, or else their `preferred` attribute."""
    if not rule:
        return []
    selector, attribute = _split(rule)
    texts = (
        found.attrs.sget(attribute)
        if attribute
        else (preferred and found.attrs.sget(preferred)) or found.text(separator=" ")
        for found in (node.css(selector) if selector else [node])
    )
    return list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))


def load_rules(path: Path) -> tuple[Rules, ...]:
    """Read a file of `[[site]]` tables, or raise `FileError`."""
    try:
        content = tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise FileError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    sites = content.get("site")
    sites = [sites] if isinstance(sites, dict) else sites
    if not isinstance(sites, list) or not all(isinstance(site, dict) for site in sites):
        raise FileError(
            "%s has no [[site]] table. Get one from %s.", path, Command("extract --explain")
        )
    return tuple(_checked(site, f"{path}, site {at}") for at, site in enumerate(sites, 1))


def _checked(site: dict[str, Any], where: str) -> Rules:
    blank = LexborHTMLParser("")
    for key, value in site.items():
        if key not in _KEYS:
            raise FileError(f"{where}: {unknown_name('key', key, _KEYS)}")
        if not isinstance(value, str) or not value.strip():
            raise FileError(f"{where}: {key} must be a text in quotes.")
        selector = value if key == "record" else _split(value)[0]
        try:
            if key != "url" and selector:
                blank.css(selector)
        except SelectolaxError as error:
            raise FileError(f"{where}: {key} = {value!r} is not a CSS selector.") from error
    if missing := [key for key in ("url", "record", "name") if key not in site]:
        raise FileError(f"{where}: add {' and '.join(missing)}.")
    fields = {key: site[key] for key in FIELDS if key in site}
    return Rules(site["url"].strip(), site["record"], fields, site.get("next"))
