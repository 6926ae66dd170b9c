"""Telling a document's kind from as few of its bytes as possible."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import takewhile
from xml.parsers import expat

from w3lib.encoding import read_bom

from whodoes.extract.documents.columns import has_header
from whodoes.ontology.rdf_syntax import TURTLE_OPENING
from whodoes.ontology.vocabulary import RDF
from whodoes.tables import is_workbook

FIRST_LOOK = 2048
TABLE_TYPES = ("text/csv", "text/tab-separated-values")


class Kind(StrEnum):
    WSDL = "WSDL"
    OPENAPI = "OpenAPI"
    RDF_XML = "RDF/XML"
    JSON_LD = "JSON-LD"
    TURTLE = "Turtle"
    TABLE = "table"


class UndecidedError(Exception):
    """The bytes so far could begin a document, or something else."""


_WSDL_ROOT = re.compile(
    r"http://schemas\.xmlsoap\.org/wsdl/? definitions"
    r"|http://www\.w3\.org/(?:ns|\d{4}/\d\d)/wsdl description"
)
_FEED = "http://purl.org/rss/1.0/"  # RDF, but only ever news
# Tools that sort keys put the version after most of these.
_OPENAPI_KEY = re.compile(
    r"info|servers|paths|webhooks|components|security|tags|externalDocs|jsonSchemaDialect|host"
    r"|basePath|schemes|consumes|produces|definitions|parameters|responses|securityDefinitions"
    r"|\$self|x-.*"
)
_MARKS = dict.fromkeys(("openapi", "swagger"), Kind.OPENAPI)
_MARKS |= dict.fromkeys(("@context", "@graph", "@id", "@type"), Kind.JSON_LD)
_MARKED_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*[{[].*?"(?:@context|openapi|swagger)"', re.DOTALL)
_JSON_OPENING = re.compile(r"(?:\[\s*)?\{")
_JSON_TOKEN = re.compile(r'"((?:[^"\\]++|\\.?)*+)(?:"(\s*:)?|\Z)|[][{}]', re.DOTALL)
_YAML_OPENING = re.compile(r"(?:\s|#[^\r\n]*+|%YAML[^\r\n]*+|---)*+")
_YAML_KEY = re.compile(r"""(?<![^\r\n])["']?([\w$@.-]+)["']?[ \t]*:(?=\s)""")


def kind_of(body: bytes, content_type: str | None = None) -> Kind | None:
    """Return the kind of a whole document; None for a web page or anything else."""
    media_type = (content_type or "").lower()
    if media_type.startswith("text/html") and not body.startswith((b"<?xml", b"{")):
        return None
    if is_workbook(body):
        return Kind.TABLE
    length, kind = FIRST_LOOK, None
    while length < 2 * max(len(body), FIRST_LOOK):
        with suppress(UndecidedError):
            kind = sniff(body[:length])
            break
        length *= 2
    if not kind and _MARKED_JSON.match(body):  # a download is dropped sooner, at any unknown key
        keys = _json_keys(body.decode("utf-8-sig", "replace").lstrip())
        kind = next(filter(None, map(_MARKS.get, takewhile(bool, keys))), None)
    return kind or (Kind.TABLE if media_type.startswith(TABLE_TYPES) else None)


def sniff(head: bytes) -> Kind | None:
    """Judge a document by its first bytes, or raise `UndecidedError` if it takes more."""
    encoding, mark = read_bom(head)
    text = head[len(mark or b"") :].decode(encoding or "utf-8", "replace").lstrip()
    if TURTLE_OPENING.match(text):
        return Kind.TURTLE
    if text.startswith("<"):
        return _xml_kind(text)
    if _JSON_OPENING.match(text):
        return _kind_by_keys(_json_keys(text))
    if has_header(text):
        return Kind.TABLE
    opening = _YAML_OPENING.match(text)
    rest = text[opening.end() :] if opening else text
    # Comments alone, or with a few characters after them, may lead up to Turtle or YAML.
    if _YAML_KEY.match(rest) or len(rest) < 200:
        return _kind_by_keys(key[1] for key in _YAML_KEY.finditer(rest))
    return None


def _xml_kind(text: str) -> Kind | None:
    parser = expat.ParserCreate(namespace_separator=" ")
    namespaces: list[str] = []
    roots: list[tuple[str, dict[str, str]]] = []
    parser.StartNamespaceDeclHandler = lambda _, iri: namespaces.append(iri)
    parser.StartElementHandler = lambda name, attributes: roots.append((name, attributes))
    try:
        parser.Parse(text, False)
    except expat.ExpatError:
        if not roots:  # a later fault is for the reader to report
            return None
    if not roots:
        raise UndecidedError
    name, attributes = roots[0]
    if _WSDL_ROOT.fullmatch(name):
        return Kind.WSDL
    is_rdf = name == f"{RDF} RDF" or f"{RDF} about" in attributes
    return Kind.RDF_XML if is_rdf and _FEED not in namespaces else None


def _json_keys(text: str) -> Iterator[str]:
    """Yield the keys of the outermost object, and then "" if it ends. The text may be cut short."""
    depth, top = 0, 2 if text.startswith("[") else 1
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in ("{", "["):
            depth += 1
        elif token[0] in ("}", "]"):
            depth -= 1
        if token[2] and depth == top:
            yield token[1]
        elif depth < top and token[0] == "}":
            yield ""


def _kind_by_keys(keys: Iterable[str]) -> Kind | None:
    for key in keys:
        if key in _MARKS:
            return _MARKS[key]
        if not _OPENAPI_KEY.fullmatch(key):
            return None
    raise UndecidedError
