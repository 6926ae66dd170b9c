"""The one way from a document's bytes to its records."""

from collections.abc import Sequence

from whodoes.extract.documents import kind_of, read_document
from whodoes.extract.html import page
from whodoes.extract.html.page import Extraction
from whodoes.extract.html.rules import Rules
from whodoes.extract.html.template import Template


def extract(
    body: bytes,
    url: str,
    *,
    content_type: str | None = None,
    region: str | None = None,
    template: Template | None = None,
    rules: Sequence[Rules] = (),
) -> Extraction:
    """Read a document of any kind that came from `url`, or raise `FileError`."""
    if kind := kind_of(body, content_type):
        return read_document(kind, body, url, content_type=content_type, region=region)
    return page.extract(
        body, url, content_type=content_type, region=region, template=template, rules=rules
    )
