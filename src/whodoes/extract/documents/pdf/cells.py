"""What a piece of a PDF's table holds, and the fields that are stacked in one cell."""

import re
from collections.abc import Sequence

from whodoes.extract.columns.header_rows import known_fields
from whodoes.extract.documents.pdf.text import Piece, Style
from whodoes.extract.values.cues import LOCATED, cues_of
from whodoes.extract.values.labels import split_label
from whodoes.extract.values.phones import find_numbers

_CODE = re.compile(r"[A-Z]{0,4}[ #-]?\d[\d./-]*[A-Z]?")
_HOUSE_NUMBER = re.compile(r"[1-9]\d{0,3} [^\W\d]")
_LABELLED = re.compile(r"([^\W\d][^:]{1,24}):(?!//)\s*(.*)")
_WHOLE_DOMAIN = re.compile(r"(?i)\w(?<!www)\.(?:com|org|net|co\.uk)$")
HEADINGS = {
    "phone": "Phone",
    "fax": "Fax",
    "email": "Email",
    "web": "Website",
    "street": "Address",
}


def kind_of(text: str) -> str:
    if "@" in text:
        return "email"
    cues = cues_of(text)
    if "web" in cues:
        return "web"
    if "phone" in cues and not cues & LOCATED:
        return "fax" if find_numbers(text)[0].label == "fax" else "phone"
    if _CODE.fullmatch(text):
        return "code"
    return "street" if cues & LOCATED else "text"


def parts_of(pieces: Sequence[Piece]) -> dict[str, str]:
    """Return a cell's text under "", and what is stacked below it under its kind or its label."""
    parts = {"": pieces[0].text}
    if not pieces[1:]:
        return parts
    first = last = kind_of(pieces[0].text)
    top = " ".join(piece.text for piece in pieces[:3])
    if first == "code" and _HOUSE_NUMBER.match(top) and "street" in cues_of(top):
        first = last = "street"  # a narrow column leaves the house number alone on its line
    key, style = "", pieces[0].style
    for piece in pieces[1:]:
        kind, text = kind_of(piece.text), piece.text
        is_broken = last in ("email", "web") and " " not in text and kind in ("text", "code", "web")
        is_broken = is_broken and not text.lower().startswith(("www.", "http"))
        is_broken = is_broken and not (text[0].isalnum() and _WHOLE_DOMAIN.search(parts[key]))
        is_broken |= (
            kind == "email" and " " not in parts[key] and last == "text" and parts[key][-1] in "._-"
        )
        if is_broken or parts[key].endswith("-"):
            parts[key] += " " * parts[key].endswith(" -") + text
            continue
        if (labelled := _LABELLED.fullmatch(text)) and split_label(text)[0] not in ("phone", "fax"):
            key, text = labelled[1], labelled[2]
            if "name" in known_fields([key]):  # which must not replace the name above it
                key = f"Notes ({key})"
        elif _starts_part(kind, last, piece.style, style) or (
            last == "street" and "prose" in cues_of(text)
        ):
            key = "" if kind == first != "text" else kind.replace("code", "text")
        else:
            kind = last
        glue = (
            "\n" if kind in ("phone", "fax", "email", "web") or kind_of(text) == "street" else " "
        )
        parts[key] = f"{parts[key]}{glue}{text}" if parts.get(key) else text
        last, style = kind, piece.style
    return parts


def _starts_part(kind: str, last: str, style: Style, last_style: Style) -> bool:
    if kind in HEADINGS:
        return kind != last
    return (
        last in ("phone", "fax", "email", "web")
        or (last, kind) == ("code", "text")
        or style != last_style
    )
