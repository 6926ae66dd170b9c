"""Correcting the fields of a provider, of one of its branches, or of one record.

A provider's fields pool those of its records. So an edit is logged against the records, and their
offices, that give the value which it replaces. A value that replaces none is the first branch's.
One record is corrected as a provider that has no other.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from sqlalchemy import Connection

from whodoes.catalog.decisions import read_decisions
from whodoes.catalog.field_edits import PERSON, edited_premises, premises_of
from whodoes.catalog.history import HistoryWriter, is_about, steps_where
from whodoes.catalog.inheriting import INHERITED
from whodoes.catalog.providers.edits import members_of, provider_of
from whodoes.catalog.providers.provider import Branch, Provider
from whodoes.catalog.records import rebuild_records, uncorrected
from whodoes.catalog.schema import history
from whodoes.catalog.serialization import dump
from whodoes.errors import Command, ConflictError, UsageError, unknown_name
from whodoes.model import FIELDS, FieldSpec, is_empty
from whodoes.providers.contacts import same_phone
from whodoes.providers.names import within_one_typo
from whodoes.review.typed_values import address_texts, read_address, read_values, stored_form
from whodoes.text.tokens import words

CORRECTABLE = {spec.key: spec for spec in FIELDS.values() if spec.correctable}

_CONTACTS = ("phone", "fax", "email")

_Place = tuple[int, int]
"""A record's id, and the number of one of its offices."""


class _List(NamedTuple):
    """The values that one record, or one of its offices, gives to a provider's list."""

    place: _Place
    values: Sequence[str]


def field_named(name: str) -> FieldSpec:
    """Return the correctable field with this name, in the singular or the plural."""
    key = name.casefold().replace("-", "_")
    for spelling in (key, f"{key}s", f"{key}es", key.removesuffix("s")):
        if spelling in CORRECTABLE:
            return CORRECTABLE[spelling]
    raise unknown_name("field", name, CORRECTABLE)


def branch_named(provider: Provider, name: str) -> Branch:
    """Return the branch with this address, or the only one whose address has these words."""
    wanted = set(words(name))
    found = [b for b in provider.branches if words(b.address.text) == words(name)] or [
        b for b in provider.branches if wanted and wanted <= set(words(b.address.text))
    ]
    if len(found) == 1:
        return found[0]
    listed = "; ".join(branch.address.text for branch in (found or provider.branches)[:10])
    fault = "several branches" if found else "no branch"
    raise UsageError(f"{provider.name} has {fault} at {name!r}. Its addresses: {listed or 'none'}.")


def branch_seen(connection: Connection, provider: Provider, address: str) -> Branch | None:
    """Return the branch that had this address, though people may have corrected that since."""
    by_address = {" ".join(b.address.text.split()): b for b in provider.branches}
    known = dict.fromkeys([" ".join(address.split())])
    if by_address.keys().isdisjoint(known):
        ours = is_about(connection, [entry.id for entry in provider.entries])
        for step in reversed(steps_where(connection, ours & (history.c.subject == "address"))):
            texts = [" ".join(text.split()) for text in (*step.before, *step.after)]
            if not known.keys().isdisjoint(texts):
                known |= dict.fromkeys(texts)
    found = next((by_address[text] for text in known if text in by_address), None)
    return found or (provider.branches[0] if len(provider.branches) == 1 else None)


def shown_values(provider: Provider, field: FieldSpec, branch: Branch | None = None) -> list[str]:
    if branch and field.name == "phones":
        return list(branch.phones)
    return field.texts(getattr(provider.record, field.name))


