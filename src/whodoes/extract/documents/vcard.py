"""vCard 2.1, 3.0 and 4.0 (RFC 6350).

The lines are split here, because the library vobject ends a value at an unescaped comma, which
many programs write in "Acme, Inc.".
"""

import binascii
import logging
import quopri
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, NamedTuple, TextIO, cast
from unicodedata import normalize
from urllib.parse import unquote

from whodoes.errors import FileError
from whodoes.extract.documents.text_cards import qualifications_in
from whodoes.extract.html.data.items import Fields, to_record
from whodoes.extract.html.document import Document
from whodoes.extract.html.records import completed
from whodoes.extract.qualifying.language import read_language
from whodoes.extract.reader import MAX_STREAMED, RawDocument, Reader
from whodoes.extract.values.coordinates import NOWHERE, point
from whodoes.extract.values.websites import written_url
from whodoes.files import as_text, decode, encoding_of
from whodoes.model import Record

log = logging.getLogger(__name__)

MAX_LINE = 20_000
"""The rest of a longer property, which is nearly always a picture, is skipped."""
MAX_VALUES = 30

_PROPERTY = re.compile(r'([\w-]+\.)?([\w-]+)((?:;(?:[^:"]|"[^"]*")*+)?):(.*)', re.DOTALL)
_QUOTED_PRINTABLE = re.compile(r"[^:]*;[^:]*quoted-printable", re.IGNORECASE)
_OF_ADDRESS = re.compile(r'(?i);(geo|label)="([^"]*)"')
_CHARSET = re.compile(r"charset=[\w-]+")
_BASE64 = re.compile(r"encoding=b\b|base64")
_FOLD_IN_A_LETTER = re.compile(rb"(?<=[\x80-\xf4])\r*\n[ \t](?=[\x80-\xbf])")
_FILING = re.compile(r"(?:myContacts|starred)$|Imported (?:on )?\d")
"""Groups that Google Contacts makes."""
_BLOCK = 2**20
_WANTED = {
    *("FN", "N", "ORG", "TEL", "EMAIL", "URL", "ADR", "LABEL", "NOTE", "CATEGORIES", "GEO", "KIND"),
    *("X-ABSHOWAS", "X-ABLABEL", "SOCIALPROFILE", "X-SOCIALPROFILE", "LANG"),
}
_ADDRESS_PARTS = ("locality", "region", "postcode", "country")


class _Property(NamedTuple):
    parameters: str
    """In lower case."""
    value: str
    group: str | None = None

    def parts(self, separator: str = ";") -> list[str]:
        found = re.findall(rf"((?:\\.?|[^\\{separator}])*)(?:{separator}|$)", self.value, re.DOTALL)
        return list(map(_unescaped, found))

    @property
    def text(self) -> str:
        return _unescaped(self.value)


Card = Mapping[str, Sequence[_Property]]


def _unescaped(text: str) -> str:
    return re.sub(r"\\(.)", lambda found: "\n" if found[1] in "nN" else found[1], text).strip()


def _read(document: RawDocument) -> Iterator[Record]:
    place, count, nameless = Document("", document.url), 0, 0
    with _opened(document) as file:
        for card in _cards(file, document):
            count += 1
            if record := _record(card, place, document.regions):
                yield record
            else:
                nameless += 1
    if not count:
        raise FileError(f"{document.name} holds no whole vCard. Export it again.")
    if nameless:
        log.warning("%s: left out %s of the cards, for want of a name.", document.name, nameless)


@contextmanager
def _opened(document: RawDocument) -> Iterator[TextIO]:
    """Lines are folded by bytes, and some programs cut a letter in two (RFC 6350, 3.2)."""
    with document.open() as source, SpooledTemporaryFile(16 * _BLOCK) as spool:
        while block := source.read(_BLOCK) + source.readline(MAX_LINE):
            spool.write(_FOLD_IN_A_LETTER.sub(b"", block + source.read(2)))
        spool.seek(0)
        file = cast("BinaryIO", spool)
        with as_text(file, encoding_of(file, document.content_type, document.url)) as text:
            yield text


def _unfolded(file: TextIO) -> Iterator[str]:
    line, has_ended = "", True
    while piece := file.readline(MAX_LINE):
        text = piece.rstrip("\n")
        if not has_ended or (piece[0] in " \t" and not text.strip().upper().endswith(":VCARD")):
            line = (line + text[has_ended:])[:MAX_LINE]
        elif line.rstrip().endswith("=") and _QUOTED_PRINTABLE.match(line, 0, 200):
            line = (line.rstrip()[:-1] + text)[:MAX_LINE]
        elif text:  # a line end that was converted twice leaves an empty line before a fold
            yield line
            line = text.lstrip(" \t\ufeff")
        has_ended = piece.endswith("\n")
    yield line


def _without_agents(lines: Iterator[str]) -> Iterator[str]:
    """Version 2.1 writes the card of someone's assistant within their own."""
    before = ""
    for line in lines:
        if before[:7].rstrip().upper() == "AGENT:" and line[:11].upper() == "BEGIN:VCARD":
            next((inner for inner in lines if inner[:9].upper() == "END:VCARD"), None)
        else:
            yield line
        before = line


