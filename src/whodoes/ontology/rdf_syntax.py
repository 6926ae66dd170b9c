"""The statements of an RDF or OWL/XML file. Nothing that it refers to is fetched."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree
from xml.parsers import expat

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from whodoes.errors import OntologyError
from whodoes.ontology.rdf import Statement
from whodoes.ontology.vocabulary import OWL, RDF, RDFS, SKOS

MAX_NESTING = 200

# Relative IRIs need a base. It is taken off again, so that an id does not depend on the folder.
_BASE = "whodoes://file/"
_XML = "{http://www.w3.org/XML/1998/namespace}"
_XML_DECLARATION = re.compile(r"\A\s*<\?xml[^>]*\?>")
_JSON_STRING = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"')


def turtle_statements(text: str, path: Path) -> Iterator[Statement]:
    """Read Turtle, or N-Triples or TriG, which are a part and an extension of it."""
    return _parse(text, RdfFormat.TRIG, "Turtle", path)


def json_ld_statements(text: str, path: Path) -> Iterator[Statement]:
    depth = 0
    for bracket in re.findall(r"[][{}]", _JSON_STRING.sub("", text)):
        depth += 1 if bracket in "[{" else -1
        if depth > MAX_NESTING:
            raise _too_deep(path)
    try:
        json.loads(text, object_pairs_hook=lambda pairs: _refuse_remote_context(pairs, path))
    except json.JSONDecodeError as error:
        raise OntologyError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}.") from error
    return _parse(text, RdfFormat.JSON_LD, "JSON-LD", path)


def _refuse_remote_context(pairs: list[tuple[str, object]], path: Path) -> None:
    for key, value in pairs:
        if key in ("@context", "@import"):
            for context in value if isinstance(value, list) else [value]:
                if isinstance(context, str):
                    raise OntologyError(
                        f"{path} needs the JSON-LD context {context}, which is not fetched. "
                        "Paste the context into the file, or use the publisher's Turtle."
                    )


def xml_statements(text: str, path: Path) -> Iterator[Statement]:
    text = _XML_DECLARATION.sub("", text)  # the encoding that it names is undone already
    root = _check_xml(text, path)
    if root == f"{OWL} Ontology":
        document = ElementTree.fromstring(text)
        if f"{{{RDF}}}about" not in document.attrib:
            return _OwlXml(document).statements()
    if RDF not in text or root.endswith("html"):
        raise OntologyError(
            f"{path} is XML (<{root.rpartition(' ')[2]}>), but neither RDF/XML nor OWL/XML. "
            "If it is a saved web page, download the raw file instead."
        )
    return _parse(text, RdfFormat.RDF_XML, "RDF/XML", path)


def _check_xml(text: str, path: Path) -> str:
    """Return the root's name. Expat gives a fault's line, and stops entities that explode."""
    parser = expat.ParserCreate(namespace_separator=" ")
    open_elements: list[str] = []
    roots: list[str] = []

    def start(name: str, _: object) -> None:
        if not open_elements:
            roots.append(name)
        open_elements.append(name)
        if len(open_elements) > MAX_NESTING:
            raise _too_deep(path)

    def declare(name: str, _: object, value: str | None, *__: object) -> None:
        # Protégé abbreviates namespaces with entities, so short ones must work.
        if value is None or len(value) > 1000 or len(re.findall("&[^#]", value)) > 1:
            raise OntologyError(
                f"{path}, line {parser.CurrentLineNumber}: the entity {name!r} is external or "
                "too large, and is not read. Write out its text."
            )

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.EntityDeclHandler = declare
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        if re.match(r"\s*<(!doctype )?html", text, re.IGNORECASE):
            return "html"
        cause = expat.ErrorString(error.code)
        raise OntologyError(f"{path}, line {error.lineno}: not valid XML: {cause}.") from error
    return roots[0]


def _too_deep(path: Path) -> OntologyError:
    return OntologyError(f"{path} is nested over {MAX_NESTING} deep. Save it as Turtle.")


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
        line = f", line {error.lineno}" if error.lineno else ""
        cause = re.sub(r"^Parser error (?:at|between) line.*?: ", "", error.msg)
        raise OntologyError(f"{path}{line}: not valid {name}: {cause}.") from error


def _node(term: object) -> str:
    if isinstance(term, NamedNode):
        return term.value.removeprefix(_BASE)
    return f"_:{term.value}" if isinstance(term, BlankNode) else "_:"


class _OwlXml:
    """Turns the axioms of OWL/XML that make a class tree into statements."""

    def __init__(self, root: ElementTree.Element) -> None:
        self._root = root
        self._base = root.get(_XML + "base") or root.get("ontologyIRI") or ""
        self._prefixes = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "skos": SKOS}
        for prefix in root.iterfind("{*}Prefix"):
            self._prefixes[prefix.get("name", "")] = prefix.get("IRI", "")

    def statements(self) -> Iterator[Statement]:
        for axiom in self._root:
            parts = [part for part in axiom if _kind(part) != "Annotation"]
            match _kind(axiom), [_kind(part) for part in parts]:
                case "Declaration", ["Class"]:
                    yield self._iri(parts[0]), RDF + "type", OWL + "Class", None
                case ("SubClassOf", ["Class", _]) | (
                    "EquivalentClasses",
                    ["Class", "ObjectIntersectionOf"],
                ):
                    yield from self._subclass(parts[0], parts[1])
                case "ClassAssertion", ["Class", _]:
                    yield self._iri(parts[1]), RDF + "type", self._iri(parts[0]), None
                case "AnnotationAssertion" | "DataPropertyAssertion", [_, _, "Literal"]:
                    tag = parts[2].get(_XML + "lang", "").lower()
                    yield self._iri(parts[1]), self._iri(parts[0]), parts[2].text or "", tag
                case "AnnotationAssertion" | "ObjectPropertyAssertion", [_, _, _]:
                    yield self._iri(parts[1]), self._iri(parts[0]), self._iri(parts[2]), None

    def _subclass(
        self, child: ElementTree.Element, above: ElementTree.Element
    ) -> Iterator[Statement]:
        for parent in above if _kind(above) == "ObjectIntersectionOf" else [above]:
            if _kind(parent) == "Class":
                yield self._iri(parent), RDF + "type", OWL + "Class", None
                yield self._iri(child), RDFS + "subClassOf", self._iri(parent), None

    def _iri(self, element: ElementTree.Element) -> str:
        text = (element.text or "").strip()
        short = text if _kind(element) == "AbbreviatedIRI" else element.get("abbreviatedIRI")
        if short:
            prefix, _, name = short.rpartition(":")
            return self._prefixes.get(prefix, f"{prefix}:") + name
        iri = element.get("IRI", text)
        if iri.startswith("#"):
            return self._base.rstrip("#") + iri
        return iri if ":" in iri else self._base + iri


def _kind(element: ElementTree.Element) -> str:
    return element.tag.rpartition("}")[2]
