"""Choosing a field for each column: by its heading, by its values, and by the other columns."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from whodoes.extract.columns.cells import clean
from whodoes.extract.columns.choices import Choices, chosen_fields
from whodoes.extract.columns.drafts import Draft, having
from whodoes.extract.columns.headings import (
    ADDRESS_FIELDS,
    MAX_HEADING,
    is_numbering,
    read_heading,
)
from whodoes.extract.columns.naming import choose_names
from whodoes.extract.columns.plan import CONTACT_FIELDS, IGNORE, OTHER, Column, ColumnPlan
from whodoes.extract.columns.values import Values
from whodoes.extract.lexicon import TEXT
from whodoes.extract.qualifying.labelled import field_headed, read_value
from whodoes.model.own_columns import own_columns

SAMPLE_ROWS = 200

_AXIS = re.compile(
    r"(?:.*[._ ])?(?:(?P<x>x|länge|laenge)|(?P<y>y|breite))(?:[_ ]?(?:coord|koord|wgs)\w*)?"
)
_LONGITUDE_FIRST = re.compile(r"(?i)(?:lon|lng).*lat|geometry.coordinates")
_STATUS = re.compile(r"(?i)status")
_REGION_ROWS = 30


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
        drafts.append(Draft(title, read_heading(heading), Values(cells, regions), example))
    for at in own_columns(titles):
        drafts[at].take(IGNORE, "choice")
    for rank, (at, field) in enumerate(chosen_fields(choices, titles).items()):
        drafts[at].take(field, "choice", rank)

    closed = {field for field, _ in choices}
    for draft in drafts:
        if draft.basis != "choice":
            _by_heading(draft)
    _by_contacts(drafts)
    _positions(drafts)
    _websites(drafts)
    _by_places(drafts)
    if "name" not in closed:
        choose_names(drafts)
    _by_wording(drafts)
    _by_qualifications(drafts, sample, regions)
    _cards(drafts)
    _ticks(drafts)
    _groups(drafts)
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


def _by_heading(draft: Draft) -> None:
    heading, values = draft.heading, draft.values
    if _STATUS.search(draft.title) and values.tell_of_closing:
        draft.take("closed")
        return
    if heading.starts_with_name and values.are_named_cards:  # "Company / Address"
        draft.take("name", "heading")
        return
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


def _is_unconfirmed(draft: Draft, field: str) -> bool:
    """Whether a heading is too vague for a field that its values do not show."""
    heading, values = draft.heading, draft.values
    if field == "area_code":
        return not values.are_area_codes
    if field == "house_number" and values.count and not values.have_digits:  # a building's name
        return True
    if field in ("house_number", "street_part") and not heading.is_exact:
        return True
    if field in ADDRESS_FIELDS and not heading.is_exact:  # "Road class", "State funding"
        return not (values.are_postcodes if field == "postcode" else values.place_field())
    if field in ("latitude", "longitude") and not heading.is_exact:
        return not values.are_degrees
    if field == "closed":  # "Cases closed"
        return not heading.is_exact
    is_of_holder = {"holder", "kind"} <= heading.topics  # "Account type"
    if field == "tags" and (is_of_holder or "register" in heading.topics):
        return values.share_of_trades < 0.2
    if field == "tags" and "tags" not in heading.topics:  # "Payment type"
        return not (heading.is_exact or values.are_trades)
    return False


def _by_contacts(drafts: Sequence[Draft]) -> None:
    for draft in drafts:
        if draft.is_open and (
            field := draft.values.contact_field(is_numbering=is_numbering(draft.heading))
        ):
            draft.take(field, rank=4)


def _positions(drafts: Sequence[Draft]) -> None:
    """Find degrees under "X" and "Y", and tell which of a pair is the latitude."""
    axes = {m.lastgroup: d for d in drafts if d.is_open and (m := _AXIS.fullmatch(d.title.lower()))}
    if not having(drafts, "latitude") and all(
        axis in axes and axes[axis].values.are_degrees for axis in "xy"
    ):
        axes["y"].take("latitude")
        axes["x"].take("longitude")
    pair = [
        d for x in ("latitude", "longitude") for d in having(drafts, x)[:1] if d.basis != "choice"
    ]
    if pair[1:] and pair[0].values.beyond_the_poles(0) > 0.5 > pair[1].values.beyond_the_poles(0):
        pair[0].take("longitude")
        pair[1].take("latitude")
    for draft in having(drafts, "point"):
        if draft.basis != "choice" and _has_longitude_first(draft):
            draft.take("lon_lat", draft.basis, draft.rank)


def _has_longitude_first(draft: Draft) -> bool:
    first, second = map(draft.values.beyond_the_poles, (0, 1))
    if first != second:
        return first > second
    # An array of "coordinates" follows GeoJSON. Any other pair follows speech.
    is_array = "\n" in draft.example and draft.title.lower().endswith("coordinates")
    return is_array or bool(_LONGITUDE_FIRST.search(draft.title))


def _websites(drafts: Sequence[Draft]) -> None:
    """Tell the businesses' own sites from their pages in the directory that listed them."""
    found = [draft for draft in having(drafts, "website") if draft.basis != "choice"]
    listed = [draft for draft in found if draft.values.are_on_one_host]
    for draft in listed:
        # A chain's branches also share a host, and then the heading is right.
        if "website" not in draft.heading.topics or len(listed) < len(found):
            draft.take("profile_url", rank=draft.rank)


