"""Choosing a field for each column: by its heading, by its values, and by the other columns."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from whodoes.extract.columns.cells import clean
from whodoes.extract.columns.choices import Choices, chosen_fields
from whodoes.extract.columns.headings import (
    ADDRESS_FIELDS,
    MAX_HEADING,
    Heading,
    is_numbering,
    read_heading,
)
from whodoes.extract.columns.plan import CONTACT_FIELDS, IGNORE, OTHER, Basis, Column, ColumnPlan
from whodoes.extract.columns.values import Values

SAMPLE_ROWS = 200

_AXIS = re.compile(r"(?:.*\.|point_|coord_)?([xy])(?:[_ ]?coord\w*)?")
_REGION_ROWS = 30
# An export of ours is known by these columns, and the rest describe a catalog and not a business.
_EXPORT_MARKS = frozenset({"concept_ids", "check"})
_OF_A_CATALOG = _EXPORT_MARKS | {
    *("id", "concepts", "score", "site", "url", "provider_id", "sites", "urls", "record_ids"),
    *("probability", "main_activity", "main_activity_id", "surely_within", "shortlisted"),
}
_BARE_BUSINESS, _PLAIN_NAME, _LOOSE_NAME = 2, 3, 7
"""The ranks of the headings "Company", "Name" and "Transport company"."""


@dataclass(eq=False)
class _Draft:
    title: str
    heading: Heading
    values: Values
    example: str
    field: str = OTHER
    basis: Basis = "heading"
    rank: int = 0

    @property
    def is_open(self) -> bool:
        """Whether its values may still give it a field."""
        is_free = self.field == OTHER and self.basis != "choice"
        return is_free and self.values.count > 0 and not self.heading.is_something_else

    @property
    def is_unexplained(self) -> bool:
        """Whether it is open, and no word of its heading says what it is."""
        return self.is_open and self.heading.topics <= {"neutral", "place", "business", "name"}

    def take(self, field: str, basis: Basis = "values", rank: int = 0) -> None:
        self.field, self.basis, self.rank = field, basis, rank


def plan_columns(
    headings: Sequence[str],
    sample: Sequence[Sequence[str]],
    regions: Sequence[str] = (),
    choices: Choices = (),
) -> ColumnPlan:
    """Tell what each column holds. `sample` is the first `SAMPLE_ROWS` rows.

    `choices` overrule it. One that names no column raises `FileError`.
    """
    titles, drafts = unique_titles(headings), []
    for at, (heading, title) in enumerate(zip(headings, titles, strict=True)):
        cells = [clean(row[at]) for row in sample if at < len(row)]
        example = next(filter(None, cells), "")
        drafts.append(_Draft(title, read_heading(heading), Values(cells, regions), example))
    for draft in drafts if set(titles) >= _EXPORT_MARKS else ():
        if draft.title in _OF_A_CATALOG:
            draft.take(IGNORE, "choice")
    for rank, (at, field) in enumerate(chosen_fields(choices, titles).items()):
        drafts[at].take(field, "choice", rank)

    closed = {field for field, _ in choices}
    for draft in drafts:
        if draft.basis != "choice":
            _by_heading(draft)
    _by_contacts(drafts)
    _websites(drafts)
    _by_places(drafts)
    if "name" not in closed:
        _names(drafts)
    _by_wording(drafts)
    for draft in drafts:
        if draft.field in closed - {OTHER, IGNORE} and draft.basis != "choice":
            draft.take(OTHER)
    _drop_weaker(drafts)
    columns = (Column(d.title, d.field, d.basis, d.rank, d.example) for d in drafts)
    return _with_own_region(ColumnPlan(tuple(columns), regions), sample)


def plan_items(
    sample: Sequence[Mapping[str, str]], regions: Sequence[str] = (), choices: Choices = ()
) -> ColumnPlan:
    """Do the same for rows that have keys, such as "address.street", in place of a header."""
    keys = list(dict.fromkeys(key for item in sample for key in item))
    rows = [[item.get(key, "") for key in keys] for item in sample]
    plan = plan_columns(keys, rows, regions, choices)
    columns = (replace(each, heading=key) for each, key in zip(plan.columns, keys, strict=True))
    return replace(plan, columns=tuple(columns))


def unique_titles(headings: Iterable[str]) -> list[str]:
    titles: dict[str, None] = {}
    for number, heading in enumerate(headings, 1):
        title = " ".join(heading.replace("\0", "").split())[:MAX_HEADING] or f"Column {number}"
        while title in titles:
            title = f"{title} ({number})"
        titles[title] = None
    return list(titles)


def _having(drafts: Iterable[_Draft], *fields: str) -> list[_Draft]:
    """Return the columns with one of some fields, unless they are empty and were not chosen."""
    return [d for d in drafts if d.field in fields and (d.values.count or d.basis == "choice")]


def _by_heading(draft: _Draft) -> None:
    heading, values = draft.heading, draft.values
    for field in heading.fields:
        if field == "map_key":
            if not values.are_lower_case or values.contradict(field):
                continue
            field = "tags"
        elif field == "tags" and values.are_coded_titles:
            field = "code"
        elif field == "place" and values.place_field() == "address":
            field = "address"
        elif values.contradict(field) or _is_unconfirmed(draft, field):
            continue
        is_last_resort = bool(heading.topics & {"county", "unit", "link"})
        draft.take(field, "heading", 2 * (not heading.is_exact) + is_last_resort)
        return


def _is_unconfirmed(draft: _Draft, field: str) -> bool:
    """Whether a heading is too vague for a field that its values do not show."""
    heading, values = draft.heading, draft.values
    if field in ADDRESS_FIELDS and not heading.is_exact:  # "Road class", "State funding"
        return not (values.are_postcodes if field == "postcode" else values.place_field())
    if field in ("latitude", "longitude") and not heading.is_exact:
        return not values.are_degrees
    if field == "closed":  # "Cases closed"
        return not heading.is_exact
    if field == "tags" and "register" in heading.topics:
        return values.share_of_trades < 0.2
    if field == "tags" and "tags" not in heading.topics:  # "Payment type"
        return not (heading.is_exact or values.are_trades)
    return False


def _by_contacts(drafts: Sequence[_Draft]) -> None:
    for draft in drafts:
        if draft.is_open and (
            field := draft.values.contact_field(is_numbering=is_numbering(draft.heading))
        ):
            draft.take(field, rank=4)
    axes = {m[1]: d for d in drafts if d.is_open and (m := _AXIS.fullmatch(d.title.lower()))}
    if not _having(drafts, "latitude") and all(
        axis in axes and axes[axis].values.are_degrees for axis in "xy"
    ):
        axes["y"].take("latitude")
        axes["x"].take("longitude")


def _websites(drafts: Sequence[_Draft]) -> None:
    """Tell the businesses' own sites from their pages in the directory that listed them."""
    found = [draft for draft in _having(drafts, "website") if draft.basis != "choice"]
    listed = [draft for draft in found if draft.values.are_on_one_host]
    for draft in listed:
        # A chain's branches also share a host, and then the heading is right.
        if "website" not in draft.heading.topics or len(listed) < len(found):
            draft.take("profile_url", rank=draft.rank)


