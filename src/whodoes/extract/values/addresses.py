"""Putting an address together from the lines that it is spread over."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from whodoes.extract.html.layout import HEADINGS
from whodoes.extract.lexicon import LABELS, NOTHING, TEXT, Topics, words
from whodoes.extract.values import places
from whodoes.extract.values.cues import LOCATED, PLACED, WEB, cues_of
from whodoes.extract.values.emails import EMAIL
from whodoes.extract.values.entries import FieldLine
from whodoes.extract.values.gazetteer import names_a_place
from whodoes.extract.values.phones import TELEPHONE, find_numbers
from whodoes.providers.names import name_words, nearly_same_name, share_most_words

_MAX_PARTS = 8
_FOREIGN = frozenset({"phone", "email", "web", "price", "date", "hours", "rating", "generic"})
_STRENGTHS = {"street": 1.0, "postcode": 1.0, "road": 0.4, "place": 0.3}
_DANGLING = re.compile(
    rf"[\s,;(/–-]+(?:{TELEPHONE}|ph|phone|fax|call|e-?mail|toll free|web(?:se?ite|page)?|[tpfe])"
    r"(?: us)?(?: on| at)?[.: ]*$| [–-] \w+: ?$",
    re.IGNORECASE,
)
_NO_ADDRESS = re.compile(
    r"(?i)[<>={}\\]|^\D*?(?:©|copyright)\D*\d{4}(?: ?[–-] ?\d{4})?\D*$|^[^,]*:$"
)
_COPYRIGHT = re.compile(
    r"(?i)^(?:©|\(c\)|copyright\b)(?:.{0,100}?\. (?=\d)|(?:[ ©–-]*(?:19|20)\d\d\b)+ )"
)
_SEAT = re.compile(r"(?i)\b(?:registered (?:office|address)|siège social)(?: address)?(?: ?:)? ")
_SMALL_PRINT = re.compile(
    r"(?i) \(?(?:registered|all rights|alle rechten?|tous droits|todos los derechos|privacy"
    r"|mentions légales|impressum|aviso legal|amtsgericht|hr[ab]|get directions|view map)\b"
)
_ICON_OR_REMARK = re.compile(r"^[^\w\s(#〒\"'«“„]+\s*|^\([^()\d]{1,40}\), ")
_PLACED_AT = re.compile(r" (?:at|in|au|à|en|em|in der) (?=[A-Z\d])")
_LEADING_NAME = re.compile(r"[^\d,]{3,60}(?:, (?:Inc|LLC|Ltd)\.?)?, ")
_BEFORE_THE_PLACE = re.compile(r"[^\d,]{3,60}(?:, | [–-] | (?=\d+ \w))")
_DIVIDER = re.compile(r",| [–-] ")
_CLAUSE_END = r"(?:,|(?<=[A-Z\d]{3}|[a-z]{3})\.(?! No)| [–-]) "
_NUMBERED_PART = re.compile(rf"{_CLAUSE_END}((?:(?!{_CLAUSE_END})[^\d,]){{2,20}})\d{{3}} ?\d{{3}}")
_INSIDE_A_BUILDING = re.compile(r"(?i)\b(?:level|floor|unit|building|sector)\b")
_BARE_POSTCODE = re.compile(r"(?!(?:19|20)\d\d$)\d{4,6}")
_DISTANCE = re.compile(r"\(?[\d.,]+ ?(?:k?m|mi|miles?)(?: away)?\)?")
_TOWN = r"(?:[^\W\da-z][\w'’-]{0,30}(?:,? (?=[^\W\da-z]))?){1,5}"
_BASED_IN = re.compile(
    r"\b(?i:(?:based|located|headquartered|situated) in|headquarters:|location:|sitz in"
    rf"|(?:basée?|située?) à|sede (?:en|em|a)|gevestigd in) ({_TOWN})"
)
_IN_PROSE = re.compile(
    r"\b(?:(?:\d{1,5}[\w-]{0,4},? (?:[A-Z\d][\w.'’-]{0,20} ){1,4}"
    r"(?:St|Street|Ave|Avenue|Rd|Road|Blvd|Boulevard|Dr|Drive|Lane|Ln|Way|Hwy|Highway|Place|Pkwy"
    r"|Parkway|Square|Court|Terrace|Parade|Crescent|Quay)|P\.? ?O\.? Box \d+)\b(?:\.(?=,))?"
    r"|[A-ZÄÖÜ][\w-]{2,30}(?:stra(?:ß|ss)e|str\.|weg|platz|gasse|allee|straat|laan|gatan)"
    r" \d{1,4}[a-z]?\b"
    r"|\d{1,4},? (?:rue|avenue|boulevard|quai|place|chemin)"
    r" (?:(?:d[eu]s?|la) |[dl]['’]){0,2}[A-ZÉ][\w-]+"
    r"|(?:Via|Viale|Piazza|Corso|Calle|Avenida|Rua) (?:[^\W\d]{1,20}\.? ){0,3}[A-Z]\w+,? \d{1,4}\b"
    r")(?:,? (?:#|[A-Z\d])[\w'’-]*){0,9}"
)


@dataclass(frozen=True, slots=True)
class FoundAddress:
    text: str
    entries: Sequence[FieldLine]
    """The lines that hold nothing else of use."""
    strength: float


def find_addresses(entries: Sequence[FieldLine]) -> Iterator[FoundAddress]:
    """Yield each address, grown from a line that is surely part of one."""
    entries = [entry for at, entry in enumerate(entries) if not _interrupts(entries, at)]
    end = 0
    for at, entry in enumerate(entries):
        if at < end or not _is_seed(entry):
            continue
        start = at
        while start > max(end, at - 3) and _belongs_before(
            entries[start - 1], entries[start : at + 1]
        ):
            start -= 1
        end, last = at + 1, min(len(entries), start + _MAX_PARTS)
        while end < last and _belongs_after(entries[start:end], entries[end : end + 3]):
            end += 1
        parts = _without_headings(entries[start:end])
        if text := joined(parts):
            strength = sum(_STRENGTHS.get(cue, 0) for cue in _cues(parts))
            strength -= 0.2 * all(part.line.link for part in parts)  # "Route 66" may be a button
            floor = 1.0 if _is_called_an_address(parts, text) else 0.3
            strength = min(strength, 0.5) if _is_doubtful(parts, text) else strength
            yield FoundAddress(text, parts, min(max(strength + 0.3 * (len(parts) > 1), floor), 2))


def _without_headings(parts: Sequence[FieldLine]) -> Sequence[FieldLine]:
    """One class name may cover an office's title and buttons, as well as its address."""
    street = next((at for at, part in enumerate(parts) if "street" in part.cues), 0)
    for at in reversed(range(street)):
        part = parts[at]
        is_named = places.may_be_premises(part.text) or any(map(str.isdigit, part.text))
        if part.line.block.tag in HEADINGS or not (is_named or part.cues & PLACED):
            return parts[at + 1 :] if "postcode" in _cues(parts[street:]) else parts
    return parts


