"""Choosing the column of business names, and those that stand in where it is empty."""

from collections.abc import Sequence

from whodoes.extract.columns.drafts import Draft, having
from whodoes.extract.columns.plan import CONTACT_FIELDS, OTHER
from whodoes.tables import name_key

_BARE_BUSINESS, _HOLDER_NAME, _PLAIN_NAME, _LOOSE_NAME = 2, 3, 4, 8
"""The ranks of the headings "Company", "Account name", "Name" and "Transport company"."""
_DATEV_NAME = "Name (Adressattyp "
"""DATEV has a column of names for firms, one for sole traders and one for the rest."""


def _name_rank(draft: Draft) -> int:
    topics = draft.heading.topics
    if not draft.heading.is_exact:
        return _LOOSE_NAME - ("name" in topics)
    holder = _HOLDER_NAME if "name" in topics else 5
    for rank, topic in ((6, "alias"), (5, "legal"), (1, "trading"), (holder, "holder")):
        if topic in topics:
            return rank
    if "business" in topics:
        return 0 if "name" in topics else _BARE_BUSINESS
    return _PLAIN_NAME if "name" in topics else _LOOSE_NAME - 1


def _has_firms_as_contacts(draft: Draft) -> bool:
    """Accounting programs call a supplier a contact. The heading with an asterisk is Xero's."""
    if not draft.is_open or name_key(draft.title) not in ("contact", "contactname"):
        return False
    are_firms = draft.values.have_legal_forms and not draft.values.are_people
    return are_firms or draft.title == "*ContactName"


def choose_names(drafts: Sequence[Draft]) -> None:
    named = [draft for draft in drafts if draft.field == "name" or _has_firms_as_contacts(draft)]
    surnames = [draft for draft in named if _DATEV_NAME in draft.title and "Person" in draft.title]
    named = [draft for draft in named if draft not in surnames]
    for draft in surnames:
        draft.take("family_name", "heading")
    for draft in named:
        draft.take(OTHER, "heading", _name_rank(draft))
    if not (best := _best(drafts, named) or _last_resort(drafts)):
        return
    for draft in drafts:
        if draft.basis == "choice" or draft is best:
            continue
        if _stands_in(draft, best, is_named=draft in named):
            draft.take("name", "heading", draft.rank if draft in named else _LOOSE_NAME)
        elif draft.field in ("given_name", "family_name") and not surnames:
            draft.take(OTHER)
    best.take("name", "heading" if best in named else "values", -1)


def _best(drafts: Sequence[Draft], named: Sequence[Draft]) -> Draft | None:
    best = _best_headed(named)
    others = [d for d in drafts if (d.is_unexplained or d in named) and d is not best]
    likeness = {d: x for d in others if (x := d.values.likeness_to_names) is not None}
    rival = max(
        likeness, key=lambda d: likeness[d] + (d in named) - d.values.are_people, default=None
    )
    if not rival:
        return best
    if not best:
        if likeness[rival] >= 0.25 or rival in named:
            return rival
        has_contacts = having(drafts, *CONTACT_FIELDS, "point", "latitude")
        is_left = has_contacts and not (having(drafts, "family_name") or _last_resort(drafts))
        return rival if is_left else None
    if best.rank >= _BARE_BUSINESS and best.values.are_people:
        # They are the contacts, if another column clearly has businesses.
        is_clear = rival.values.have_legal_forms or (rival in named and rival.heading.is_exact)
        return rival if is_clear and not rival.values.are_people else best
    if best.rank == _HOLDER_NAME and rival in named and rival.rank == _PLAIN_NAME:
        # "Account name" may be that of an account in the ledger.
        return rival if rival.values.have_legal_forms > best.values.have_legal_forms else best
    if not best.heading.is_exact and not best.values.likeness_to_names:  # "Ward name"
        return max(
            (x for x in likeness if likeness[x] >= 0.25), key=likeness.__getitem__, default=best
        )
    return best


def _last_resort(drafts: Sequence[Draft]) -> Draft | None:
    """Take cells with a name above its contacts, or else the brand of a chain's branches."""
    free = [draft for draft in drafts if draft.basis != "choice" and draft.values.count]
    stacked = (draft for draft in free if draft.values.are_named_cards)
    return next(stacked, None) or next((x for x in free if x.title.lower() == "brand"), None)


def _stands_in(draft: Draft, best: Draft, *, is_named: bool) -> bool:
    if is_named and draft.heading.is_exact and draft.heading.topics & {"alias", "legal", "trading"}:
        return True
    if is_named and _DATEV_NAME in draft.title:
        return True
    may = is_named or draft.title.lower() == "brand"
    return may and draft.values.count > best.values.count and best.values.recur_in(draft.values)


def _best_headed(named: Sequence[Draft]) -> Draft | None:
    # A map's points may be labelled with their streets.
    named = [d for d in named if d.values.place_field() not in ("address", "place")] or named
    varied = [d for d in named if d.values.variety >= 0.5 and not d.values.are_people]

    def order(draft: Draft) -> tuple[int, ...]:
        # One value in many rows is the list's owner, or a brand.
        has_rival = any(each.heading != draft.heading for each in varied)  # "Name 2" is none
        is_repeated = has_rival and draft.values.count > 3 and draft.values.variety <= 0.3
        return (
            not draft.values.count,
            is_repeated,
            draft.rank,
            -draft.values.count,
            len(draft.title),
        )

    best = min((draft for draft in named if draft.rank < _LOOSE_NAME), key=order, default=None)
    for draft in varied if best else ():
        # Beside names of businesses, a "Company" that several of them share is their parent.
        is_evident = draft.rank == _PLAIN_NAME and (draft.values.likeness_to_names or 0) >= 0.25
        is_rival = best and is_evident and draft.heading != best.heading
        if best and is_rival and draft.values.variety > best.values.variety + 0.1:
            return draft
    return best