def _by_places(drafts: Sequence[_Draft]) -> None:
    for draft in drafts:
        field = draft.values.place_field() if draft.is_unexplained else None
        same = ("place", "locality") if field in ("place", "locality") else (field or "",)
        if field and not _having(drafts, *same):
            draft.take(field)
    for before, draft, after in zip([None, *drafts], drafts, [*drafts[1:], None], strict=False):
        beside = {each.field for each in (before, after) if each}
        if not beside & {"locality", "region", "address"} or not draft.is_open:
            continue
        is_number = draft.heading.topics == {"number"} and draft.heading.is_exact
        is_after_street = before is not None and before.field == "address"
        if draft.is_unexplained and draft.values.are_postcodes:
            if beside & {"locality", "region"} and not _having(drafts, "postcode"):
                draft.take("postcode")
        elif is_number and is_after_street and draft.values.share(lambda x: len(x) < 7) > 0.9:
            draft.take("house_number")  # "Straße, Nr."


def _name_rank(draft: _Draft) -> int:
    topics = draft.heading.topics
    if not draft.heading.is_exact:
        return _LOOSE_NAME - ("name" in topics)
    for rank, topic in ((5, "alias"), (4, "legal"), (1, "trading"), (4, "holder")):
        if topic in topics and not (topic == "holder" and "name" in topics):
            return rank
    if "business" in topics:
        return 0 if "name" in topics else _BARE_BUSINESS
    return _PLAIN_NAME if "name" in topics else _LOOSE_NAME - 1


