"""Choosing the name of a site's owner among those that its pages mention."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel

from whodoes.extract.lexicon import PAGE, squeezed, words
from whodoes.extract.models import Features, Models
from whodoes.extract.site.evidence import DOMAIN, NameMention, PageEvidence
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import core, is_a_kind
from whodoes.extract.values.places import is_capitalised
from whodoes.providers.names import name_words, plain_words, share_most_words

SOURCES = (
    *("structured data", "site name", "copyright", "title", "logo", "over the address"),
    *("author", "headline", "text"),
)
_MAX_CANDIDATES = 40
_ENDING = re.compile(r"\.\w{2,3}(?:\.\w\w)?$")


class Owner(NamedTuple):
    name: str = ""
    sources: str = ""
    """The parts of the pages that agree on it."""
    is_plain: bool = False
    """Whether the domain, a logo or the like confirms it."""


def choose_owner(pages: Sequence[Sequence[NameMention]], models: Models) -> Owner:
    if not (candidates := owner_candidates(pages, models)):
        return Owner()
    name, has = max(candidates.items(), key=lambda item: models.owner.score(item[1]))
    is_plain = any(has[each] for each in ("like the domain", "site name", "copyright", "logo"))
    return Owner(name, ", ".join(source for source in SOURCES if has[source]), is_plain)


def is_another(owner: Owner, name: str) -> bool:
    """Whether a page plainly belongs to a business other than the one of this name."""
    return owner.is_plain and not share_most_words(name_words(owner.name), name_words(name))


def mentions(page: PageEvidence, name: str) -> bool:
    """Whether a page itself names a business."""
    names = (each.text for each in page.names if each.source != DOMAIN)
    return any(
        each == name or share_most_words(name_words(each), name_words(name)) for each in names
    )


def owner_candidates(pages: Sequence[Sequence[NameMention]], models: Models) -> dict[str, Features]:
    """Return each name in its best spelling, with its features."""
    hosts = Counter(m.text for mentions in pages for m in mentions if m.source == DOMAIN)
    # A directory's pages show the mail of many businesses, and a company's that of one or two.
    domains = {
        x: max(count / len(pages), min(4 / len(hosts), 1) ** 2) for x, count in hosts.items()
    }
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    shown: dict[str, Counter[str]] = defaultdict(Counter)  # on how many pages, by source
    for mentions in pages:
        named = [m for m in mentions if m.source != DOMAIN]
        for mention in named:
            spellings[_key(mention.text)][mention.text] += 1
        for key, source in {(_key(m.text), m.source) for m in named}:
            shown[key][source] += 1
    keys = sorted(shown, key=lambda key: (-shown[key].total(), key))[:_MAX_CANDIDATES]
    found: dict[str, Features] = {}
    first = {(_key(m.text), m.source) for mentions in pages[:1] for m in mentions}
    on_the_first = {key for key, _ in first}
    several = min((len(pages) - 1) / 4, 1)
    for key in keys:
        name = _best_spelling(spellings[key])
        likeness = max((_likeness(name, key, x) * share for x, share in domains.items()), default=0)
        cues = frozenset().union(*map(cues_of, spellings[key]))
        own = shown[key].keys()
        longer = [other for other in keys if key in other and other != key]
        shorter = [other for other in keys if other in key and other != key and len(other) > 3]
        is_rare = 4 * max(shown[key].values()) <= len(pages) and key not in on_the_first
        sources = {
            source: (key, source) in first or min(3 * shown[key][source] / len(pages), 1)
            for source in SOURCES
        }
        found[name] = {
            **sources,
            "sources": min(sum(sources.values()), 5) / 2,
            "on most pages": max(shown[key].values()) / len(pages),
            "in the titles of many pages": several * shown[key]["title"] / len(pages),
            "on few of many pages": 2 * several * is_rare,
            "only in the text": own == {"text"} and not likeness,
            "the domain itself": domains.get(key, 0),
            "in most titles": shown[key]["title"] / len(pages),
            "holds shorter names": len({s for other in shorter for s in shown[other]} - own) / 2,
            "start of a repeated name": any(
                shown[x].total() - (shown[x]["text"] == shown[x]["title"] == 1) > 1 for x in longer
            ),
            "like the domain": likeness * 2,
            "like a name": models.name.probability(name) * 2,
            "legal form": "legal" in cues,
            "trade word": "trade" in cues,
            "a kind or a place": is_a_kind(name) or is_a_place(name) or "place" in cues,
            "a phrase": "prose" in cues or not is_capitalised(name),
            "a page's subject": bool(PAGE.exactly(name)),
            "a host": bool(" " not in name and _ENDING.search(name)),
            "long": max(name.count(" ") - 3, 0) / 3,
        }
    return found


def _key(name: str) -> str:
    return core(name if " " in name else _ENDING.sub("", name))


def _best_spelling(counts: Counter[str]) -> str:
    """Prefer words to a host, and mixed case to one case; then take the commonest."""

    def quality(name: str) -> tuple[object, ...]:
        is_mixed = not (name.isupper() or name.islower())
        return " " in name.removeprefix("The "), is_mixed, is_capitalised(name), counts[name], name

    return max(counts, key=quality)


def _likeness(name: str, key: str, domain: str) -> float:
    if len(domain) < 6 and "".join(word[0] for word in words(name)).startswith(domain):
        return 0.8
    letters = "".join(plain_words(key))
    ratio = max(Indel.normalized_similarity(x, domain) for x in (letters, squeezed(name)))
    return ratio if ratio > 0.55 else 0.5 * letters.startswith(domain)
