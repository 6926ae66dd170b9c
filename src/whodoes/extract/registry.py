"""The readers, and choosing the one for a document."""

import logging
import re
from functools import cache
from typing import BinaryIO

from whodoes.errors import NOT_BAD_INPUT
from whodoes.extract.reader import DocumentHead, Reader, file_name
from whodoes.registry import Registry
from whodoes.text.media_types import media_type

log = logging.getLogger(__name__)

READERS = Registry(
    "reader",
    "whodoes.readers",
    Reader,
    {  # in the order in which they are asked
        "kmz": "whodoes.extract.documents.places.kml:KMZ",
        "workbook": "whodoes.extract.documents.business_table:WORKBOOK",
        "pdf": "whodoes.extract.documents.pdf.reader:READER",
        "parquet": "whodoes.extract.documents.places.parquet:PARQUET",
        "osm-pbf": "whodoes.extract.documents.places.osm:PBF",
        "vcard": "whodoes.extract.documents.vcard:READER",
        "geojson": "whodoes.extract.documents.json_lists:GEOJSON",
        "kml": "whodoes.extract.documents.places.kml:KML",
        "osm": "whodoes.extract.documents.places.osm:XML",
        "turtle": "whodoes.extract.documents.linked_data:TURTLE",
        "rdf-xml": "whodoes.extract.documents.linked_data:RDF_XML",
        "json-ld": "whodoes.extract.documents.linked_data:JSON_LD",
        "wsdl": "whodoes.extract.documents.wsdl:READER",
        "openapi": "whodoes.extract.documents.openapi:READER",
        "json": "whodoes.extract.documents.json_lists:JSON",
        "csv": "whodoes.extract.documents.business_table:CSV",
        "html": "whodoes.extract.html.page:READER",
    },
)
FIRST_LOOK = 2048
LAST_LOOK = 16 * 2**20
"""How much of a document a reader may see before it must say whether that is in its format."""
FILE_TYPE = "application/octet-stream"

# Types under which a server may send any format that is text.
_GENERIC_TYPE = re.compile(
    r"|text/plain|application/octet-stream|.*[/+-](?:xml|json|ya?ml|wsdl|turtle|csv)"
)
# Those under which a server may send a file to be saved.
_DOWNLOAD_TYPE = re.compile(r".*/(?:x-|force-)?(?:download|zip.*|octet-?stream|ms-?excel|unknown)")


@cache
def readers() -> tuple[Reader, ...]:
    return tuple(reader for _, reader in READERS.items())


@cache
def html_reader() -> Reader:
    return READERS["html"]


def find_reader(file: BinaryIO, url: str, content_type: str | None = FILE_TYPE) -> Reader | None:
    """Return the reader for a whole document. No more of `file` is read than it takes to tell."""
    kind, name = media_type(content_type), _name(url)
    head, length = DocumentHead(file.read(FIRST_LOOK), kind, name), FIRST_LOOK
    if kind == "text/html" and _ask(html_reader(), head):  # with no other reader imported
        return html_reader()
    fitting = [r for r in readers() if kind in r.media_types]
    if html_reader() not in fitting:  # a site may answer for "members.csv" with a page
        fitting += [r for r in readers() if name.endswith(r.suffixes)]
    for reader in dict.fromkeys([*fitting, *readers()]):
        while (verdict := _ask(reader, head)) is None:
            if len(head.data) < length or length >= min(reader.max_bytes, LAST_LOOK):
                break
            head, length = DocumentHead(head.data + file.read(length), kind, name), 2 * length
        if verdict:
            return reader
    return next(iter(fitting), None)


def is_worth_downloading(
    url: str, content_type: str | None, first: bytes | None, *, as_list: bool = False
) -> bool | None:
    """Judge a response by its type, then by its `first` bytes. None means that it takes more.

    `as_list` says that the user asked for it, or that its link announces a list of businesses.
    """
    kind = media_type(content_type)
    if kind in html_reader().media_types:
        return True
    wanted = [r for r in readers() if r.in_crawls and (as_list or not r.only_as_list)]
    if first is None:
        if _DOWNLOAD_TYPE.fullmatch(kind) and (as_list or _name(url).endswith(".kmz")):
            return None
        return None if is_generic(kind) or any(kind in r.media_types for r in wanted) else False
    head = DocumentHead(first, kind, _name(url), is_download=True)
    verdicts = {_ask(reader, head) for reader in wanted}
    return any(verdicts) or (None if None in verdicts else False)


def is_generic(kind: str) -> bool:
    """Whether a media type leaves the format open."""
    return _GENERIC_TYPE.fullmatch(kind) is not None


def _name(url: str) -> str:
    return re.sub(r"\.(?:gz|bz2|xz)$", "", file_name(url).lower())


def _ask(reader: Reader, head: DocumentHead) -> bool | None:
    """Every reader sees every document, so one that fails must not stop the others."""
    try:
        return reader.recognise(head)
    except NOT_BAD_INPUT:
        raise
    except Exception as error:
        log.warning("The reader of %s failed to examine %r (%r).", reader.label, head.name, error)
        return False
