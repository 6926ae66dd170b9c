"""The qualifying fields on a web page, and whose each is: the owner's, a card's or a profile's."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import HEADINGS, Box, Line
from whodoes.extract.html.listing.cards import MAX_CARD_LINES, Card
from whodoes.extract.lexicon import OWN_PAGES, PAGE, TEXT, Lexicon, Topics
from whodoes.extract.qualifying import certifications, founding, hours, numbers, ratings
from whodoes.extract.qualifying.keywords import Keywords, Words
from whodoes.extract.qualifying.labelled import as_fields
from whodoes.extract.qualifying.language import page_language
from whodoes.extract.qualifying.social import Profile, profile_at, resembles
from whodoes.extract.values.names import core, core_words, spells

MAX_LINE = 1_500
"""How much of a line is read."""

_FRAME = ("header", "footer")
_LOOK_BACK, _SHORT = 8, 120
_WHOSE = Lexicon(
    {
        # Those whose numbers stand in a firm's imprint, footer or privacy notice.
        "supplier": """webmaster web_design website_design web_agency site_by website_by
        designed_by design_by developed_by built_by powered_by created_by made_by hosted_by
        hosting webdesign* webagentur* werbeagentur* realisierung realisation umsetzung gestaltung
        programmierung hoster hébergeur hébergement hébergé conception réalisation réalisé_par
        agence_web création_du_site créateur médiateur diseño_web desarrollado_por
        desenvolvido_por realizzato_da credits ontwerp realisatie wykonanie разработка ovh ionos
        o2switch strato hostinger gandi infomaniak wix google paypal stripe klarna underwritten
        insurer lender finance_provided provided_by appointed_representative subsidiary_of
        parent_company""",
        "operator": """trading_name trading_as trading_style operated_by owned_by éditeur édité
        propriétaire betreiber anbieter diensteanbieter titular we our us wir nous""",
    }
)
_COPYRIGHT = re.compile(r"(?i)©|\bcopyright\b|all rights reserved")
_OF_QUALITY = re.compile(r"(?i)[cz]ertif|accredit|quali[td]|calidad|kwaliteit|licen[cs]|safety")
_HELD = re.compile(r"(?i)ified|dited|registered|approved|member|ziert|ifié|betrieb|\blic|#")
_BARE_RATING = re.compile(r"\d[.,]\d ?(?:/ ?(?:5|10)\b|\(\d)")


@cache
def _keywords() -> Keywords:
    modules = {"number": numbers, "claim": certifications, "hours": hours, "year": founding}
    return Keywords({kind: x.KEYWORDS for kind, x in {**modules, "rating": ratings}.items()})


class _Hit(NamedTuple):
    line: Line
    keywords: Mapping[str, Sequence[str]]
    """By kind."""


class Qualifiers:
    """Reads a page's qualifying fields. Each method returns arguments for `Record`."""

    def __init__(self, page: Document, regions: Sequence[str]) -> None:
        self._page, self._regions = page, regions
        self._texts = [line.text for line in page.lines]
        words = Words(self._texts)
        found = _keywords().find(words)
        self._order = sorted(at for at in found if at < len(page.lines))
        self._hits = [_Hit(page.lines[at], found[at]) for at in self._order]
        self._language = page_language(declared_language(page), words)

    def of_owner(
        self, name: str, names_it: Callable[[str], bool], listed: Mapping[int, float]
    ) -> dict[str, Any]:
        """`listed` gives, for the lines of cards, the probability that they are another's."""
        page = self._page
        is_own = not page.path or bool(page.topics & (OWN_PAGES | {"imprint"}))
        is_about_others = not is_own and bool(page.topics & {"other", "team", "legal", "projects"})
        tells_its_story = not page.path or "about" in page.topics
        hits = [x for x in self._hits if listed.get(x.line.index, 0) < 0.5 or names_it(x.line.text)]
        framed = [hit for hit in hits if hit.line.zone in _FRAME]
        shows_badges = is_own or bool(_OF_QUALITY.search(f"{page.path} {page.title[:40]}"))
        claims = self._claims(
            framed if is_about_others else hits,
            names_it,
            lambda line: line.zone in _FRAME or (shows_badges and line.zone != "menu"),
            page.title,
        )
        found: dict[str, Sequence[Any]] = {
            "register_numbers": [
                number
                for line, before, number in self._numbers(hits)
                if self._is_the_owners(line, before, name, names_it, is_own or line.zone in _FRAME)
            ],
            "certifications": claims,
            "social_profiles": self._owners_profiles(name, listed, is_own),
            "opening_hours": self._hours(framed if is_about_others else hits, len(self._texts)),
            "founded": self._founded(hits if tells_its_story else framed, names_it),
            "language": [self._language] if self._language else [],
        }
        return as_fields(found)

    def of_cards(
        self, cards: Sequence[Card], links: Sequence[Sequence[Box]]
    ) -> list[dict[str, Any]]:
        """Read each card with its links. What many share is the directory's."""
        found = [
            self._of_listed(x.name.text, x.span[:MAX_CARD_LINES], own)
            for x, own in zip(cards, links, strict=True)
        ]
        for field in ("register_numbers", "social_profiles"):
            named = {
                (x, card.name.text[:5])
                for card, has in zip(cards, found, strict=True)
                for x in has.get(field, ())
            }
            holders = Counter(value for value, _ in named)
            for has in found if named else ():
                has[field] = [value for value in has.get(field, ()) if holders[value] < 3]
        return list(map(as_fields, found))

    def of_profile(self, name: str, lines: Sequence[Line], links: Sequence[Box]) -> dict[str, Any]:
        """Read the lines under a profile's heading, up to a footer that is not marked as one."""
        span = []
        for line in lines:
            if _opens_a_footer(line):
                break
            span.append(line.index)
        inside = [link for link in links if span and link.start <= span[-1] + 1]
        return as_fields(self._of_listed(name, span, inside))

    def _of_listed(self, name: str, span: Sequence[int], links: Sequence[Box]) -> dict[str, Any]:
        found: dict[str, Any] = {"language": [self._language] if self._language else []}
        if shown := self._profiles and [link for link in links if link in self._profiles]:
            found["social_profiles"] = [
                self._profiles[x].url for x in shown if self._is_its(x, name)
            ]
        if not span:
            return found
        first, last = bisect_left(self._order, span[0]), bisect_left(self._order, span[-1] + 1)
        hits = [hit for hit in self._hits[first:last] if hit.line.index in span]
        if rating := self._rating(hits, span):
            found["rating"] = [rating.value]
            found["review_count"] = [rating.reviews] if rating.reviews else []
        if not hits:
            return found

        def names_it(text: str) -> bool:
            return bool(name) and spells(text, core(name)[:12] or name)

        def is_the_sites(line: Line) -> bool:
            text = line.text
            return self._page.is_mentioned_in(text) and not names_it(text)

        end = span[-1] + 1
        found["register_numbers"] = [
            number
            for line, before, number in self._numbers(hits, end)
            if number not in self._frames_numbers
            and not any(
                map(is_the_sites, self._page.lines[max(line.index - 1, span[0]) : line.index + 1])
            )
            and "supplier" not in _whose(before, name)
        ]
        found["certifications"] = self._claims(hits, names_it, lambda line: True, name)
        found["opening_hours"] = self._hours(hits, end)
        # In a directory, a bare "Since 2019" tells how long it has been listed.
        dated = [x for x in hits if not re.fullmatch(r"(?i)s\w+ \d+", x.line.text)]
        found["founded"] = self._founded(dated, names_it)
        return found

    def _numbers(
        self, hits: Iterable[_Hit], end: int | None = None
    ) -> Iterator[tuple[Line, str, str]]:
        """Yield each number with its line and the text before it. It may stand under its label."""
        for line, keywords in hits:
            if "number" not in keywords:
                continue
            at, own = line.index, line.text[:MAX_LINE]
            following = self._texts[at + 1 : min(at + 2, end or at + 2)]
            text = " ".join([own, *(x[:40] for x in following)])
            for found in numbers.find_numbers(text, self._regions, keywords["number"]):
                if found.start < len(own):
                    yield line, own[: found.start], self._with_court(found.text, at)

    def _with_court(self, number: str, at: int) -> str:
        return numbers.with_court(number, " ".join(self._texts[max(at - 3, 0) : at + 4]))

    @cached_property
    def _frames_numbers(self) -> set[str]:
        framed = (hit for hit in self._hits if hit.line.zone not in ("main", "aside"))
        return {number for _, _, number in self._numbers(framed)}

    def _is_the_owners(
        self, line: Line, before: str, name: str, names_it: Callable[[str], bool], is_expected: bool
    ) -> bool:
        """Go by who is named last before a number. `is_expected` is for a footer or an imprint."""
        reach = 1 if line.zone in _FRAME else _LOOK_BACK
        above = self._page.lines[max(line.index - reach, 0) : line.index][::-1]
        names_another = False
        for each, text in [(line, before), *((x, x.text[-300:]) for x in above)]:
            for part in re.split(r" [|•·–-] |(?<=[a-z]{3})\. ", text)[::-1]:
                whose = _whose(part, name)
                if "supplier" in whose and not (each is not line and len(part) > 2 * _SHORT):
                    return False
                if names_it(part) or _COPYRIGHT.search(part):
                    return is_expected or not names_another or "operator" in whose
                names_another = names_another or ("legal" in TEXT(part) and "operator" not in whose)
            if each.block.tag in HEADINGS and not names_another:
                break
        is_legal = "legal" in self._page.topics
        return is_expected or (not names_another and (is_legal or "operator" in _WHOSE(before)))

    def _claims(
        self,
        hits: Iterable[_Hit],
        names_it: Callable[[str], bool],
        shows_badges: Callable[[Line], bool],
        title: str,
    ) -> list[str]:
        """Where certification is sold, or others are shown, a name alone claims nothing."""
        spoken, badges, is_selling = [], [], False
        for line, keywords in hits:
            if "claim" in keywords:
                reading = certifications.read_claims(
                    line.text[:MAX_LINE], keywords["claim"], names_it
                )
                is_selling = is_selling or reading.is_selling
                for name, is_spoken in reading.claims:
                    if is_spoken:
                        spoken.append(name)
                    elif shows_badges(line) and self._is_a_badge(line):
                        badges.append(name)
        if badges and (is_selling or "selling" in certifications.CUES(title)):
            badges = [name for name in badges if name.startswith("Licence ")]
        return spoken + badges

    def _is_a_badge(self, line: Line) -> bool:
        """Not a link to a page on the subject, nor under a heading such as "Our suppliers"."""
        target = self._page.target(line.link) or ""
        is_inside = target.startswith(f"{self._page.origin}/") and not line.pictured
        if is_inside and not (target.endswith(".pdf") or _HELD.search(line.text)):
            return False
        above = self._page.lines[max(line.index - 2 * _LOOK_BACK, 0) : line.index][::-1]
        heading = next(
            (x.text for x in above if x.block.tag in HEADINGS and x.zone == line.zone), ""
        )
        cues = certifications.CUES(heading[:_SHORT])
        if "claim" in cues:
            return not cues & {"selling", "not_held"}
        topics = PAGE(heading[:_SHORT]) & {"services", "team", "projects"}
        is_of_others = re.search(r"(?i)supplier|client|brand|kunden|lieferant", heading)
        return not (topics or is_of_others or "selling" in cues)

    def _hours(self, hits: Iterable[_Hit], end: int) -> list[str]:
        """Return the fullest hours that are labelled so, or that cover most of the week."""
        found, free = [], 0
        for line, keywords in hits:
            if "hours" not in keywords or (at := line.index) < free:
                continue
            if read := hours.read_hours(self._texts[at : min(at + 30, end)]):
                free = at + read.lines
                is_labelled = any(map(hours.is_label, self._texts[max(at - 3, 0) : at + 1]))
                if read.days > (1 if is_labelled else 3):
                    found.append((is_labelled, read.days, -at, read.text))
        return [max(found)[-1]] if found else []

    def _founded(self, hits: Iterable[_Hit], names_it: Callable[[str], bool]) -> list[int]:
        """A page with many years tells the story of others too."""
        found: list[founding.Founding] = []
        for line, keywords in hits:
            if "year" in keywords:
                is_label = len(line.text) < 20 and not line.text[-1].isdigit()
                text = " ".join(self._texts[line.index : line.index + 1 + is_label])
                found += filter(None, [founding.read_founding(text[:MAX_LINE], names_it)])
        years = {each.year for each in found if each.is_stated} or {each.year for each in found}
        return [min(years)] if 0 < len(years) < 3 else []

    def _rating(self, hits: Iterable[_Hit], span: Sequence[int]) -> ratings.Rating | None:
        """Only the first rating is the business's. Those under a heading are single reviews."""
        texts = self._texts
        marked = [
            x.line.index for x in hits if "rating" in x.keywords and len(x.line.text) < _SHORT
        ]
        marked += [
            at for at in span[:12] if texts[at][:1].isdigit() and _BARE_RATING.match(texts[at])
        ]
        for at in sorted(marked)[:3]:
            near = (texts[n] for n in range(at - 1, at + 3) if n in span and len(texts[n]) < _SHORT)
            rating = ratings.read_rating(" | ".join(near))
            is_heading = self._page.lines[at].block.tag in HEADINGS
            if rating or is_heading:
                return rating if rating and (rating.reviews or not is_heading) else None
        return None

    @cached_property
    def _profiles(self) -> dict[Box, Profile]:
        links = ((link, link.attrs["href"]) for link in self._page.anchors)
        return {
            x: found for x, href in links if href and "//" in href and (found := profile_at(href))
        }

    def _line_of(self, link: Box) -> Line | None:
        lines = self._page.lines
        return lines[min(link.start, len(lines) - 1)] if lines else None

    def _owners_profiles(self, name: str, listed: Mapping[int, float], is_own: bool) -> list[str]:
        """A theme's links to its maker stand where the firm's would, so the handle must fit."""
        found, label = [], self._page.site.partition(".")[0]
        for link, profile in self._profiles.items():
            line = self._line_of(link)
            is_placed = not self._is_in_prose(link) and (
                is_own or line is None or line.zone != "main"
            )
            if "/in/" in profile.url:  # a person's, unless the firm is named after them
                is_its = spells(profile.handle, core(name) or name)
            elif is_placed and listed.get(link.start, 0) < 0.5:
                is_credit = (
                    line is not None and line.link is link and "supplier" in _whose(line.text, name)
                )
                is_its = (profile.is_opaque and not is_credit) or any(
                    resembles(profile.handle, each) for each in (name, label)
                )
            else:
                is_its = any(spells(profile.handle, core(x)[:8]) for x in (name, label) if core(x))
            if is_its:
                found.append(profile.url)
        return found

    @cached_property
    def _frames_profiles(self) -> Collection[str]:
        lines = ((self._line_of(link), profile) for link, profile in self._profiles.items())
        return {x.url for line, x in lines if line and line.zone in _FRAME}

    def _is_its(self, link: Box, name: str) -> bool:
        """Whether a profile is a listed business's, and not the directory's or a writer's."""
        profile, label = self._profiles[link], self._page.site.partition(".")[0]
        if resembles(profile.handle, name) and not self._page.is_mentioned_in(profile.handle):
            return True
        is_the_sites = profile.url in self._frames_profiles or resembles(profile.handle, label)
        return not (is_the_sites or self._is_in_prose(link, _SHORT // 2) or "/in/" in profile.url)

    def _is_in_prose(self, link: Box, length: int = _SHORT) -> bool:
        line = self._line_of(link)
        return (
            line is not None
            and line.link is not link
            and len(line.text) > length
            and bool(link.text())
        )


def _whose(text: str, name: str) -> Topics:
    """The words of a firm's own name, as in "Smith Web Design", do not point to a supplier."""
    if "supplier" not in _WHOSE(name):
        return _WHOSE(text)
    own = core_words(name)
    return _WHOSE(re.sub(r"\W*(?:and )?".join(map(re.escape, own)), " ", text, flags=re.IGNORECASE))


def _opens_a_footer(line: Line) -> bool:
    text = line.text
    return "©" in text or "ights reserved" in text or "foot" in line.block.classes


def declared_language(page: Document) -> str:
    return page.root.attrs.sget("lang") or page.first_meta("content-language", "og:locale")