def without_name(text: str, name: str) -> str:
    """Return an address without the name of its business before it."""
    head = _BEFORE_THE_PLACE.match(text)
    rest, own = text[head.end() :] if head else "", name_words(name)
    theirs = name_words(head[0]) if head and _DIVIDER.search(rest) else ()
    is_named = nearly_same_name(theirs, own) or (theirs[1:] and share_most_words(theirs, own))
    is_named = is_named and not places.may_be_street(_DIVIDER.split(text)[0])
    return rest if is_named else text


def _is_called_an_address(parts: Sequence[FieldLine], text: str) -> bool:
    """Class names and icons mislead, so the text must also have a number or a known place."""
    labels = {part.label for part in parts}
    has_number = any(map(str.isdigit, text))
    if "address" in labels:
        return has_number or bool(_cues(parts) & PLACED) or names_a_place(text)
    return "place" in labels and bool(re.search(r", \d+, ", text))


def _is_doubtful(parts: Sequence[FieldLine], text: str) -> bool:
    """Whether a postcode lacks its town, as in "1000GB Disk", or a floor lacks its street."""
    cues = _cues(parts) & PLACED
    if cues == {"postcode"}:
        return not ("," in text or names_a_place(text) or places.parse_address(text).region)
    is_floor = cues == {"street"} and _INSIDE_A_BUILDING.search(text)
    return bool(is_floor) and not places.has_street(_INSIDE_A_BUILDING.sub("", text))


