"""Choosing the owner's phones, emails and offices among the contacts that its pages mention."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from phonenumbers import country_code_for_region

from whodoes.extract.lexicon import words
from whodoes.extract.models import Features, Models
from whodoes.extract.site.evidence import ContactMention, PageEvidence
from whodoes.extract.values.cues import cues_of
from whodoes.extract.values.names import is_spelled_in
from whodoes.extract.values.phones import e164
from whodoes.model import Address
from whodoes.providers.contacts import domain_named_after, same_phone
from whodoes.providers.names import name_words, share_most_words
from whodoes.providers.places import same_address
from whodoes.urls import site_of

_PARKING = re.compile(r"(?i)\b(?:car ?park|parking|park(?:haus|platz)|aparcamiento|parcheggio)\b")
_POST_BOX = re.compile(r"(?i)(?:p\.? ?o\.? box|postfach|postbus|b\.?p\.?|apartado)\b")
MAX_CANDIDATES = 100
"""Of each kind of contact."""
MAX_BRANCHES = 50

_FOR = ("in the frame", "linked", "declared", "on a contact page", "head office")
_OF_OTHERS = (
    "under a third party",
    "under clients",
    "under another name",
    "under another heading",
    "in a card",
)
_OF_STAFF = ("under staff", "under a person")
_AGAINST = (
    *_OF_OTHERS,
    *_OF_STAFF,
    "in a sentence",
    "on a legal page",
    "on a page of other things",
)


@dataclass(slots=True)
class Contact:
    """One phone, fax, email or postal address, and each place where the site shows it."""

    value: str
    mentions: list[ContactMention] = field(default_factory=list)
    pages: set[int] = field(default_factory=set)
    features: Features = field(default_factory=dict)

    @property
    def address(self) -> Address:
        assert self.mentions[0].address
        return self.mentions[0].address


@dataclass(frozen=True, slots=True)
class OfficeContacts:
    address: Address | None
    phones: tuple[str, ...] = ()
    faxes: tuple[str, ...] = ()
    emails: tuple[str, ...] = ()


def find_offices(pages: Sequence[PageEvidence], owner: str, models: Models) -> list[OfficeContacts]:
    """Return the head office, which has every contact that is not a branch's, then the branches."""
    found = contact_candidates(pages, owner)

    def accepted(kind: str) -> list[Contact]:
        scored = [(models.contact.score(contact.features), contact) for contact in found[kind]]
        return [contact for score, contact in sorted(scored, key=lambda x: -x[0]) if score > 0]

    phones, faxes, emails = accepted("phone"), accepted("fax"), accepted("email")
    phones = [phone for phone in phones if not _is_mostly_a_fax(phone, faxes)]
    ranked = sorted(found["address"], key=lambda contact: -models.address.score(contact.features))
    has_address = ranked and models.address.score(ranked[0].features) > 0
    addresses: list[Address | None] = [ranked[0].address if has_address else None]
    for contact in ranked[1:] if has_address else ():
        is_new = all(same_address(contact.address, known) is False for known in addresses)
        is_new = is_new and not _is_post_box_of(contact.address, addresses)
        if is_new and _is_an_office(contact, phones) and len(addresses) <= MAX_BRANCHES:
            addresses.append(contact.address)
    regions = [address.country for address in addresses[:1] if address and address.country]
    placed = [[(_office_of(c, addresses), c.value) for c in of] for of in (phones, faxes, emails)]
    offices = []
    for number, address in enumerate(addresses):
        calls, sends, mails = ([value for at, value in of if at == number] for of in placed)
        calls, sends = ([e164(x, regions) or x for x in numbers] for numbers in (calls, sends))
        offices.append(OfficeContacts(address, tuple(calls), tuple(sends), tuple(mails)))
    return offices


def contact_candidates(pages: Sequence[PageEvidence], owner: str) -> dict[str, list[Contact]]:
    """Return the distinct contacts of each kind, with their features."""
    site = site_of(pages[0].company.url or "")
    found = {
        "phone": _distinct(pages, "phone", same_phone),
        "fax": _distinct(pages, "fax", same_phone),
        "email": _distinct(pages, "email", str.__eq__),
        "address": _distinct(pages, "address", str.__eq__),
    }
    for kind, contacts in found.items():
        for contact in contacts:
            alike = [contact]
            if kind == "address":  # its other spellings speak for it too
                alike += [x for x in contacts if same_address(contact.address, x.address)]
            clues = [_clues(mention, owner) for each in alike for mention in each.mentions]
            shown = set().union(*(each.pages for each in alike))
            contact.features = {
                **{clue: any(clue in each for each in clues) for clue in _FOR},
                **{clue: all(clue in each for each in clues) for clue in _AGAINST},
                "on most pages": len(shown) / len(pages) if pages[1:] else 0.5,
                "on several pages": len(shown) > 1,
                "on few of many pages": 5 * len(shown) < len(pages)
                and not any("on a contact page" in each for each in clues),
                "on the first page": 0 in shown,
                "one of many": min((len(contacts) - 1) / 10, 1),
                "the only one": len(contacts) == 1,
                "the first": contact is contacts[0],
                **(_of_address(contact, found["phone"]) if kind == "address" else {}),
                **(_of_email(contact, contacts, owner, site) if kind == "email" else {}),
            }
    return found


