"""Rules for a stubborn site: CSS selectors, in a TOML file, that override detection."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from whodoes.errors import Command, FileError, unknown_name
from whodoes.extract.html.document import Document
from whodoes.extract.html.notices import context_of
from whodoes.extract.html.qualifying import declared_language
from whodoes.extract.html.records import PageRecords, with_source
from whodoes.extract.qualifying.keywords import Words
from whodoes.extract.qualifying.labelled import read_labelled
from whodoes.extract.qualifying.language import page_language
from whodoes.extract.values.contacts import read_phones, regions_near
from whodoes.extract.values.emails import find_emails
from whodoes.extract.values.names import MAX_NAME
from whodoes.extract.values.places import parse_address
from whodoes.extract.values.websites import written_url
from whodoes.extract.values.wording import MAX_DESCRIPTION, MAX_TAGS
from whodoes.files import read_toml
from whodoes.model import QUALIFYING, Record
from whodoes.tables import name_key

FIELDS = (
    *("name", "description", "tags", "address", "area_served"),
    *("phone", "fax", "email", "website", "profile_url"),
    *QUALIFYING,
)
_KEYS = ("url", "record", "next", *FIELDS, "custom")
_BUILT_IN = {name_key(name) for name in (*FIELDS, *Record("").to_json())}
_HOST = re.compile(
    r"(?i)https?://|(?:[\w-]+\.)+(?!(?:s?html?|php|as[hp]x?|jsp|cfm|cgi|do|pdf)\b)[^\W\d_]{2,}"
    r"(?:[:/?#,;]|$)"
)
"""The start of a web address, and not of a file's name."""
MAX_CUSTOM, MAX_CUSTOM_NAME = 50, 60
"""How many fields a site's rules may add, and how long their names may be."""


@dataclass(frozen=True, slots=True)
class Rules:
    """Where the records are on the pages whose URL fits a pattern."""

    url: str
    """A pattern in which `*` stands for anything."""
    record: str | None
    """With none, detection finds the business, and the rules only add `custom` fields."""
    fields: Mapping[str, str]
    """For each field, a selector within the record, with an optional `@attribute` at its end."""
    next: str | None = None
    custom: Mapping[str, str] = field(default_factory=dict)
    """The selectors of the user's own fields, by name."""

    def fits(self, url: str) -> bool:
        pattern = self.url.replace("[", "[[]").replace("?", "[?]")
        return fnmatchcase(url, pattern) or fnmatchcase(url.partition("://")[2], pattern)

    def records(self, page: Document, regions: Sequence[str]) -> list[Record]:
        context = context_of(page)
        nodes = _as_written(page).css(self.record) if self.record else []
        language = page_language(declared_language(page), Words([page.text]))
        records = (self._read(page, node, regions, context, language) for node in nodes)
        return PageRecords(with_source(record, "rules") for record in records if record).records

    def completer(self, page: Document) -> Callable[[Record], Record]:
        """Return what adds the custom fields on a whole page to the business that it is about."""
        custom = self._custom(_as_written(page))

        def complete(record: Record) -> Record:
            is_its = custom and record.kind != "card"
            return with_source(replace(record, custom=custom), "rules") if is_its else record

        return complete

    def _custom(self, node: LexborNode) -> dict[str, str]:
        texts = {name: " | ".join(_select(node, rule, "")) for name, rule in self.custom.items()}
        return {name: text[:MAX_DESCRIPTION] for name, text in texts.items() if text}

    def next_url(self, page: Document) -> str | None:
        hrefs = _select(_as_written(page), self.next, "href")
        return page.resolve(hrefs[0]) if hrefs else None

    def _read(
        self,
        page: Document,
        node: LexborNode,
        regions: Sequence[str],
        context: str | None,
        language: str | None,
    ) -> Record | None:
        def values(field: str, attribute: str = "") -> list[str]:
            return _select(node, self.fields.get(field), attribute)

        def numbers(field: str) -> tuple[str, ...]:
            return read_phones(values(field), regions_near(address, regions))

        def url(field: str) -> str | None:
            href = next(iter(values(field, "href")), None)
            return href and (written_url(href) if href.startswith("www.") else page.resolve(href))

        def website() -> str | None:
            """Only an attribute can be relative to the page."""
            for value in values("website", "href")[:1]:
                is_text = not _split(self.fields["website"])[1] and value in values("website")
                if host := next(filter(_HOST.match, value.split() if is_text else [value]), None):
                    return written_url(host.rstrip(",;"))
                if is_text:
                    return None
            return url("website")

        if not (names := values("name")):
            return None
        address = parse_address(text) if (text := ", ".join(values("address"))) else None
        labelled = (
            (name, text, "")
            for name in QUALIFYING
            for texts in [values(name, "href" if name == "social_profiles" else "")]
            for text in (["\n".join(texts)] if name == "opening_hours" else texts)
        )
        stated = {"language": language, **read_labelled(labelled, regions_near(address, regions))}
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
            website=website(),
            profile_url=url("profile_url"),
            custom=self._custom(node),
            **stated,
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
        content = read_toml(path)
    except ValueError as error:
        raise FileError(f"{path} is not valid TOML: {error}. Mend that line.") from error
    sites = content.get("site")
    sites = [sites] if isinstance(sites, dict) else sites
    if not isinstance(sites, list) or not all(isinstance(site, dict) for site in sites):
        raise FileError(
            "%s has no [[site]] table. Get one from %s.", path, Command("extract --explain")
        )
    return tuple(_checked(site, f"{path}, site {at}") for at, site in enumerate(sites, 1))


def _checked(site: dict[str, Any], where: str) -> Rules:
    blank, custom = LexborHTMLParser(""), _custom_fields(site.pop("custom", {}), where)
    for key in site:
        if key not in _KEYS:
            raise FileError(
                f"{where}: {unknown_name('key', key, _KEYS)} "
                "A field of your own goes under [site.custom]."
            )
    for key, value in (*site.items(), *((f"custom.{x}", rule) for x, rule in custom.items())):
        if not isinstance(value, str) or not value.strip():
            raise FileError(f"{where}: {key} must be a text in quotes.")
        selector = value if key == "record" else _split(value)[0]
        try:
            if key != "url" and selector:
                blank.css(selector)
        except SelectolaxError as error:
            raise FileError(f"{where}: {key} = {value!r} is not a CSS selector.") from error
    only_adds = custom and site.keys() <= {"url", "next"}
    needed = ("url",) if only_adds else ("url", "record", "name")
    if missing := [key for key in needed if key not in site]:
        raise FileError(f"{where}: add {' and '.join(missing)}.")
    fields = {key: site[key] for key in FIELDS if key in site}
    return Rules(site["url"].strip(), site.get("record"), fields, site.get("next"), custom)


def _custom_fields(table: Any, where: str) -> dict[str, Any]:
    if not isinstance(table, dict) or len(table) > MAX_CUSTOM:
        raise FileError(
            f"{where}: custom must be a [site.custom] table of at most {MAX_CUSTOM} selectors."
        )
    for name in table:
        if not re.fullmatch(rf"\w(?:[\w -]{{0,{MAX_CUSTOM_NAME - 2}}}\w)?", name):
            raise FileError(
                f"{where}: {name[:100]!r} cannot name a field. Use up to {MAX_CUSTOM_NAME} "
                "letters, digits, spaces and hyphens."
            )
        if name_key(name) in _BUILT_IN:
            raise FileError(f"{where}: {name!r} is a built-in field. Give yours another name.")
    return table
