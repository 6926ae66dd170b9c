"""The parameters behind a message, from the XML Schema inside a WSDL file."""

from collections.abc import Iterator
from itertools import islice
from xml.etree.ElementTree import Element

from whodoes.extract.documents.services import parameter, parameters
from whodoes.ontology.vocabulary import local_name

_MODEL_REFERENCE = "{http://www.w3.org/ns/sawsdl}modelReference"
_MAX_STEPS = 500
"""The declarations that are looked at for one message, which also ends any cycle."""
_MAX_WRAPPERS = 3


def local(qualified: str | None) -> str:
    """Drop a prefix or a namespace. Files get these wrong more often than they reuse a name."""
    return (qualified or "").rpartition("}")[2].rpartition(":")[2]


class Schema:
    """The elements and types that a file declares itself. Imported ones are known by name only."""

    def __init__(self, root: Element) -> None:
        self._declared = {
            (local(node.tag).replace("simple", "complex"), node.get("name", "")): node
            for node in root.iterfind("{*}types/{*}schema/*")
        }
        self._unwrapped: dict[str, tuple[str, ...]] = {}

    def parameter(self, node: Element) -> str:
        """Write a part or an element. A SAWSDL annotation names its type best."""
        node = self._declared.get(("element", local(node.get("ref"))), node)
        declared = self._type_of(node)
        holders = (node,) if declared is None else (node, declared)
        concepts = [iri for h in holders for iri in h.get(_MODEL_REFERENCE, "")[:2000].split()]
        type_name = None if declared is None else declared.get("name")
        name = node.get("name") or local(node.get("ref"))
        return parameter(name, local_name(concepts[0]) if concepts else type_name)

    def unwrap(self, name: str) -> tuple[str, ...]:
        """Return the parameters in an element that is a whole message, as document style has it."""
        if name not in self._unwrapped:
            element = self._declared.get(("element", name))
            self._unwrapped[name] = (parameter(name),) if element is None else self._open(element)
        return self._unwrapped[name]

    def _open(self, element: Element) -> tuple[str, ...]:
        fields = list(self._fields(element))
        declared = self._type_of(element)
        if not fields and (declared is None or local(declared.tag) == "simpleType"):
            return (self.parameter(element),)
        # GetQuoteResponse holds only GetQuoteResult, which holds what the caller is after.
        for _ in range(_MAX_WRAPPERS):
            if len(fields) != 1 or not (inner := list(self._fields(fields[0]))):
                break
            fields = inner
        return parameters(map(self.parameter, fields))

    def _type_of(self, node: Element) -> Element | None:
        inline = next((c for c in islice(node, 3) if local(c.tag) == "complexType"), None)
        return self._declared.get(("complexType", local(node.get("type"))), inline)

    def _fields(self, element: Element) -> Iterator[Element]:
        element = self._declared.get(("element", local(element.get("ref"))), element)
        stack = [self._type_of(element)]
        for _ in range(_MAX_STEPS):
            if not stack:
                return
            if (node := stack.pop()) is None:
                continue
            kind = local(node.tag)
            if kind in ("element", "attribute"):
                yield node
                continue
            stack += reversed(node[:_MAX_STEPS])
            if kind == "extension":
                stack.append(self._declared.get(("complexType", local(node.get("base")))))
            elif kind == "group":
                stack.append(self._declared.get(("group", local(node.get("ref")))))
