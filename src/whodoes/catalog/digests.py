"""The stored digests by which records, and forgotten businesses and sites, are recognised.

They are part of the catalog's format and must never change: a forgotten business is known only by
its digests, so no migration could compute them again. That is why this module normalises text
itself, and uses nothing from `providers` or `text`.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import blake2b
from unicodedata import normalize
from urllib.parse import unquote

from whodoes.model import Record

_WORD = re.compile(r"[^\W_]+")
_ARTICLES = frozenset({"the", "la", "le", "el", "die", "der", "das", "de"})

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"  # Thai, kana and Han: a letter is a word
TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f])+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_JOINING = frozenset({"the", "and", "und", "et"})
_FORMS = """ltd limited llc llp pllc plc inc incorporated corp corporation co company pty pl
    proprietary pvt private pte bhd sdn lp pc gmbh mbh ag kg ohg gbr ug ek eu ev og sa sas sasu sarl
    eurl cie srl spa snc sl slu ltda lda eireli cia sac sadecv bv nv vof bvba sprl ab oy oyj aps as
    asa ehf sia spzoo sro kft zrt doo ood eood jsc ооо оао зао ао пао ип тов 股份有限公司
    有限责任公司 有限公司 公司 株式会社 有限会社 合同会社 주식회사"""
_TRAILING_FORMS = frozenset(normalize("NFKD", _FORMS).split())
_LEADING_FORM = re.compile(
    r"^\W*(?:(?:sarl|eurl|uab|ооо|оао|зао|пао|ип|тов)\b|株式会社|有限会社)", re.I
)
_LONGEST_FORM = 6  # in tokens
_URL_START = re.compile(r"^https?://(?:www\d?\.)?")


def name_key(site_id: int, record: Record) -> int:
    """Return the digest under which a site's records of this name are filed."""
    if record.kind == "company":  # it writes its name in several ways, so only one word counts
        first = next((word for word in _words(record.name) if word not in _ARTICLES), "")
        return key_of(f"{site_id} company {first}")
    if record.kind == "service":  # two documents may give different services one name
        return key_of(f"{site_id} service {record.url} {record.name}")
    return key_of(f"{site_id} name {key_text(record.name)}")


def profile_key(site_id: int, url_key: int) -> int:
    """Return the digest under which the record with this profile page is filed."""
    return key_of(f"{site_id} profile {url_key}")


def business_keys(record: Record) -> list[int]:
    """Return format 1's digests of a forgotten business: its whole name with each contact."""
    contacts = [*(re.sub(r"\D", "", phone)[-8:] for phone in record.phones), *record.emails]
    if record.address:
        contacts.append(key_text(record.address.text))
    if record.profile_url:
        contacts.append(record.profile_url)
    if record.kind == "service" and record.url:
        contacts.append(record.url)
    name = key_text(record.name)
    return [key_of(f"business {name} {contact}") for contact in contacts or [""]]


def site_key(name: str) -> int:
    """Return the digest of a forgotten site."""
    return key_of(f"site {name}")


@lru_cache(maxsize=20_000)
def fold(token: str) -> str:
    """Return a token without case or accents. A joining word, which "&" may replace, is empty."""
    folded = _ACCENTS.sub("", normalize("NFKD", token.casefold()))
    return "" if folded in _JOINING else folded


def tokens(text: str) -> list[str]:
    return list(filter(None, map(fold, TOKEN.findall(text))))


def core_name(name: str) -> list[str]:
    """Return the tokens of a name without its legal forms."""
    words = tokens(_LEADING_FORM.sub("", name)) or tokens(name)
    while lengths := [
        length
        for length in range(1, min(_LONGEST_FORM, len(words) - 1) + 1)
        if "".join(words[-length:]) in _TRAILING_FORMS
    ]:
        del words[-lengths[-1] :]
    return words


def url_text(url: str) -> str:
    """Return a URL without its scheme, "www", case, escapes, tracking and closing slash."""
    base, _, query = _URL_START.sub("", unquote(url.partition("#")[0]).lower()).partition("?")
    kept = sorted(pair for pair in query.split("&") if pair and not pair.startswith("utm_"))
    return base.rstrip("/") + f"?{'&'.join(kept)}" * bool(kept)


def url_prefixes(url: str) -> Iterator[str]:
    """Yield the `url_text` of a URL's host, of each folder of its path, and of the whole."""
    text = url_text(url)
    yield from (text[: mark.start()] for mark in re.finditer("[/?]", text))
    yield text


def contacts_of(record: Record) -> set[str]:
    """Return the phones, emails and website, which outlast a change of name."""
    numbers = (re.sub(r"\D", "", phone).lstrip("0")[-9:] for phone in record.phones)
    found = {f"phone {number}" for number in numbers if number}
    found.update(f"email {email.lower()}" for email in record.emails)
    return found | {f"website {url_text(record.website)}"} if record.website else found


def own_pages(record: Record) -> set[str]:
    """Return the `url_text` of the pages that are about this business alone."""
    urls = record.profile_url, record.url if record.kind == "profile" else None
    return {url_text(url) for url in urls if url}


def street_of(record: Record) -> str | None:
    """Return the start of a street address, as "12 kiln". Spellings differ further on."""
    words = tokens(record.address.text) if record.address else []
    if not any(character.isdigit() for word in words for character in word):
        return None  # only a town
    return " ".join(words if len(words[0]) == 1 and not words[0].isascii() else words[:2])


def key_text(text: str) -> str:
    """Return a name or an address as it goes into a digest: its case-folded letters and digits."""
    return "".join(_words(text))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def key_of(value: str | bytes) -> int:
    """Return a signed 64-bit digest. Among five million values, two agree once in a million."""
    data = value.encode(errors="replace") if isinstance(value, str) else value
    return int.from_bytes(blake2b(data, digest_size=8).digest(), signed=True)
