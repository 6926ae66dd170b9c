"""The root element or the first keys of XML, JSON and YAML that may be cut short."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from xml.parsers import expat

from whodoes.extract.reader import DocumentHead

JSON_OPENING = re.compile(r"(?:\[\s*)?\{")
OPENAPI_MARKERS = ("openapi", "swagger")
JSON_LD_MARKERS = ("@context", "@graph", "@id", "@type")

# Tools that sort keys put OpenAPI's version after most of these.
_LEADING_KEY = re.compile(
    r"info|servers|paths|webhooks|components|security|tags|externalDocs|jsonSchemaDialect|host"
    r"|basePath|schemes|consumes|produces|definitions|parameters|responses|securityDefinitions"
    r"|\$self|x-.*"
)
_LATE_MARKER = re.compile(r'"(?:@context|openapi|swagger)"')
_JSON_TOKEN = re.compile(r'"((?:[^"\\]++|\\.?)*+)(?:"(\s*:)?|\Z)|[][{}]', re.DOTALL)
_YAML_OPENING = re.compile(r"(?:\s|#[^\r\n]*+|%YAML[^\r\n]*+|---)*+")
_YAML_KEY = re.compile(r"""(?<![^\r\n])["']?([\w$@.-]+)["']?[ \t]*:(?=\s)""")
_SHORT_YAML = 200
MAX_PROLOGUE = 2**18
"""How many bytes of comments may come before the root element or the first key."""


@dataclass(frozen=True, slots=True)
class XmlRoot:
    """A document's first element. Each name is a namespace, a space and a local name."""

    name: str
    attributes: Collection[str] = ()
    namespaces: Collection[str] = ()


def xml_root(head: DocumentHead) -> XmlRoot | None:
    """Return the root; one without a name if the text is not XML; None if it is still to come."""
    if not head.text.startswith("<"):
        return XmlRoot("")
    parser = expat.ParserCreate(namespace_separator=" ")
    namespaces: list[str] = []
    roots: list[XmlRoot] = []
    parser.StartNamespaceDeclHandler = lambda _, iri: namespaces.append(iri)
    parser.StartElementHandler = lambda name, keys: roots.append(XmlRoot(name, keys, namespaces))
    with suppress(expat.ExpatError):  # a fault after the root is for the reader to report
        parser.Parse(head.text, False)
        if not roots and len(head.data) < MAX_PROLOGUE:
            return None
    return next(iter(roots), XmlRoot(""))


def has_json_key(head: DocumentHead, markers: Collection[str]) -> bool | None:
    """Whether the outermost object's first marker key is one of these; None if it takes more."""
    if not JSON_OPENING.match(head.text):
        return False
    verdict = _first_marker(_json_keys(head.text), markers)
    if verdict is not False or head.is_download:
        return verdict
    # A download is dropped at the first unknown key. A file is searched to its end.
    if not _LATE_MARKER.search(head.text):
        return None
    keys = (k for k in _json_keys(head.text) if k in ("", *OPENAPI_MARKERS, *JSON_LD_MARKERS))
    return _first_marker(keys, markers)


def has_yaml_key(head: DocumentHead, markers: Collection[str]) -> bool | None:
    """As `has_json_key`, but any unknown key ends the search."""
    opening = _YAML_OPENING.match(head.text)
    rest = head.text[opening.end() :] if opening else head.text
    if _YAML_KEY.match(rest) or is_comments(head):
        return _first_marker((key[1] for key in _YAML_KEY.finditer(rest)), markers)
    return False


def is_comments(head: DocumentHead) -> bool:
    """Whether there is little but lines that begin with "#" so far, as in YAML and Turtle."""
    if len(head.data) >= MAX_PROLOGUE:
        return False
    opening = _YAML_OPENING.match(head.text)
    return len(head.text) - (opening.end() if opening else 0) < _SHORT_YAML


def _json_keys(text: str) -> Iterator[str]:
    """Yield the keys of the outermost object, and then "" if it ends."""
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


def _first_marker(keys: Iterable[str], markers: Collection[str]) -> bool | None:
    return next((key in markers for key in keys if not _LEADING_KEY.fullmatch(key)), None)