def correct_field(
    log: HistoryWriter,
    provider: Provider,
    field: FieldSpec,
    typed: Sequence[str],
    *,
    branch: Branch | None = None,
    replacing: str | None = None,
    was: Sequence[str] | None = None,
) -> None:
    """Give a field these values, or put them in place of the one value `replacing`.

    With `branch`, only its address or its phones are meant. `was` is what the author saw there.
    """
    if branch and field.name not in ("address", "phones"):
        raise UsageError(f"A branch has an address and phones. {field.label} is the provider's.")
    if field.kind == "address":
        branch = branch_named(provider, replacing) if replacing else branch
        if was is not None and not branch:
            branch = branch_seen(log.connection, provider, " ".join(was))
        seen = None if was is None else {"address": " ".join(was)}
        correct_address(log, provider, branch, {"address": " ".join(typed)}, seen, locks=True)
        return
    record = replace(provider.record, address=branch.address) if branch else provider.record
    old, new = shown_values(provider, field, branch), read_values(field, typed, record)
    if field.name == "name" and not new:
        raise UsageError("A record needs a name. To remove the record, use %s.", Command("forget"))
    successors = None
    if replacing is not None:
        named = read_values(field, [replacing], record)
        if len(named) != 1 or named[0] not in old:
            raise UsageError(f"{replacing!r} is not among its values: {' | '.join(old) or 'none'}.")
        successors = {named[0]: new}
        new = list(dict.fromkeys(x for value in old for x in successors.get(value, [value])))
    if was is not None and _squeezed(was) != _squeezed(old):
        if new == old:
            return
        raise ConflictError(field.label, old, new)
    is_locked = record.found_by.get(field.name) == PERSON and not (branch and provider.branches[1:])
    if new == old and not successors and is_locked:
        return
    if field.many:
        _correct_list(log, provider, field, branch, new, successors)
    else:
        value = getattr(provider.record, field.name)
        giving = [e.id for e in provider.entries if getattr(e.record, field.name) == value]
        ids = [_first_places(provider)[0][0]] if is_empty(value) else giving
        log.step("edit", field.key, record_id=ids[0], before=old, after=new, is_same=old == new)
        log.decide(ids, "correct", field.name, stored_form(field, "".join(new)))
        rebuild_records(log.connection, ids, None)


def correct_address(
    log: HistoryWriter,
    provider: Provider,
    branch: Branch | None,
    typed: Mapping[str, str],
    was: Mapping[str, str] | None = None,
    *,
    locks: bool = False,
) -> None:
    """Change the "address" of a branch, by default the first, or some of its parts.

    An office whose address is emptied goes, with its phones. `was` is what the author saw.
    With `locks`, an address that is given as it is holds against later crawls too.
    """
    branch = branch or next(iter(provider.branches), None)
    old = branch.address if branch else None
    shown = address_texts(old)
    if was is not None:
        seen = shown | dict(was)
        typed = {name: x for name, x in typed.items() if _squeezed([x]) != _squeezed([seen[name]])}
    if (new := read_address(old, typed)) == old and not (locks and typed):
        return
    texts = address_texts(new)
    for name in ("address", *typed) if was is not None and new != old else ():
        if _squeezed([seen[name]]) != _squeezed([shown[name]]):
            yours = typed.get(name) or (texts[name] if name not in typed else "")
            raise ConflictError(f"The {name}", _squeezed([shown[name]]), _squeezed([yours]))
    before, after = [shown["address"]], [texts["address"]]
    if before == after and new != old:  # a part that the text lacks
        changed = [name for name in shown if shown[name] != texts[name]]
        before, after = ([f"{n}: {x[n]}" for n in changed if x[n]] for x in (shown, texts))
    places = branch.places if branch else _first_places(provider)
    before, after = _squeezed(before), _squeezed(after)
    about: dict[str, Any] = {"record_id": places[0][0], "is_same": new == old}
    log.step("edit", "address", before=before, after=after, **about)
    _log_edits(
        log, provider, "address", {place: {"address": new and dump(new)} for place in places}
    )


def _squeezed(texts: Sequence[str]) -> list[str]:
    return [" ".join(text.split()) for text in texts if text.strip()]


def _first_places(provider: Provider) -> Sequence[_Place]:
    """Return those of the branch that is shown: the first, unless a filter chose another."""
    shown = [branch for branch in provider.branches if branch.address == provider.record.address]
    trading = min(provider.entries, key=lambda entry: entry.record.closed)
    return next((b.places for b in (*shown, *provider.branches)), [(trading.id, 0)])


def _correct_list(
    log: HistoryWriter,
    provider: Provider,
    field: FieldSpec,
    branch: Branch | None,
    new: Sequence[str],
    successors: Mapping[str, Sequence[str]] | None,
) -> None:
    old = shown_values(provider, field, branch)
    lists = [own for own in _lists(provider, field) if not branch or own.place in branch.places]
    # For each list, the value that the provider shows for each of its own.
    standing = {own.place: {x: _shown_for(field, x, old) for x in own.values} for own in lists}
    branch_at = {place: b.address.text for b in provider.branches for place in b.places}
    branches = {
        value: frozenset(
            branch_at[at] for at in branch_at if value in standing.get(at, {}).values()
        )
        for value in old
    }
    successors = successors or _successors(field, old, new, branches)
    placed = {value for values in successors.values() for value in values}
    home = branch.places if branch else _first_places(provider)
    edits = {}
    for place, values in lists:
        given = {x: [x] for x in new if x not in old and x not in placed and place in home}
        for value, shown in standing[place].items():
            if shown not in successors:
                given.setdefault(shown, []).append(value)
            given |= {x: [x] for x in successors.get(shown, ())}
        own = [x for shown in new for x in given.get(shown, ())]
        if own != list(values) or not new or new == old:
            edits[place] = {"old": list(values), "new": list(dict.fromkeys(own))}
    if not edits:  # only the order differs, and that is the order of the branches
        return
    before, after = [x for x in old if x not in new], [x for x in new if x not in old]
    if not (before or after):
        before, after = old, list(new)
    at = list(dict.fromkeys(branch_at[place] for place in edits if place in branch_at))
    where = {"branches": at} if provider.branches[1:] and field.kind in _CONTACTS else {}
    about: dict[str, Any] = {"is_same": old == new, **where}
    log.step("edit", field.key, record_id=min(edits)[0], before=before, after=after, **about)
    _log_edits(log, provider, field.name, edits)


