"""Recognising a site's business after its name, phone or address has changed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from whodoes.model import Record
from whodoes.providers.contacts import email_key, phone_tail, website_key
from whodoes.providers.names import Likeness, likeness, name_words, plain_words
from whodoes.providers.places import place_of

Detail = tuple[str, str]
"""A field's name, and one of its values in a form that its spellings share."""

_MAX_HOLDERS = 50
"""A detail that more new records than this have is not used to find candidates."""
_PREMISES = frozenset({"phone", "address"})
"""These may pass to the next tenant."""
_ALIKE = (Likeness.SAME, Likeness.NEAR, Likeness.NESTED)


def details_of(record: Record) -> set[Detail]:
    """Return what identifies a business apart from its name."""
    found = {("phone", phone_tail(phone)) for phone in record.phones}
    found |= {("email", email_key(email)) for email in record.emails}
    if record.website and record.kind != "company":  # whoever holds the domain has that
        found.add(("website", "/".join(website_key(record.website))))
    if record.profile_url and record.kind == "card":
        found.add(("profile", record.profile_url))
    if address := record.address:
        place = place_of(address.text, address.locality, address.postcode)
        if place.number:
            found.add(("address", f"{place.number} {place.street} {place.postcode or place.town}"))
    if words := own_words(record):
        found.add(("text", " ".join(words)))
    return found


def own_words(record: Record) -> list[str]:
    """Return the words of a record's descriptions, without those of its name."""
    name = set(plain_words(record.name))
    text = " ".join((*record.descriptions, record.introduction or ""))
    return [word for word in plain_words(text) if word not in name]


def have_alike_names(one: Record, other: Record) -> bool:
    return one.name == other.name or _likeness(one, other) in _ALIKE


def keeps_details(old: Record, new: Record) -> bool:
    """Whether a record under the same profile URL has more details that agree than differ."""
    ours, theirs = ({d for d in details_of(r) if d[0] != "profile"} for r in (old, new))
    common = _fields(ours & theirs)
    differing = (_fields(ours) & _fields(theirs)) - common
    if _say_much_the_same(old, new) and common:
        differing -= {"text"}
    return len(common) > len(differing) or not (ours or theirs)


def continuity(old: Record, new: Record, shared: Collection[Detail] = ()) -> int:
    """Rank the evidence that `new` is what became of `old`. Zero means that it is not.

    `shared` holds the details that other businesses have too, such as a switchboard's number.
    """
    ours, theirs = details_of(old), details_of(new)
    common = _fields(ours & theirs)
    agreeing = _fields(detail for detail in ours & theirs if detail not in shared)
    differing = (_fields(ours) & _fields(theirs)) - common
    names = _likeness(old, new)
    if names is Likeness.SAME:
        is_same = bool(agreeing or common - {"text"}) or not differing
    elif names in _ALIKE:
        is_same = bool(agreeing) or (len(common) > 1 and not differing)
    elif old.kind == new.kind == "company":
        is_same = bool(agreeing)
    elif agreeing <= _PREMISES and not _say_much_the_same(old, new):
        is_same = False
    else:
        is_same = len(agreeing) > max(1, len(differing))
    return is_same * (1 + len(agreeing) + 2 * (names in _ALIKE) + 2 * (names is Likeness.SAME))


def pair_renamed(
    missing: Mapping[int, Record], new: Mapping[int, Record], others: Iterable[Record]
) -> dict[int, int]:
    """Return, by the id of a missing record, the id of the new record that it has become.

    `others` are the rest of the site's records. A record with two equal candidates gets neither.
    """
    holders = defaultdict(list)
    for record_id, record in new.items():
        for detail in _lookup_keys(record):
            holders[detail].append(record_id)
    old_uses = Counter(detail for record in missing.values() for detail in details_of(record))
    shared = {d for d, ids in holders.items() if len(ids) > 1 or old_uses[d] > 1}
    shared.update(d for record in others for d in details_of(record) if d in holders)
    ranks = {}
    for old_id, old in missing.items():
        groups = (holders.get(key, []) for key in _lookup_keys(old))
        for new_id in {key for ids in groups if len(ids) <= _MAX_HOLDERS for key in ids}:
            if rank := continuity(old, new[new_id], shared):
                ranks[old_id, new_id] = rank
    ranks_of = defaultdict(list)
    for pair, rank in ranks.items():
        for record_id in pair:
            ranks_of[record_id].append(rank)
    return {
        pair[0]: pair[1]
        for pair, rank in ranks.items()
        if all(sum(other >= rank for other in ranks_of[key]) == 1 for key in pair)
    }


def _lookup_keys(record: Record) -> set[Detail]:
    return {*details_of(record), ("name", "".join(name_words(record.name)))}


def _likeness(one: Record, other: Record) -> Likeness:
    return likeness(name_words(one.name), name_words(other.name))


def _fields(details: Iterable[Detail]) -> set[str]:
    return {field for field, _ in details}


def _say_much_the_same(one: Record, other: Record) -> bool:
    short, long = sorted((set(own_words(one)), set(own_words(other))), key=len)
    return 2 * len(short & long) >= len(short)