def best_address(found: Sequence[FoundAddress]) -> FoundAddress | None:
    """Return the fullest address, with its town if that stands apart from it."""
    best = max(found, key=lambda address: address.strength, default=None)
    if best is None or (best.strength >= 2 and "postcode" in cues_of(best.text)):
        return best
    best = _with_street(best, found)
    is_bare = "," not in best.text and not cues_of(best.text) & {"postcode", "place"}
    for other in found[:_MAX_PARTS]:
        first = other.entries[0]
        is_near = abs(first.line.index - best.entries[0].line.index) < _MAX_PARTS
        is_new = not set(words(other.text)) & set(words(best.text))
        is_new = is_new and "," not in other.text and best.text.count(",") < 2
        is_apart = other.text not in best.text if is_bare else is_new and _is_labelled(first)
        if is_near and is_apart and "street" not in cues_of(other.text):
            is_bare = False
            best = FoundAddress(
                f"{best.text}, {other.text}", [*best.entries, *other.entries], best.strength
            )
    return best


def _with_street(best: FoundAddress, found: Sequence[FoundAddress]) -> FoundAddress:
    """Put the street before a town, where another field of their card stands between the two."""
    first = best.entries[0]
    if first.name is None or "street" in _cues(best.entries) or places.may_be_street(first.text):
        return best
    for other in found[:_MAX_PARTS]:
        is_near = abs(other.entries[0].line.index - first.line.index) < _MAX_PARTS
        is_street = _cues(other.entries) & PLACED == {"street"} or places.may_be_street(other.text)
        if other is not best and is_near and is_street and "," not in other.text:
            entries = [*other.entries, *best.entries]
            return FoundAddress(f"{other.text}, {best.text}", entries, best.strength)
    return best


def _is_labelled(entry: FieldLine) -> bool:
    """Whether a line is a place in a column of a card, as a country is beside a town."""
    return entry.name is not None and entry.label in ("address", "place")


def town_in_prose(entries: Sequence[FieldLine]) -> FoundAddress | None:
    for entry in entries:
        found = _BASED_IN.search(entry.text[:2_000])
        if found and (found[0] == entry.text or names_a_place(found[1])):
            return FoundAddress(found[1], (), 0.3)
    return None


def address_in_prose(entries: Sequence[FieldLine]) -> FoundAddress | None:
    for entry in entries:
        if "prose" in entry.cues and (found := _IN_PROSE.search(entry.text[:2_000])):
            return FoundAddress(_without_contacts(found[0]), (), 1)
    return None


def _cues(parts: Sequence[FieldLine]) -> Topics:
    """A postcode on a line of its own shows only beside its town."""
    cues = NOTHING.union(*(part.cues for part in parts))
    is_split = "postcode" not in cues and any(part.text.isdigit() for part in parts[1:])
    if is_split and places.find_postcode(", ".join(part.text for part in parts)):
        return cues | {"postcode"}
    return cues


def _interrupts(entries: Sequence[FieldLine], at: int) -> bool:
    """Whether a phone stands between a street and its town, as it does in two columns."""
    if (
        not 0 < at < len(entries) - 1
        or entries[at].cues & PLACED
        or "phone" not in entries[at].cues
    ):
        return False
    before, after = (entry.cues & PLACED for entry in (entries[at - 1], entries[at + 1]))
    return before == {"street"} and bool(after) and "street" not in after