def _names(drafts: Sequence[_Draft]) -> None:
    """Choose the column of names, and those that stand in where it is empty."""
    named = [draft for draft in drafts if draft.field == "name"]
    for draft in named:
        draft.take(OTHER, "heading", _name_rank(draft))
    best = _best_headed(named)
    others = [d for d in drafts if (d.is_unexplained or d in named) and d is not best]
    likeness = {d: x for d in others if (x := d.values.likeness_to_names) is not None}
    rival = max(
        likeness, key=lambda d: likeness[d] + (d in named) - d.values.are_people, default=None
    )
    if best and rival and best.rank >= _BARE_BUSINESS and best.values.are_people:
        # They are the contacts, if another column clearly has businesses.
        is_clear = rival.values.have_legal_forms or (rival in named and rival.heading.is_exact)
        best = rival if is_clear and not rival.values.are_people else best
    elif rival and not best:
        has_contacts = _having(drafts, *CONTACT_FIELDS, "point", "latitude")
        is_left = has_contacts and not _having(drafts, "family_name")
        best = rival if likeness[rival] >= 0.25 or rival in named or is_left else None
    if not best:
        return
    for draft in drafts:
        topics = draft.heading.topics
        if draft in named and draft.heading.is_exact and topics & {"alias", "legal", "trading"}:
            draft.take("name", "heading", draft.rank)
        elif draft.field in ("given_name", "family_name") and draft.basis != "choice":
            draft.take(OTHER)
    best.take("name", "heading" if best in named else "values", -1)


def _best_headed(named: Sequence[_Draft]) -> _Draft | None:
    varied = [d for d in named if d.values.variety >= 0.5 and not d.values.are_people]

    def order(draft: _Draft) -> tuple[int, ...]:
        # One value in many rows is the list's owner, or a brand.
        is_repeated = bool(varied) and draft.values.count > 3 and draft.values.variety <= 0.3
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
        if best and is_evident and draft.values.variety > best.values.variety + 0.1:
            return draft
    return best


def _by_wording(drafts: Sequence[_Draft]) -> None:
    """Find what the businesses do, where no heading says."""
    is_told = bool(_having(drafts, "description", "tags", "code"))
    for draft in drafts:
        if not draft.is_open:
            continue
        if draft.values.are_coded_titles and draft.values.are_trades:
            draft.take("code")
        elif draft.is_unexplained and not is_told:
            if draft.values.are_prose:
                draft.take("description")
            elif draft.values.are_trades:
                draft.take("tags")


def _drop_weaker(drafts: Sequence[_Draft]) -> None:
    """Beside "Phone", a column such as "Warehouse phone" may be anybody's."""
    sure = {d.field for d in drafts if d.values.count and d.rank < 2}
    best_site = min((d.rank for d in _having(drafts, "website")), default=0)
    for draft in drafts:
        if draft.basis == "choice" or draft.field in ("name", "code", "tags", IGNORE):
            continue
        if (draft.rank >= 2 and draft.field in sure) or (
            draft.field == "website" and draft.rank > best_site and draft.values.count
        ):
            draft.take(OTHER)


def _with_own_region(plan: ColumnPlan, sample: Sequence[Sequence[str]]) -> ColumnPlan:
    """If most rows show one country and none another, the other rows' phones are there too."""
    if plan.regions or "phone" not in plan.fields or "country" in plan.fields:
        return plan
    addresses = [plan.read(row).address for row in sample[:_REGION_ROWS]]
    countries = Counter(each.country for each in addresses if each and each.country)
    is_one = len(countries) == 1 and countries.total() > len(addresses) / 2
    return replace(plan, regions=tuple(countries)) if is_one else plan
