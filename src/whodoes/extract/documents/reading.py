"""Handing a document to the reader of its kind."""

from dataclasses import replace
from pathlib import Path
from unicodedata import normalize
from urllib.parse import unquote, urlsplit

from whodoes.extract.decoding import decode
from whodoes.extract.documents.business_table import read_business_table
from whodoes.extract.documents.kinds import Kind
from whodoes.extract.documents.linked_data import read_linked_data
from whodoes.extract.documents.openapi import read_openapi
from whodoes.extract.documents.wsdl import read_wsdl
from whodoes.extract.html.document import Document
from whodoes.extract.html.page import Extraction
from whodoes.extract.html.records import with_source
from whodoes.extract.values.regions import page_regions

_MAX_TEXT_RECORDS = 1000


def read_document(
    kind: Kind, body: bytes, url: str, *, content_type: str | None = None, region: str | None = None
) -> Extraction:
    """Read a document that came from `url`, or raise `FileError`. It has no links to follow."""
    name = Path(unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2] or "document")
    place = Document("", url)
    regions = page_regions(place, region)
    if kind == Kind.TABLE:
        records = read_business_table(body, name, place, regions)
    else:
        text = normalize("NFC", decode(body, content_type))
        if kind == Kind.WSDL:
            records = read_wsdl(text, name)
        elif kind == Kind.OPENAPI:
            records = [read_openapi(text, name)]
        else:
            records = read_linked_data(kind, text, name, place, regions)
    records = [with_source(replace(record, url=url), kind.value) for record in records]
    return Extraction(
        title=records[0].name if len(records) == 1 else str(name),
        text="\n".join(f"{r.name}\n{r.description or ''}" for r in records[:_MAX_TEXT_RECORDS]),
        links=(),
        records=tuple(records),
    )