def _is_seed(entry: FieldLine) -> bool:
    if entry.cues >= LOCATED and entry.label != "area":
        return True
    if entry.label in ("hours", "area", "number", "review") or len(entry.text) > 250:
        return False
    if entry.cues & LOCATED:
        return True
    if entry.label in ("address", "place"):
        is_sentence = "prose" in entry.cues and (entry.label == "place" or entry.text[-1] == ".")
        is_sentence = is_sentence and not (names_a_place(entry.text) and entry.text[-1] != ".")
        return not entry.cues & (_FOREIGN - {"date"}) and not is_sentence
    return bool(entry.cues & PLACED) and not entry.cues & {"legal", "trade", "generic"}


def _is_part(entry: FieldLine) -> bool:
    """Whether a line could be a town, a building or a postcode."""
    if entry.label not in (None, "address", "place", "description", "business", "name"):
        return False
    if entry.text in places.STATES:
        return True
    if len(entry.text) < 11 and not any(map(str.isalpha, entry.text)):
        return not entry.cues & {"phone", "price"}
    return (
        len(entry.text) < 50
        and not entry.cues & (_FOREIGN | {"prose", "legal", "role", "goods"})
        and (not entry.text[0].islower() or "place" in entry.cues)
        and ":" not in entry.text
        and entry.line.block.tag not in HEADINGS
    )


def _belongs_before(entry: FieldLine, parts: Sequence[FieldLine]) -> bool:
    """Whether a line holds the street, or the town, that the lines after it lack."""
    first = parts[0]
    if not _is_part(entry) or first.line.breaks > 1 or entry.text.endswith("!"):
        return False
    if places.may_be_street(entry.text) or "road" in entry.cues:
        return not places.may_be_street(first.text) or "postcode" in first.cues or not first.cues
    if any("street" in part.cues for part in parts) or not are_close(entry, first):
        return False
    if "road" in first.cues:
        return entry.text[0].isdigit()
    if first.nth or not (first.line.breaks or "postcode" in first.cues):
        # Beside its town, a card often names its trade.
        return names_a_place(entry.text) or places.may_be_premises(entry.text)
    lacks_town = len(parts) == 1 and len(first.text.split()) <= 2 and first.cues != {"place"}
    lacks_town = lacks_town and first.text[-1].isalnum() and not first.text[-1].islower()
    is_inside = (
        len(parts) == 1
        and "postcode" in first.cues
        and entry.line.block is first.line.block
        and (entry.line.index > first.line.block.start or first.line.block.tag == "td")
    )
    return is_inside or ((lacks_town or not first.line.breaks) and "trade" not in entry.cues)


def _belongs_after(parts: Sequence[FieldLine], ahead: Sequence[FieldLine]) -> bool:
    last, entry = parts[-1], ahead[0]
    cues = _cues(parts)
    if entry.line.breaks > 1 or last.cues & {"phone", "email"} or entry.text == last.text:
        return False
    if _DISTANCE.fullmatch(entry.text):
        return False
    if entry.cues & LOCATED:
        is_another = "postcode" in cues and ("postcode" in entry.cues or "street" in cues)
        is_another = is_another or (cues & PLACED == {"place"} and entry.cues >= LOCATED)
        is_ended = "street" in cues and "," in last.text and places.is_place(last.text)
        is_another = is_another or (is_ended and "street" in entry.cues)
        return not is_another and "hours" not in entry.cues
    is_whole = cues >= LOCATED and not last.text[-1].isdigit()
    if entry.label in ("address", "place") and not is_whole:
        return _is_part(entry) or _is_seed(entry)
    if not _is_part(entry):
        return False
    if "place" in entry.cues or (names_a_place(entry.text) and "postcode" not in cues):
        return True
    is_code = entry.text in places.STATES or _BARE_POSTCODE.fullmatch(entry.text)
    if is_code and "postcode" not in cues and entry.line.block.parent is last.line.block.parent:
        return True
    if "postcode" in cues:
        is_beside = are_close(last, entry) or names_a_place(entry.text)
        return last.text[0].isdigit() and len(last.text) < 10 and is_beside
    if _leads_to_the_end(ahead):
        return True
    return are_close(last, entry) and not entry.cues & {"trade"} and "place" not in cues