def _decoded(value: str, parameters: str) -> str:
    is_quoted = "quoted-printable" in parameters
    if is_quoted or _BASE64.search(parameters):
        charset, data = _CHARSET.search(parameters), value.encode(errors="replace")
        with suppress(binascii.Error):
            data = quopri.decodestring(data) if is_quoted else binascii.a2b_base64(data)
        value = decode(data, f"text/plain; {charset[0] if charset else ''}")
    return normalize("NFC", value)


def _cards(file: TextIO, document: RawDocument) -> Iterator[Card]:
    card: dict[str, list[_Property]] = defaultdict(list)
    for line in _without_agents(_unfolded(file)):
        if not (found := _PROPERTY.match(line)):
            continue
        group, name, parameters, value = found[1], found[2].upper(), found[3].lower(), found[4]
        if name == "ADR":  # version 4 gives these as parameters
            for key, text in _OF_ADDRESS.findall(found[3])[:2]:
                card[key.upper()][MAX_VALUES:] = [_Property(parameters, text.replace("^n", "\n"))]
        if name in ("BEGIN", "END") and value.strip().upper().startswith("VCARD"):
            if card:
                yield card
            card = defaultdict(list)
        elif name in _WANTED and value.strip("; ") and len(card[name]) < MAX_VALUES:
            card[name].append(_Property(parameters, _decoded(value, parameters), group))
    if card:
        log.warning("%s ends within a card, which is left out.", document.name)


def _record(card: Card, place: Document, regions: Sequence[str]) -> Record | None:
    def of(name: str) -> list[_Property]:
        """Those for work come first, then the preferred, and those for home last."""
        return sorted(
            card.get(name, ()),
            key=lambda x: (
                "work" not in x.parameters,
                "home" in x.parameters,
                "pref" not in x.parameters,
            ),
        )

    kinds = {each.text.lower() for each in (*of("KIND"), *of("X-ABSHOWAS"))}
    shown = next((each.text for each in of("FN")), "")
    person = shown or " ".join(next((each.parts()[1::-1] for each in of("N")), ())).strip()
    company = next((part for each in of("ORG") for part in each.parts() if part), "")
    # A branch's card has the chain as its ORG, and the branch as its FN.
    is_branch = company and shown.startswith(company)
    name = shown if shown and ("org" in kinds or is_branch) else company or person
    labels = {each.group: each.text.lower() for each in of("X-ABLABEL") if each.group}
    numbers = [
        (unquote(x.text).removeprefix("tel:"), x.parameters + labels.get(x.group or "", ""))
        for x in of("TEL")
    ]
    fields: Fields = {
        "name": [name],
        "phone": [text for text, kind in numbers if "fax" not in kind or "voice" in kind],
        "fax": [text for text, kind in numbers if "fax" in kind],
        "email": [each.text for each in of("EMAIL")],
        "url": [written_url(each.text) for each in of("URL") if "." in each.text],
        "social": [each.text for each in (*of("SOCIALPROFILE"), *of("X-SOCIALPROFILE"))],
        "description": [each.text for each in of("NOTE")],
        "tags": [x for each in of("CATEGORIES") for x in each.parts(",") if not _FILING.match(x)],
        "address": [each.text.replace("\n", ", ") for each in of("LABEL")],
    }
    for address in of("ADR")[:1]:
        box, suite, street, *parts = (*address.parts(), "", "")
        fields["street"] = [", ".join(filter(None, (*street.splitlines(), suite, box)))]
        fields |= {key: [part] for key, part in zip(_ADDRESS_PARTS, parts, strict=False) if part}
    if not (record := to_record(place, fields, regions)):
        return None
    degrees = next((re.findall(r"-?[\d.]+", each.text) for each in of("GEO")), [])
    latitude, longitude = point(*degrees[:2]) if degrees[1:] else NOWHERE
    # A service number such as 95380 is too short to be found in a text.
    bare = (re.sub("[ -]", "", text) for text in fields["phone"])
    short = tuple(text for text in bare if text.isdecimal() and 2 < len(text) < 7)
    notes = [line for each in of("NOTE") for line in each.text.splitlines()]
    stated = qualifications_in(name, notes, regions) if notes else {}
    stated["language"] = next((read_language(each.text) for each in of("LANG")), None)
    return replace(
        completed(record, Record("", **stated)),
        phones=tuple(dict.fromkeys((*record.phones, *short))),
        latitude=latitude,
        longitude=longitude,
        extra={"Contact": person} if person and person not in name and name not in person else {},
    )


READER = Reader(
    label="vCard",
    media_types=("text/vcard", "text/x-vcard", "text/directory"),
    suffixes=(".vcf", ".vcard"),
    recognise=lambda head: head.text[:11].upper() == "BEGIN:VCARD",
    read=_read,
    max_bytes=MAX_STREAMED,
    only_as_list=True,
    streams=True,
)
