"""Whether a site belongs to a business that someone else has described.

A domain that spells the business's name is no proof, since domains lapse and change hands.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from whodoes.extract.lexicon import PAGE, squeezed
from whodoes.extract.site.evidence import DOMAIN, PageEvidence
from whodoes.extract.site.judgment import SiteJudgment
from whodoes.extract.values.gazetteer import is_a_place
from whodoes.extract.values.names import is_a_kind
from whodoes.model import Address, Record
from whodoes.providers.contacts import email_key, share_a_phone
from whodoes.providers.names import Likeness, Name, likeness, name_words
from whodoes.providers.numbers import numbers_of
from whodoes.providers.places import Nearness, nearness, place_of
from whodoes.urls import host_of, subdomain_site

_TRADING_AS = r"(?:d/?b/?a|t/a|trading as|a\.?k\.?a\.?)"
_OTHER_NAME = re.compile(rf"[()]|\s(?:{_TRADING_AS}|[-–/|])\s", re.IGNORECASE)
_ASIDE = re.compile(r"\((\S+)\)|\s[-–]\s(\S+)$")
"""One word after a name may be a remark, as in "Hill Freight (UK)" or "Hill Freight - old"."""
_SPEAK_FOR_THE_OWNER = ("structured data", "site name", "copyright", "logo", "over the address")
_MIN_MISTYPED = 6
"""In a shorter word, one other letter makes another name: Hill Freight and Mill Freight."""
_VARIANT = re.compile("s$|(?<=[aou])e")
"""What two spellings of one name differ by: Walker and Walker's, Müller and Mueller."""
_LEGAL_PAGES = frozenset({"imprint", "contact", "legal"})


def is_site_of(business: Record, pages: Sequence[PageEvidence], site: SiteJudgment) -> bool:
    """Judge by names, contacts and the domain. The home page is the first of the `pages`."""
    owner = site.owner.name
    if not business.name or names_agree(business.name, owner) or _shares_contact(business, site):
        return True
    shown = {x for page in pages for x in numbers_of(page.company.register_numbers) if x.is_unique}
    if not shown.isdisjoint(numbers_of(business.register_numbers)):
        return True
    # A mention that is only a part of the business's name may be any stray word.
    mentions = (pair for name in _own_names(pages) for pair in _agreeing(business.name, name))
    if any(len(theirs) >= len(ours) for ours, theirs in mentions):
        return True
    url = pages[0].company.url or ""
    is_spelled = domain_spells(business.name, url)
    # One other letter may be a typing error or another firm's name, so it needs a second sign.
    if any(_agreeing(business.name, owner, with_typos=True)) and (
        is_spelled or _shares_town_or_mail_host(business, site, url)
    ):
        return True
    if not is_spelled:
        return False
    # The names differ, but the domain is the business's. Only a plainly other name outweighs it.
    ours, theirs = _own_words(name_words(business.name)), name_words(owner)
    is_same_script = "".join(ours).isascii() == "".join(theirs).isascii()
    if not (site.owner.is_plain and is_same_script) or not set(ours).isdisjoint(theirs):
        return True
    return _is_initials(theirs, name_words(business.name))


def names_agree(one: str, other: str, *, with_typos: bool = False) -> bool:
    """Whether two names may be one business's. Either may hold a trading name or a branch."""
    return any(_agreeing(one, other, with_typos=with_typos))


def _agreeing(one: str, other: str, *, with_typos: bool = False) -> Iterator[tuple[Name, Name]]:
    """Yield the forms of two names that agree. An aside must be the other's whole name."""
    our_asides, their_asides = (
        {name_words(a or b) for a, b in _ASIDE.findall(name)} - {name_words(name)}
        for name in (one, other)
    )
    for ours, theirs in product(_forms(one), _forms(other)):
        asides = (ours in our_asides) + (theirs in their_asides)
        if (asides == 1 and ours == theirs) or (not asides and _agree(ours, theirs, with_typos)):
            yield ours, theirs