def _leads_to_the_end(entries: Sequence[FieldLine]) -> bool:
    """Whether nothing but parts of an address stand before a postcode or a country."""
    for entry in entries:
        if entry.cues & {"postcode", "place", "road"}:
            return not {"street", "postcode"} <= entry.cues
        if not _is_part(entry) and "street" not in entry.cues:
            break
    return False


def are_close(one: FieldLine, other: FieldLine) -> bool:
    """Whether two lines share a block, or stand in like blocks side by side."""
    first, second = one.line.block, other.line.block
    are_twins = first.parent is second.parent and first.classes == second.classes
    return first is second or (are_twins and first.tag == second.tag != "td")


def joined(parts: Sequence[FieldLine]) -> str:
    text = ""
    if any(parts[0].text in part.text for part in parts[1:]) and not parts[0].text.isdigit():
        parts = parts[1:]  # a card may show its town over its full address
    for part in parts:
        if piece := _without_contacts(_without_prose(part.text)).strip(" ,|·•–-"):
            is_on_row = not (part.line.breaks or part.nth) and (
                piece[0].isdigit() or text[-1:].isdigit()
            )
            text += piece if not text else f" {piece}" if is_on_row else f", {piece}"
    if (after := _SMALL_PRINT.search(text)) and "postcode" in cues_of(text[: after.start()]):
        text = text[: after.start()].rstrip(" ,;./–-")
    if (last := _NUMBERED_PART.search(text)) and "number" in LABELS(last[1]):
        text = text[: last.start()]  # a licence or a registration
    name = _LEADING_NAME.match(text)
    if name and "legal" in TEXT(name[0]) and not places.has_street(name[0]):
        text = text[name.end() :] if cues_of(text[name.end() :]) & LOCATED else text
    return text if any(map(str.isalpha, text)) else ""


def _without_prose(text: str) -> str:
    """Return the address in a text that introduces it, or that goes on as a sentence."""
    if _NO_ADDRESS.search(text):
        return ""
    text = _ICON_OR_REMARK.sub("", _COPYRIGHT.sub("", text))
    if (seat := _SEAT.search(text)) and cues_of(text[seat.end() :]) >= LOCATED:
        text = text[seat.end() :]
    head, _, tail = text.partition(": ")
    if tail and not any(map(str.isdigit, head)) and cues_of(tail) & LOCATED:
        text = tail
    if not places.is_sentence(text):
        return text
    if found := _IN_PROSE.search(text):
        return found[0]
    clauses = re.split(r", | [–—(-]|(?<=\w{4})\. ", text)
    kept = ", ".join(x.strip() for x in takewhile(lambda x: not places.is_sentence(x), clauses))
    if cues_of(kept) & LOCATED:
        return kept
    ending = _PLACED_AT.split(text, maxsplit=1)[-1].removesuffix(".")
    return ending if cues_of(ending) & PLACED and not places.is_sentence(ending) else ""


def _without_contacts(text: str) -> str:
    """Return the address on a line that it shares with a name, phones or a web address."""
    if not cues_of(text) & {"phone", "email", "web", "legal"} and not re.search("[|·•]|:$", text):
        return text
    for number in reversed(find_numbers(text)):
        if number.is_evident:
            text = f"{text[: number.start]}|{text[number.end :]}"
    text = WEB.sub("|", EMAIL.sub("|", text))
    pieces = [_DANGLING.sub("", piece).strip(" ,;–-(") for piece in re.split("[|·•]", text)]
    located = [at for at, piece in enumerate(pieces) if cues_of(piece) & PLACED]
    if not located:
        return pieces[0]
    parts = ", ".join(filter(None, pieces[located[0] : located[-1] + 1])).split(", ")
    while len(parts) > 1 and "legal" in (cues := cues_of(parts[0])) and not cues & PLACED:
        del parts[0]
    return ", ".join(parts)