def _by_places(drafts: Sequence[Draft]) -> None:
    for draft in drafts:
        field = draft.values.place_field() if draft.is_unexplained else None
        same = ("place", "locality") if field in ("place", "locality") else (field or "",)
        if field and not having(drafts, *same):
            draft.take(field)
    for before, draft, after in zip([None, *drafts], drafts, [*drafts[1:], None], strict=False):
        is_before_phone = after is not None and after.field in ("phone", "fax")
        if draft.field == "area_code" and draft.basis != "choice" and not is_before_phone:
            draft.take(OTHER)
        beside = {each.field for each in (before, after) if each}
        if not beside & {"locality", "region", "address"} or not draft.is_open:
            continue
        is_number = draft.heading.topics == {"number"} and draft.heading.is_exact
        is_after_street = before is not None and before.field == "address"
        if draft.is_unexplained and draft.values.are_postcodes:
            if beside & {"locality", "region"} and not having(drafts, "postcode"):
                draft.take("postcode")
        elif is_number and is_after_street and draft.values.share(lambda x: len(x) < 7) > 0.9:
            draft.take("house_number")  # "Straße, Nr."


def _by_wording(drafts: Sequence[Draft]) -> None:
    """Find what the businesses do, where no heading says."""
    is_told = bool(having(drafts, "description", "tags", "code"))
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


def _cards(drafts: Sequence[Draft]) -> None:
    """Find cells that hold several contacts, as a map's pop-up or "Contact details" does."""
    if having(drafts, "phone") and having(drafts, "address"):
        return
    for draft in drafts:
        is_free = draft.is_open or draft.field in ("description", "email", "phone", "address")
        if is_free and draft.basis != "choice" and draft.values.are_cards:
            draft.take("card")


def _ticks(drafts: Sequence[Draft]) -> None:
    """Find a column for each trade, in which the businesses that do it are ticked."""
    found = [d for d in drafts if d.is_open and d.values.are_flags and "trade" in TEXT(d.title)]
    for draft in found if len(found) > 1 else ():
        draft.take("ticked")


def _groups(drafts: Sequence[Draft]) -> None:
    """A category that is written once, as in merged cells, is that of the rows below it too."""
    first, names = drafts[0] if drafts else None, having(drafts, "name")
    if not (first and names) or first.basis == "choice" or having(drafts, "context"):
        return
    is_trade = first.field == "tags" or (
        first.is_unexplained and first.values.share_of_trades > 0.5
    )
    is_sparse = 1 < first.values.count <= names[0].values.count / 2
    if is_trade and is_sparse and first.values.variety == 1 and first.values.start_filled:
        first.take("group")


def _by_qualifications(
    drafts: Sequence[Draft], sample: Sequence[Sequence[str]], regions: Sequence[str]
) -> None:
    """The cells must bear the heading out: a "Rating" of 8 is on an unknown scale."""
    for at, draft in enumerate(drafts):
        field = field_headed(draft.title)
        if not field or draft.basis == "choice" or draft.field != OTHER:
            continue
        cells = [cell for row in sample if at < len(row) and (cell := clean(row[at]))]
        read = (bool(read_value(field, cell, draft.title, regions)) for cell in cells)
        # Whether a number is valid may depend on the country in its row.
        needed = {"register_numbers": 0, "rating": 0.95}.get(field, 0.5)
        if not needed or sum(read) >= needed * len(cells):
            draft.take(field, "heading")


def _drop_weaker(drafts: Sequence[Draft]) -> None:
    """Beside "Phone", a column such as "Warehouse phone" may be anybody's."""
    sure = {d.field for d in drafts if d.values.count and d.rank < 2}
    best_site = min((d.rank for d in having(drafts, "website")), default=0)
    for draft in drafts:
        if draft.basis == "choice" or draft.field in ("name", "code", "tags", IGNORE):
            continue
        # "Local authority email", with one value in every row, is the publisher's.
        is_vague = not draft.heading.is_exact or "holder" in draft.heading.topics
        is_shared = draft.values.count > 3 and draft.values.variety <= 0.25
        # Beside a town, "Location" may be a room or a warehouse.
        is_no_town = (
            draft.field == "place" and "locality" in sure and not draft.values.place_field()
        )
        if (
            (is_no_town and "locality" not in draft.heading.topics)
            or (draft.rank >= 2 and draft.field in sure)
            or (draft.field == "website" and draft.rank > best_site and draft.values.count)
            or (draft.field in CONTACT_FIELDS and is_vague and is_shared)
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
