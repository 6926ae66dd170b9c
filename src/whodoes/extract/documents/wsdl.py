"""WSDL 1.1 and 2.0. They differ in names, and in that 2.0 has no messages."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from xml.etree.ElementTree import Element

from whodoes.errors import FileError
from whodoes.extract.documents.services import (
    MAX_OPERATIONS,
    MAX_PARAMETERS,
    MAX_SERVICES,
    identifier,
    parameter,
    parameters,
    prose,
    service_record,
)
from whodoes.extract.documents.signatures import xml_root
from whodoes.extract.reader import DocumentHead, RawDocument, Reader
from whodoes.model import Operation, Record
from whodoes.ontology.rdf_syntax import parse_xml
from whodoes.ontology.vocabulary import local_name
from whodoes.urls import resolve

_ROOT = re.compile(
    r"http://schemas\.xmlsoap\.org/wsdl/? definitions"
    r"|http://www\.w3\.org/(?:ns|\d{4}/\d\d)/wsdl description"
)
_MODEL_REFERENCE = "{http://www.w3.org/ns/sawsdl}modelReference"
_MAX_STEPS = 500
"""The declarations that are looked at for one message, which also ends any cycle."""
_MAX_WRAPPERS = 3


def _recognise(head: DocumentHead) -> bool | None:
    root = xml_root(head)
    return None if root is None else bool(_ROOT.fullmatch(root.name))


def _read(document: RawDocument) -> list[Record]:
    """Return a record for each service, or for each interface if the file deploys none."""
    path = document.name
    root = parse_xml(document.text, path)
    file = _Wsdl(root)
    services = root.findall("{*}service") or list(file.interfaces.values())
    if not services:
        raise FileError(f"{path} declares no service or interface. Give the file that imports it.")
    if len(services) > MAX_SERVICES:
        raise FileError(f"{path} declares over {MAX_SERVICES} services. Split it.")
    return [file.record(service, root.get("name") or path.stem) for service in services]


class _Wsdl:
    def __init__(self, root: Element) -> None:
        self.interfaces = _named(root, "portType") | _named(root, "interface")
        self._bindings = _named(root, "binding")
        self._messages = _named(root, "message")
        self._schema = _Schema(root)
        self._note = _documentation(root)
        self._operation = cache(self._read_operation)
        self._message = cache(self._read_message)

    def record(self, service: Element, default_name: str) -> Record:
        ports = [*service.iterfind("{*}port"), *service.iterfind("{*}endpoint")]
        names = [_local(port.get("binding")) for port in ports]
        bindings = [self._bindings[name] for name in dict.fromkeys(names) if name in self._bindings]
        interfaces = self._interfaces_of(service, bindings)
        # One operation is often offered by SOAP, GET and POST. Where the interface is in
        # another file, the bindings still name its operations.
        declared: dict[str, Element] = {}
        offered = (o for holder in interfaces or bindings for o in holder.iterfind("{*}operation"))
        for node in islice(offered, MAX_OPERATIONS):
            declared.setdefault(node.get("name") or _local(node.get("ref")), node)
        operations = [self._operation(name, node) for name, node in declared.items()]
        notes = list(filter(None, map(_documentation, (service, *interfaces))))
        name = identifier(service.get("name")) or identifier(default_name)
        record = service_record(name, notes or [self._note], operations)
        return replace(record, website=next(_endpoints(ports), None))

    def _interfaces_of(self, service: Element, bindings: list[Element]) -> list[Element]:
        if _local(service.tag) != "service":
            names = [service.get("name", "")]
        else:
            names = [_local(n.get("interface") or n.get("type")) for n in (service, *bindings)]
        found: dict[str, Element] = {}
        for name in names:  # grows with the interfaces that are extended
            if name in self.interfaces and name not in found:
                found[name] = self.interfaces[name]
                names += map(_local, found[name].get("extends", "").split())
        return list((found or self.interfaces).values())

    def _read_operation(self, name: str, node: Element) -> Operation:
        inputs, outputs = (
            parameters(p for end in node.iterfind(f"{{*}}{side}") for p in self._carried(end))
            for side in ("input", "output")
        )
        return Operation(identifier(name), _documentation(node) or None, inputs, outputs)

    def _carried(self, end: Element) -> tuple[str, ...]:
        if (element := end.get("element", "#none")).startswith("#"):  # also #any and #other
            return self._message(_local(end.get("message")))
        return self._schema.unwrap(_local(element))

    def _read_message(self, name: str) -> tuple[str, ...]:
        message = self._messages.get(name)
        found: list[str] = []
        for part in () if message is None else message.findall("{*}part")[:MAX_PARAMETERS]:
            if element := _local(part.get("element")):
                found += self._schema.unwrap(element)
            else:
                found.append(self._schema.parameter(part))
        return parameters(found)


def _named(root: Element, kind: str) -> dict[str, Element]:
    return {node.get("name", ""): node for node in root.iterfind(f"{{*}}{kind}")}


def _documentation(node: Element) -> str:
    return prose(" ".join(t for note in node.iterfind("{*}documentation") for t in note.itertext()))


def _endpoints(ports: Iterable[Element]) -> Iterator[str]:
    for port in ports:
        written = (port.get("address"), *(a.get("location") for a in port.iterfind("{*}address")))
        yield from filter(None, (resolve(address, "") for address in written if address))


def _local(qualified: str | None) -> str:
    """Drop a prefix or a namespace. Files get these wrong more often than they reuse a name."""
    return (qualified or "").rpartition("}")[2].rpartition(":")[2]


class _Schema:
    """The XML Schema inside a WSDL file. Imported elements and types are known by name only."""

    def __init__(self, root: Element) -> None:
        self._declared = {
            (_local(node.tag).replace("simple", "complex"), node.get("name", "")): node
            for node in root.iterfind("{*}types/{*}schema/*")
        }
        self._unwrapped: dict[str, tuple[str, ...]] = {}

    def parameter(self, node: Element) -> str:
        """Write a part or an element. A SAWSDL annotation names its type best."""
        node = self._declared.get(("element", _local(node.get("ref"))), node)
        declared = self._type_of(node)
        holders = (node,) if declared is None else (node, declared)
        concepts = [iri for h in holders for iri in h.get(_MODEL_REFERENCE, "")[:2000].split()]
        type_name = None if declared is None else declared.get("name")
        name = node.get("name") or _local(node.get("ref"))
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
        if not fields and (declared is None or _local(declared.tag) == "simpleType"):
            return (self.parameter(element),)
        # GetQuoteResponse holds only GetQuoteResult, which holds what the caller is after.
        for _ in range(_MAX_WRAPPERS):
            if len(fields) != 1 or not (inner := list(self._fields(fields[0]))):
                break
            fields = inner
        return parameters(map(self.parameter, fields))

    def _type_of(self, node: Element) -> Element | None:
        inline = next((c for c in islice(node, 3) if _local(c.tag) == "complexType"), None)
        return self._declared.get(("complexType", _local(node.get("type"))), inline)

    def _fields(self, element: Element) -> Iterator[Element]:
        element = self._declared.get(("element", _local(element.get("ref"))), element)
        stack = [self._type_of(element)]
        for _ in range(_MAX_STEPS):
            if not stack:
                return
            if (node := stack.pop()) is None:
                continue
            kind = _local(node.tag)
            if kind in ("element", "attribute"):
                yield node
                continue
            stack += reversed(node[:_MAX_STEPS])
            if kind == "extension":
                stack.append(self._declared.get(("complexType", _local(node.get("base")))))
            elif kind == "group":
                stack.append(self._declared.get(("group", _local(node.get("ref")))))


READER = Reader(
    label="WSDL",
    media_types=("application/wsdl+xml",),
    suffixes=(".wsdl",),
    recognise=_recognise,
    read=_read,
)
