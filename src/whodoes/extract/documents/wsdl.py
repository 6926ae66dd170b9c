"""WSDL 1.1 and 2.0. They differ in names, and in that 2.0 has no messages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element

from whodoes.errors import FileError
from whodoes.extract.documents.services import (
    MAX_OPERATIONS,
    MAX_PARAMETERS,
    MAX_SERVICES,
    identifier,
    parameters,
    prose,
    service_record,
)
from whodoes.extract.documents.xml_schema import Schema, local
from whodoes.model import Operation, Record
from whodoes.ontology.rdf_syntax import parse_xml
from whodoes.urls import resolve


def read_wsdl(text: str, path: Path) -> list[Record]:
    """Return a record for each service, or for each interface if the file deploys none."""
    root = parse_xml(text, path)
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
        self._schema = Schema(root)
        self._note = _documentation(root)
        self._operation = cache(self._read_operation)
        self._message = cache(self._read_message)

    def record(self, service: Element, default_name: str) -> Record:
        ports = [*service.iterfind("{*}port"), *service.iterfind("{*}endpoint")]
        names = [local(port.get("binding")) for port in ports]
        bindings = [self._bindings[name] for name in dict.fromkeys(names) if name in self._bindings]
        interfaces = self._interfaces_of(service, bindings)
        # One operation is often offered by SOAP, GET and POST. Where the interface is in
        # another file, the bindings still name its operations.
        declared: dict[str, Element] = {}
        offered = (o for holder in interfaces or bindings for o in holder.iterfind("{*}operation"))
        for node in islice(offered, MAX_OPERATIONS):
            declared.setdefault(node.get("name") or local(node.get("ref")), node)
        operations = [self._operation(name, node) for name, node in declared.items()]
        notes = list(filter(None, map(_documentation, (service, *interfaces))))
        name = identifier(service.get("name")) or identifier(default_name)
        record = service_record(name, notes or [self._note], operations)
        return replace(record, website=next(_endpoints(ports), None))

    def _interfaces_of(self, service: Element, bindings: list[Element]) -> list[Element]:
        if local(service.tag) != "service":
            names = [service.get("name", "")]
        else:
            names = [local(n.get("interface") or n.get("type")) for n in (service, *bindings)]
        found: dict[str, Element] = {}
        for name in names:  # grows with the interfaces that are extended
            if name in self.interfaces and name not in found:
                found[name] = self.interfaces[name]
                names += map(local, found[name].get("extends", "").split())
        return list((found or self.interfaces).values())

    def _read_operation(self, name: str, node: Element) -> Operation:
        inputs, outputs = (
            parameters(p for end in node.iterfind(f"{{*}}{side}") for p in self._carried(end))
            for side in ("input", "output")
        )
        return Operation(identifier(name), _documentation(node) or None, inputs, outputs)

    def _carried(self, end: Element) -> tuple[str, ...]:
        if (element := end.get("element", "#none")).startswith("#"):  # also #any and #other
            return self._message(local(end.get("message")))
        return self._schema.unwrap(local(element))

    def _read_message(self, name: str) -> tuple[str, ...]:
        message = self._messages.get(name)
        found: list[str] = []
        for part in () if message is None else message.findall("{*}part")[:MAX_PARAMETERS]:
            if element := local(part.get("element")):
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
