"""What a company says on its own site: who it is, and each service that it offers."""

import re
from collections.abc import Iterator, Sequence

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS
from whodoes.extract.lexicon import OWN_PAGES, PAGE, squeezed
from whodoes.extract.values.cues import LOCATED
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.names import core
from whodoes.extract.values.wording import MAX_DESCRIPTION, is_own_words

MAX_SERVICES = 40
_DISCLAIMER = re.compile(
    r"ensure the accuracy(?: \w+){0,5} (?:information|contents?|website)\b|keine haftung"
    r"|(?:no|not (?!only|just)\w+(?: any| held)?) (?:liab|responsib)\w+ for"
    r"|aucune responsabilité|no se hace responsable"
)
_NOT_OFFERS = frozenset({"contact", "other", "related", "team", "showcase", "legal", "third party"})


def introduction(page: Document, entries: Sequence[FieldLine], name: str) -> str | None:
    """Return the first paragraph in which a company speaks of itself, or the page's summary."""
    if "contact" not in page.topics:
        for entry in (entry for entry in entries if entry.line.zone == "main"):
            is_about_itself = "we" in entry.cues or core(name) in squeezed(entry.text[:200])
            if is_about_itself and len(entry.text) > 50 and _is_sentence(entry):
                return entry.text[:MAX_DESCRIPTION]
    footer = (e.text for e in entries if e.line.zone == "footer" and _is_offer(e))
    summary = page.first_meta("description", "og:description") or next(footer, "")
    return summary[:MAX_DESCRIPTION] or None


def _is_offer(entry: FieldLine) -> bool:
    return "offer" in entry.cues and _is_sentence(entry)


def services(page: Document, entries: Sequence[FieldLine], name: str) -> tuple[str, ...]:
    """Return one text for each headed section, and for each item of a list of services."""
    if "contact" in page.topics and "services" not in page.topics and page.path:
        return ()
    texts: list[str] = []
    for heading, body in _sections(entries):
        topics = PAGE(heading.text) if heading else frozenset()
        if topics & _NOT_OFFERS and "services" not in topics:
            continue
        is_titled = heading is not None and is_own_words(heading) and not topics & OWN_PAGES
        is_titled = is_titled and heading is not None and core(name) not in squeezed(heading.text)
        items = [e for e in body if _is_item(e)] if "services" in topics | page.topics else []
        if not is_titled and len(items) > 1:
            texts += [item.text for item in items]
            continue
        said = " ".join(e.text for e in body if _is_sentence(e) or e in items)
        if said:
            texts.append(f"{heading.text.rstrip('.:')}: {said}" if heading and is_titled else said)
        elif heading and is_titled and "services" in page.topics:
            texts.append(heading.text)
    return tuple(dict.fromkeys(text[:MAX_DESCRIPTION] for text in texts))[:MAX_SERVICES]


def _sections(entries: Sequence[FieldLine]) -> Iterator[tuple[FieldLine | None, list[FieldLine]]]:
    heading = None
    body: list[FieldLine] = []
    for entry in entries:
        if entry.line.block.tag in HEADINGS or entry.line.block.tag == "dt":
            yield heading, body
            heading, body = entry, []
        else:
            body.append(entry)
    yield heading, body


def _is_sentence(entry: FieldLine) -> bool:
    is_notice = "©" in entry.text or "cookies" in entry.text or entry.text[0] in '"“'
    is_notice = is_notice or _DISCLAIMER.search(entry.text[:600].lower()) is not None
    is_sentence = "prose" in entry.cues or (entry.text.endswith(".") and " " in entry.text)
    is_contact = len(entry.text) < 80 and not entry.cues.isdisjoint(LOCATED)
    return is_sentence and not (is_notice or is_contact) and is_own_words(entry)


def _is_item(entry: FieldLine) -> bool:
    return entry.line.block.tag == "li" and is_own_words(entry)
