"""The stored pages as XML: the text of each, and the page that linked to it."""

from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

import zstandard
from sqlalchemy import select

from whodoes.catalog.schema import pages, urls
from whodoes.export.exporter import Exporter, Selection, timestamp
from whodoes.model import without_folders
from whodoes.text.escaping import xml_safe


def _write(selection: Selection, file: BinaryIO) -> int:
    parents = urls.alias()
    stored = (
        select(*pages.c["id", "fetched_at", "title", "noindex", "text"], urls.c.url)
        .add_columns(parents.c.url.label("parent"))
        .select_from(pages.join(urls).outerjoin(parents, parents.c.id == urls.c.parent_id))
        .where(pages.c.text.is_not(None), selection.page_condition)
        .order_by(pages.c.id)
        .execution_options(yield_per=50)
    )
    written = 0
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<pages>\n')
    for page in selection.connection.execute(stored):
        about = {"id": str(page.id), "fetched": timestamp(page.fetched_at)}
        parts = {"url": without_folders(page.url), "parent": page.parent}
        if page.noindex:
            about["noindex"] = "true"
        else:
            parts |= {"title": page.title, "text": zstandard.decompress(page.text).decode()}
        attributes = " ".join(f"{name}={quoteattr(value)}" for name, value in about.items())
        elements = "".join(
            f"    <{name}>{escape(xml_safe(text))}</{name}>\n"
            for name, text in parts.items()
            if text is not None
        )
        file.write(f"  <page {attributes}>\n{elements}  </page>\n".encode())
        written += 1
    file.write(b"</pages>\n")
    return written


PAGES = Exporter("Pages", "xml", "application/xml", _write, of_pages=True)
