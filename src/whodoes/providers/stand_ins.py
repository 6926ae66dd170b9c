"""Telling a changed page from a stand-in, such as a maintenance, login or parking page.

A stand-in may yield records too. They are judged by how they compare with the page's earlier
records, never by their wording.
"""

from collections.abc import Collection

from whodoes.model import Record
from whodoes.providers.renames import Detail, details_of, own_words


def is_remnant(old: Record, new: Record) -> bool:
    """Whether a page about one business still names it, but has lost most of what it said."""
    if old.kind not in ("company", "profile") or new.kind == "card":
        return False
    had, has = _contact_fields(old), _contact_fields(new)
    said, says = own_words(old), own_words(new)
    is_other_text = 2 * len(set(said) & set(says)) < len(set(said))
    if had and _contacts(old).isdisjoint(_contacts(new)):
        return is_other_text or not (said or has)
    if has - had:
        return False
    return is_other_text and (has < had or (3 if has else 2) * len(says) < len(said))


def could_replace(earlier: Collection[Record], records: Collection[Record]) -> bool:
    """Whether businesses that are all new to a page are of the sort that it showed before."""
    kinds = {"card", *(record.kind for record in earlier)} - {"company"}
    if not (alike := [record for record in records if record.kind in kinds]):
        return False
    if _mostly([bool(_contact_fields(record)) for record in alike]):
        return True
    if _mostly([bool(_contact_fields(record)) for record in earlier]):
        return False
    return not {_form(record) for record in earlier}.isdisjoint(map(_form, alike))


def _contact_fields(record: Record) -> set[str]:
    return {name for name in ("phones", "emails", "address") if getattr(record, name)}


def _contacts(record: Record) -> set[Detail]:
    return {detail for detail in details_of(record) if detail[0] != "text"}


def _form(record: Record) -> tuple[object, ...]:
    return record.kind, bool(record.descriptions), bool(record.profile_url), bool(record.website)


def _mostly(answers: Collection[bool]) -> bool:
    return 2 * sum(answers) >= len(answers)
