"""Recognising a page that stands in the place of a site: a parked domain, or a server's notice."""

import re
from enum import StrEnum

from whodoes.extract.reader import Extraction
from whodoes.urls import site_of


class Placeholder(StrEnum):
    PARKED = "a parked domain"
    UNBUILT = "a site that is not built yet"
    DOWN = "a notice that the site is down"


_MAX_PARKING_TEXT = 3000
_MAX_NOTICE_TEXT = 700
_HOST = r"[\w-]+\.[a-z.]{2,10}"
_IS = r"(?:is|may\sbe|might\sbe)\s"
_OFFERED = r"(?:currently\s|now\s|up\s)?(?:for\ssale|parked|available\sfor\s(?:sale|purchase))\b"
_PARKED = re.compile(
    rf"""domain(?:\s?name)? \s (?:\S+\.\S+\s)? (?:{_IS})? {_OFFERED} | {_HOST} \s {_IS} {_OFFERED}
    | (?:buy|purchase|get|(?:offer|bid)\s(?:on|for)|[ie]nquire\sabout) \s this \s domain
    | (?:page|site)\sis\sparked | parked\sdomain | diese\sdomain\s(?:\S+\s)?kaufen
    | domain(?:\sname|\sregistration)? \s (?:\S+\.\S+\s)? (?:has\s|is\s)? expired
    | this\sdomain(?:\sname)? \s (?:has\s(?:just\s)?been|was|is) \s (?:recently\s)? registered
    | domain\s(?:\S+\s)?(?:steht\szum\sverkauf|ist\szu\sverkaufen|ist\sgeparkt)
    | domain\s(?:\S+\s)?(?:wurde\s(?:\w+\s){{0,3}}(?:registriert|reserviert))
    | (?:\bce|nom\sde)\sdomaine\s(?:\S+\s)?(?:est\s)?(?:à\svendre|en\svente)
    | domaine\s(?:\S+\.\S+\s(?:est\s)?(?:à\svendre|en\svente)|(?:\S+\s)?a\sexpiré)
    | dom[ií]nio\s(?:\S+\s)?(?:está\s|è\s)?(?:en\sventa|a\sla\sventa|à\svenda|in\svendita)
    | domein(?:naam)?\s(?:\S+\s)?(?:is\s)?(?:te\skoop|gereserveerd|geparkeerd)
    | domena\s(?:\S+\s)?(?:jest\s)?(?:na\ssprzedaż|wygasła)
    | домен\s(?:\S+\s)?(?:прода[её]тся|припаркован) | срок\sрегистрации\sдомена
    | 域名.{{0,8}}(?:出售|转让|已过期) | ドメイン.{{0,12}}(?:販売中|売り出し中|有効期限)""",
    re.VERBOSE | re.IGNORECASE,
)
_PERHAPS_PARKED = re.compile(
    rf"""{_HOST} \s {_OFFERED} | (?-i:Parked)\s(?:free|courtesy|by) | parked\sfree,?\scourtesy
    | domain\s?parking | domain\s(?:\S+\s)?kaufen
    | (?<!\b[ad]u\s)domaine\s(?:\S+\s)?(?:est\s)?(?:à\svendre|en\svente)""",
    re.VERBOSE | re.IGNORECASE,
)
"""Wording that a garage, a vineyard or a web host also uses. It counts only with no address."""
_SERVER_DEFAULT = re.compile(
    r"""welcome\sto\s(?:nginx|openresty) | apache2?\s.{0,30}(?:default|test)\spage | it\sworks!?$
    | iis\s?(?:\d|windows) | (?:domain\s|web\sserver's\s)?default\s(?:web\s?site\s)?page
    | index\sof\s/""",
    re.VERBOSE | re.IGNORECASE,
)
_UNBUILT = re.compile(
    r"""under\sconstruction | (?:coming|launching)\ssoon | future\shome\sof | hier\sentsteht
    | im\saufbau | en\sconstruc(?:tion|ción) | em\sconstrução | in\scostruzione | in\saanbouw
    | w\sbudowie | в\sразработке | 建设中 | 準備中""",
    re.VERBOSE | re.IGNORECASE,
)
_DOWN = re.compile(
    r"""(?:account|site|hosting)\s(?:has\sbeen\s|is\s)?(?:suspended|disabled|expired)
    | (?:down\sfor|under|undergoing|scheduled)\smaintenance | maintenance\smode | wartungsmodus
    | (?:site|page|store)\s(?:was\s|is\s)?(?:not\sfound|(?:\w+\s)?unavailable|no\slonger\savailable)
    | 404\snot\sfound | establishing\sa\sdatabase\sconnection | en\smaintenance""",
    re.VERBOSE | re.IGNORECASE,
)
_MARKETS = frozenset({
    "afternic.com", "atom.com", "bodis.com", "brandbucket.com", "buydomains.com", "dan.com",
    "domainmarket.com", "godaddy.com", "hugedomains.com", "parkingcrew.net", "sav.com", "sedo.com",
    "sedoparking.com", "undeveloped.com",
})  # fmt: skip


def find_placeholder(page: Extraction) -> Placeholder | None:
    """Judge a site's front page. One that gives a phone or an address is no mere notice."""
    text = " ".join(f"{page.title} {page.text[: _MAX_PARKING_TEXT + 1]}".split())
    contacts = page.evidence.contacts if page.evidence else ()
    has_address = any(each.kind == "address" for each in contacts)
    wording = text if len(page.text) <= _MAX_PARKING_TEXT else page.title[:200]
    if _PARKED.search(wording) or (not has_address and _PERHAPS_PARKED.search(wording)):
        return Placeholder.PARKED
    if not has_address and _SERVER_DEFAULT.match(text):
        return Placeholder.UNBUILT
    if len(text) > _MAX_NOTICE_TEXT or any(each.kind != "email" for each in contacts):
        return None
    if _DOWN.search(text):
        return Placeholder.DOWN
    return Placeholder.UNBUILT if _UNBUILT.search(text) and len(page.links) < 5 else None


def is_domain_market(url: str) -> bool:
    """Whether a URL is on a site that sells or parks domains."""
    return site_of(url) in _MARKETS