def domain_spells(name: str, url: str) -> bool:
    """Whether a host's own label is a name, its first words or its initials."""
    if "://" not in url:
        return False
    label = subdomain_site(host_of(url)).partition(".")[0].replace("-", "")
    for words in _forms(name):
        starts = ["".join(words[:n]) for n in range(1, len(words) + 1) if _own_words(words[:n])]
        if label in starts or _is_initials((label,), words):
            return True
        if len(whole := "".join(words)) > 4 and whole in label.replace("and", "", 1) + label:
            return True
    return False


def _forms(name: str) -> list[Name]:
    """Return a name, and each part of it that could be a name by itself."""
    whole, *parts = map(name_words, [name, *_OTHER_NAME.split(name)])
    return [words for words in (whole, *filter(_own_words, parts)) if words]


def _agree(one: Name, other: Name, with_typos: bool) -> bool:
    found = likeness(one, other)
    if found is Likeness.SAME:
        return True
    short, long = sorted((one, other), key=lambda words: len("".join(words)))
    own = _own_words(short)
    if found is Likeness.NEAR:
        return _is_within(own, long, with_typos) or _is_within(_own_words(long), short, with_typos)
    if found is Likeness.NESTED and own:  # "Ace" is within "Palace Hotel", but not as a word
        start = "".join(short)
        return {*own} <= {*long} or any("".join(long[:n]) == start for n in range(len(long)))
    # Two firms of a trade may share one word of their own, but hardly two.
    return len(own) > 1 and own == _own_words(long)


def _is_within(own: Name, other: Name, with_typos: bool) -> bool:
    """Whether a name's own words are in another that differs from it by a letter or two."""
    spellings = {_VARIANT.sub("", word) for word in other}
    return bool(own) and all(
        word in other
        or (len(word) >= _MIN_MISTYPED and (with_typos or _VARIANT.sub("", word) in spellings))
        for word in own
    )


def _own_words(words: Name) -> Name:
    """Return the words of a name that name neither a trade nor a place."""
    if is_a_place(" ".join(words)) and len(words) > 1:
        return ()
    own = tuple(word for word in words if not is_a_kind(word))
    return tuple(word for word in own if not is_a_place(word)) or (own if own != words else ())


def _is_initials(short: Name, long: Name) -> bool:
    return len(long) > 2 and "".join(short) == "".join(word[0] for word in long)


def _own_names(pages: Sequence[PageEvidence]) -> set[str]:
    """Return what a site calls itself. Its running text also names clients and brands."""
    names = {each.text for each in pages[0].names if each.source == "title"}
    for page in pages:
        is_legal = not _LEGAL_PAGES.isdisjoint(PAGE((page.company.url or "").split("/", 3)[-1]))
        names.update(
            each.text
            for each in page.names
            if each.source != DOMAIN
            and (is_legal or (each.source in _SPEAK_FOR_THE_OWNER and page is pages[0]))
        )
    return names


def _shares_town_or_mail_host(business: Record, site: SiteJudgment, url: str) -> bool:
    host = host_of(url).removeprefix("www.") if "://" in url else None
    if any(email.lower().partition("@")[2] == host for email in business.emails):
        return True
    ours = _town_and_postcode(business.address)
    return any(ours & _town_and_postcode(office.address) for office in site.offices)


def _town_and_postcode(address: Address | None) -> set[str]:
    parts = (address.locality, address.postcode) if address else ()
    return {squeezed(part) for part in parts if part}


def _shares_contact(business: Record, site: SiteJudgment) -> bool:
    """Whether a phone or a mailbox is the same, or the building and a word of the name."""
    emails, at = set(map(email_key, business.emails)), business.address
    place = place_of(at.text, at.locality, at.postcode) if at else None
    is_akin = not set(name_words(site.owner.name)).isdisjoint(_own_words(name_words(business.name)))
    for office in site.offices:
        has_mailbox = not emails.isdisjoint(map(email_key, office.emails))
        if has_mailbox or share_a_phone(business.phones, office.phones):
            return True
        if is_akin and (there := office.address):
            its_place = place_of(there.text, there.locality, there.postcode)
            if nearness(place, its_place) is Nearness.SAME:
                return True
    return False
