"""The statements of an RDF or OWL/XML file. Nothing that it refers to is fetched."""

import re
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from whodoes.errors import OntologyError
from whodoes.ontology.graph import Statement
from whodoes.ontology.owl_xml import OwlXml
from whodoes.ontology.vocabulary import OWL, RDF

MAX_NESTING = 200

OPENING = r"\A(?:\s|#[^\r\n]*+)*+"
TURTLE_OPENING = re.compile(
    OPENING + r"(?:@prefix|@base|(?:prefix\s+[\w.-]*:|base)\s*<"
    r"|(?:<[^\s<>?!]*[:#][^\s<>]*>|_:\S+)\s+(?:a\s|<\w+:(?://|\w+:)))",
    re.IGNORECASE,
)

# Relative IRIs need a base. It is taken off again, so that an id does not depend on the folder.
_BASE = "whodoes://file/"
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def turtle_statements(text: str, path: Path) -> Iterator[Statement]:
    """Read Turtle, or N-Triples or TriG, which are a part and an extension of it."""
    return _parse(text, RdfFormat.TRIG, "Turtle", path)


def json_ld_statements(text: str, path: Path) -> Iterator[Statement]:
    if json_depth(text) > MAX_NESTING:
        raise OntologyError(f"{path} is nested over {MAX_NESTING} deep. Save it as Turtle.")
    return _parse(text, RdfFormat.JSON_LD, "JSON-LD", path)


def json_depth(text: str) -> int:
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])  # those outside strings
    return max(accumulate(1 if bracket in b"[{" else -1 for bracket in brackets), default=0)


def xml_statements(text: str, path: Path) -> Iterator[Statement]:
    text = _XML_DECLARATION.sub("", text)  # the text is already decoded
    root = _check_xml(text, path)
    if root == OWL + "}Ontology":
        document = ElementTree.fromstring(text)
        if f"{{{RDF}}}about" not in document.attrib:
            return OwlXml(document).statements()
    if RDF not in text or root.endswith("html"):
        raise OntologyError(
            f"{path} is XML (<{root.rpartition('}')[2]}>), but neither RDF/XML nor OWL/XML. "
            "If it is a saved web page, download the raw file instead."
        )
    return _parse(text, RdfFormat.RDF_XML, "RDF/XML", path)


def parse_xml(text: str, path: Path) -> ElementTree.Element:
    """Return the root of any XML, unless it has external entities or an entity bomb."""
    text = _XML_DECLARATION.sub("", text)
    _check_xml(text, path)
    return ElementTree.fromstring(text)


def _check_xml(text: str, path: Path) -> str:
    """Return the root's name. Expat gives a fault's line, and limits entity expansion."""
    parser = expat.ParserCreate(namespace_separator="}")  # as ElementTree has it
    root, depth = "", 0

    def start(name: str, _: object) -> None:
        nonlocal root, depth
        root, depth = root or name, depth + 1
        if depth > MAX_NESTING:  # parsing RDF/XML takes the square of its depth
            raise OntologyError(f"{path} is nested over {MAX_NESTING} deep. Flatten it.")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def declare(name: str, _: object, value: str | None, *__: object) -> None:
        # Protégé abbreviates namespaces with entities, so short ones must work.
        if value is None or len(value) > 1000 or len(re.findall("&[^#]", value)) > 1:
            raise OntologyError(
                f"{path}, line {parser.CurrentLineNumber}: the entity {name!r} is external or "
                "too large, and is not read. Write out its text."
            )

    parser.ordered_attributes = True  # a list is quicker to make
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = declare
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        if re.match(r"\s*<(!doctype )?html", text, re.IGNORECASE):
            return "html"
        cause = expat.ErrorString(error.code)
        raise OntologyError(f"{path}, line {error.lineno}: not valid XML: {cause}.") from error
    return root


def _parse(text: str, syntax: RdfFormat, name: str, path: Path) -> Iterator[Statement]:
    try:
        for quad in parse(text, syntax, base_iri=_BASE, lenient=True):
            value = quad.object
            if isinstance(value, Literal):
                tag = (value.language or "").lower()
                yield _node(quad.subject), quad.predicate.value, value.value, tag
            else:
                yield _node(quad.subject), quad.predicate.value, _node(value), None
    except SyntaxError as error:
        if "remote context" in error.msg:  # the parser is given no way to load one
            raise OntologyError(
                f"{path} needs a remote JSON-LD context, which is not fetched. "
                "Paste the context into the file, or use the publisher's Turtle."
            ) from error
        line = f", line {error.lineno}" if error.lineno else ""
        cause = re.sub(r"^Parser error (?:at|between) line.*?: ", "", error.msg)
        raise OntologyError(f"{path}{line}: not valid {name}: {cause}.") from error


def _node(term: object) -> str:
    if isinstance(term, NamedNode):
        return term.value.removeprefix(_BASE)
    return f"_:{term.value}" if isinstance(term, BlankNode) else "_:"