def _lists(provider: Provider, field: FieldSpec) -> list[_List]:
    if field.name == "phones":
        return [
            _List((entry.id, office), premises.phones)
            for entry in provider.entries
            for office, premises in enumerate(premises_of(entry.record))
        ]
    return [_List((e.id, 0), field.texts(getattr(e.record, field.name))) for e in provider.entries]


def _shown_for(field: FieldSpec, value: str, shown: Sequence[str]) -> str:
    """A provider shows a number in its fullest spelling, and a text in place of its teaser."""
    if value not in shown and field.kind == "phone":
        return next((other for other in shown if same_phone(value, other)), value)
    if value not in shown and field.kind == "prose":
        start = " ".join(words(value))
        return next((other for other in shown if " ".join(words(other)).startswith(start)), value)
    return value


def _successors(
    field: FieldSpec, old: Sequence[str], new: Sequence[str], branches: Mapping[str, frozenset[str]]
) -> dict[str, list[str]]:
    """Return which new values were typed in place of which old ones.

    Raise `UsageError` where that would be a guess between the contacts of several branches.
    """
    removed, added = [x for x in old if x not in new], [x for x in new if x not in old]
    found: dict[str, list[str]] = {}

    def pair(gone: Sequence[str], come: Sequence[str]) -> None:
        """Values are left over only on one side. Those of a longer `come` follow the last pair."""
        for at, value in enumerate(come):
            found.setdefault(gone[min(at, len(gone) - 1)], []).append(value)
            added.remove(value)
        removed[:] = [value for value in removed if value not in gone]

    def is_one_place(values: Sequence[str]) -> bool:
        return len({branches[value] for value in values}) == 1

    for gone in list(removed):  # a typo that was mended
        near = [value for value in added if within_one_typo(gone, value)]
        if len(near) == 1 and sum(within_one_typo(near[0], other) for other in removed) == 1:
            pair([gone], near)
    if len(removed) > 1 and not is_one_place(removed):  # each was typed over
        for _, start, end, first, last in SequenceMatcher(
            a=old, b=new, autojunk=False
        ).get_opcodes():
            over = [value for value in old[start:end] if value in removed]
            typed = [value for value in new[first:last] if value in added]
            if over and typed and (len(over) == len(typed) or is_one_place(over)):
                pair(over, typed)
    if removed and added:
        if not (is_one_place(removed) or field.kind not in _CONTACTS or len(new) == 1):
            raise UsageError(
                f"{' and '.join(removed)} are of different branches, so it is not clear whose "
                f"{' and '.join(added)} should be. Change one branch at a time."
            )
        if is_one_place(removed):  # the records of that branch agree again
            return found | {gone: list(added) for gone in removed}
        pair(removed[:], added[:])
    return found


def _log_edits(
    log: HistoryWriter, provider: Provider, name: str, edits: Mapping[_Place, Mapping[str, Any]]
) -> None:
    ids = {record_id for record_id, _ in edits}
    found = {entry.id: entry.record for entry in provider.entries}
    found |= uncorrected(log.connection, ids)
    decided = read_decisions(log.connection, ids)
    members = members_of(log.connection, provider_of(log.connection, min(ids)))
    for (record_id, office), edit in edits.items():
        value = dict(edit)
        if name in INHERITED:  # only the records that join later inherit it
            value["members"] = members
        if name in ("address", "phones"):
            earlier = decided[record_id].edits if record_id in decided else ()
            place = edited_premises(found[record_id], earlier)[office]
            value["office"] = place.origin
            if name == "address":
                value["replaced"] = place.address and dump(place.address)
        log.decide([record_id], "edit", name, value)
    rebuild_records(log.connection, ids, None)