def _distinct(
    pages: Sequence[PageEvidence], kind: str, same: Callable[[str, str], bool]
) -> list[Contact]:
    contacts: list[Contact] = []
    known: dict[str, Contact | None] = {}
    for number, mention in _mentions(pages, kind):
        value = mention.value
        if value not in known:
            known[value] = next((each for each in contacts if same(each.value, value)), None)
            if not known[value] and len(contacts) < MAX_CANDIDATES:
                contacts.append(Contact(value))
                known[value] = contacts[-1]
        if contact := known[value]:
            contact.mentions.append(mention)
            contact.pages.add(number)
            if value.startswith("+") and not contact.value.startswith("+"):
                contact.value = value
    return contacts


def _mentions(pages: Sequence[PageEvidence], kind: str) -> Iterator[tuple[int, ContactMention]]:
    for number, page in enumerate(pages):
        yield from ((number, mention) for mention in page.contacts if mention.kind == kind)


def _clues(mention: ContactMention, owner: str) -> frozenset[str]:
    if not mention.under:
        return mention.clues
    if is_spelled_in(owner, mention.under) or share_most_words(
        *map(name_words, (owner, mention.under))
    ):
        return mention.clues.difference(_OF_OTHERS)
    return mention.clues - {"declared"} | {"under another name"}


def _of_email(contact: Contact, others: Sequence[Contact], owner: str, site: str) -> Features:
    def is_own(email: str) -> bool:
        host, name = email.partition("@")[2], name_words(owner)
        return host == site or bool(domain_named_after(name, host)) or _has_word_of(name, email)

    if is_own(contact.value):
        return {"the owner's mail": 1}
    return {"other mail": 1, "other mail beside its own": any(is_own(x.value) for x in others)}


def _has_word_of(name: Sequence[str], email: str) -> bool:
    return any(len(word) > 3 and word in email for word in name)


def _of_address(contact: Contact, phones: Sequence[Contact]) -> Features:
    address, cues = contact.address, cues_of(contact.value)
    return {
        "an address": 1,
        "street": "street" in cues,
        "postcode": bool(address.postcode),
        "town": bool(address.locality),
        "full": min(len(words(address.text)), 12) / 6,
        "numbered": any(map(str.isdigit, address.text)),
        "reads as a sentence": "prose" in cues or bool(cues & {"we", "offer"}),
        "too long": len(words(address.text)) > 25,
        "nothing to place it": not ("street" in cues or address.postcode or address.locality),
        "abroad": _is_abroad(address, phones),
        "with a phone": _has_a_phone(contact, phones),
    }


def _is_abroad(address: Address, phones: Sequence[Contact]) -> bool:
    """Whether an address is in another country than the site's commonest phone."""
    phone = max(phones, key=lambda each: len(each.pages)).value if phones else ""
    code = country_code_for_region(address.country) if address.country else 0
    return bool(code) and phone.startswith("+") and not phone.startswith(f"+{code}")


def _has_a_phone(contact: Contact, phones: Sequence[Contact]) -> bool:
    return any(m.address == contact.address for phone in phones for m in phone.mentions)


def _is_mostly_a_fax(phone: Contact, faxes: Sequence[Contact]) -> bool:
    return any(same_phone(phone.value, x.value) and x.pages > phone.pages for x in faxes)


def _is_an_office(contact: Contact, phones: Sequence[Contact]) -> bool:
    """Whether a second address is one of the owner's, and not that of a project or a client."""
    has = contact.features
    is_whole = has["street"] and (has["postcode"] or has["town"] or contact.address.country)
    is_offered = has["on a contact page"] or has["declared"]
    is_offered = is_offered or (has["in the frame"] and not has["on few of many pages"])
    is_others = any(has[clue] for clue in _AGAINST if clue not in _OF_STAFF)
    is_others = is_others or _PARKING.search(contact.value[:30]) is not None
    return bool(is_whole and not is_others and (is_offered or _has_a_phone(contact, phones)))


def _is_post_box_of(address: Address, offices: Sequence[Address | None]) -> bool:
    is_in_town = any(office and office.locality == address.locality for office in offices)
    return is_in_town and _POST_BOX.match(address.text) is not None


def _office_of(contact: Contact, addresses: Sequence[Address | None]) -> int:
    """Return the one branch that a contact stands with, or else 0 for the head office."""
    beside = {mention.address for mention in contact.mentions if mention.address}
    found = {at for at, own in enumerate(addresses) for x in beside if same_address(own, x)}
    return min(found) if len(found) == 1 else 0
