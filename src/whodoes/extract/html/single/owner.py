"""Whose site this is: the name that the title, copyright line, logo and domain agree on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from whodoes.extract.html.document import Document
from whodoes.extract.lexicon import PAGE, squeezed, words
from whodoes.extract.values.cues import EMAIL, LOCATED, cues_of
from whodoes.extract.values.names import TITLE_DIVIDER, core, may_be_name, tidy
from whodoes.extract.values.places import is_capitalised
from whodoes.model import Record

_VOTES = {
    "structured data": 3.0,
    "site name": 2.5,
    "copyright": 2.5,
    "title": 1.5,
    "logo": 1.5,
    "over the address": 1.5,
    "headline": 0.7,
    "text": 0.7,
}
_GREETING = re.compile(
    r"^(?:welcome to|contact(?: us| for)?|about(?: us)?|willkommen bei)\s+"
    r"|\s+(?:home ?page|home|contact(?: us)?|website)$|[®™]",
    re.IGNORECASE,
)
_COPYRIGHT = re.compile(
    r"(?:©|\(c\)|copyright)(?:[\s©,.:–-]|\(c\)|copyright|by\b|\d{4}|\d\d\b)*", re.I
)
_AFTER_NAME = re.compile(
    r"(?i:[\s.,]*(?:all rights|alle rechte|tous droits|todos |tutti i"
    r"|(?:web ?)?(?:site|design|powered)\b .{0,12}by))"
    r"|\s[-–—]\s|\s*[|•·©(]|,? (?:19|20)\d\d|, (?!(?i:inc|llc|ltd|llp)\b)|(?<=\w{4})\. |\s\d{2}"
)
_CAPITALISED = re.compile(r"\b[A-Z][\w'’-]*(?:,? (?:(?:&|and|of) )?[A-Z][\w'’-]*){0,5}")


def title_parts(page: Document) -> list[str]:
    parts = (_GREETING.sub("", part).strip() for part in TITLE_DIVIDER.split(page.title[:300]))
    return [part for part in parts if part]


def owner_of(page: Document, declared: Sequence[Record]) -> tuple[str, str] | None:
    """Return the likeliest name, and the sources that agree on it."""
    domains = _domains(page)
    spellings: dict[str, list[str]] = defaultdict(list)
    sources: dict[str, set[str]] = defaultdict(set)
    for source, text in _mentions(page, declared, domains):
        name = tidy(_GREETING.sub("", text[:200]).strip(" .,"))
        if may_be_name(name) and len(name) < 70 and not cues_of(name) & LOCATED and core(name):
            key = core(re.sub(r"\.\w{2,3}(?:\.\w\w)?$", "", name) if " " not in name else name)
            spellings[key].append(name)
            sources[key].add(source)
    keys = list(sources)[:100]

    def score(key: str) -> float:
        name = spellings[key][0]
        cues = frozenset().union(*map(cues_of, spellings[key]))
        inside = set().union(*(sources[other] for other in keys if key in other)) - sources[key]
        return (
            sum(_VOTES[source] for source in sources[key])
            + 0.5 * sum(_VOTES[source] for source in inside)
            + 3.5 * max((_likeness(name, key, domain) for domain in domains), default=0)
            + ("legal" in cues)
            + ("trade" in cues)
            - 2 * ("prose" in cues or "place" in cues or not is_capitalised(name))
            - 3 * bool(PAGE.exactly(name))
        )

    if (best := max(keys, key=score, default=None)) is None:
        return None
    # "Acme" has the domain's vote, but "Acme Roofing" is the name if as many sources say so.
    fuller = [k for k in keys if k.startswith(best) and len(sources[k] - {"text"}) > 1]
    best = max([best, *fuller], key=lambda key: len(sources[key]))
    name = max(
        spellings[best], key=lambda name: (" " in name, not name.isupper(), name[0].isupper())
    )
    return name, ", ".join(source for source in _VOTES if source in sources[best])


def _domains(page: Document) -> set[str]:
    emails = EMAIL.findall(page.text[:50_000]) if "@" in page.text else []
    hosts = [page.site, *(email.partition("@")[2] for email in emails[:3])]
    return {label for host in hosts if len(label := squeezed(host.partition(".")[0])) > 2}


def _likeness(name: str, key: str, domain: str) -> float:
    if "".join(word[0] for word in words(name)).startswith(domain):
        return 0.8
    ratio = SequenceMatcher(None, key, domain).ratio()
    return ratio if ratio > 0.55 else 0.5 * key.startswith(domain)


def _mentions(
    page: Document, declared: Sequence[Record], domains: set[str]
) -> Iterator[tuple[str, str]]:
    if len(declared) < 3:
        yield from (("structured data", record.name) for record in declared)
    site_name = page.first_meta("og:site_name", "application-name")
    yield "site name", TITLE_DIVIDER.split(site_name)[0]
    yield from (("title", part) for part in title_parts(page))
    if page.headline:
        yield "headline", page.headline.text
    for line in page.lines[:3_000]:
        if line.pictured or line.index < 10:
            names = " ".join(
                f"{b.classes} {b.get('id')} {b.get('src')}" for b in line.box.lineage(3)
            )
            leads_home = line.link and line.link.get("href") in ("/", page.address)
            if line.index < 30 and (leads_home or re.search("logo|brand", names, re.IGNORECASE)):
                yield "logo", TITLE_DIVIDER.split(line.text)[0]
        if line.pictured:
            continue
        if found := _COPYRIGHT.search(line.text):
            after = _AFTER_NAME.split(line.text[found.end() :][:200])[0]
            yield "copyright", after or TITLE_DIVIDER.split(line.text[: found.start()])[-1]
        elif "street" in cues_of(line.text):
            yield "over the address", page.lines[line.index - 1].text
            yield "over the address", TITLE_DIVIDER.split(line.text)[0]
    starts = tuple(domain[:4] for domain in domains)
    for phrase in dict.fromkeys(_CAPITALISED.findall(f"{page.title} . {_sentences(page)}")):
        phrase = _GREETING.sub("", phrase)
        if squeezed(phrase).startswith(starts) or (" " in phrase and "legal" in cues_of(phrase)):
            yield "text", phrase


def _sentences(page: Document) -> str:
    return " . ".join(line.text for line in page.lines[:1_000])[:20_000]
