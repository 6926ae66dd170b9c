"""Galicia's XML: a context in a BIN element (.bin.xml), a lattice in a LAT element (.lat.xml)."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from whodoes.errors import FileError
from whodoes.ontology.rdf_syntax import parse_xml
from whodoes.research.lattices.lattice import Context, Lattice, check_size, members
from whodoes.text.escaping import xml_safe


def read(text: str, path: Path) -> Context:
    """Return the context of either kind of file."""
    root = parse_xml(text, path)
    if root.tag not in ("BIN", "LAT"):
        raise FileError(
            f"{path} holds a {root.tag[:40]!r} element, not Galicia's BIN or LAT. "
            "Save the context as .cxt or CSV."
        )
    objects, attributes = _listed(root, "OBJS/OBJ"), _listed(root, "ATTS/ATT")
    check_size(len(objects), len(attributes), path)
    bits = {key: 1 << position for position, key in enumerate(attributes)}
    rows = dict.fromkeys(objects, 0)
    try:
        for extent, intent in _blocks(root):
            mask = sum(bits[key] for key in set(intent))
            for key in extent:
                rows[key] |= mask
    except KeyError as error:
        raise FileError(
            f"{path} uses the id {error}, which its OBJS or ATTS do not list. Add it there."
        ) from None
    return Context(tuple(objects.values()), tuple(attributes.values()), tuple(rows.values()))


def _listed(root: Element, place: str) -> dict[str, str]:
    """Return names by id, in the order of their numbers. Galicia writes them in any order."""
    names = {node.get("id", ""): (node.text or "").strip() for node in root.iterfind(place)}
    return {key: names[key] or key for key in sorted(names, key=lambda key: (len(key), key))}


def _blocks(root: Element) -> Iterator[tuple[list[str], list[str]]]:
    """Yield the ids of some objects, with those of attributes that they all have."""
    for cross in root.iterfind("RELS/REL"):
        yield [cross.get("idObj", "")], [cross.get("idAtt", "")]
    for node in root.iterfind("NODS/NOD"):
        extent, intent = node.iterfind("EXT/OBJ"), node.iterfind("INT/ATT")
        yield [item.get("id", "") for item in extent], [item.get("id", "") for item in intent]


def write_context(context: Context) -> str:
    sizes = {"nbObj": str(len(context.objects)), "nbAtt": str(len(context.attributes))}
    root = Element("BIN", {"name": "context", **sizes, "type": "BinaryRelation"})
    _add_names(root, context)
    crosses = SubElement(root, "RELS")
    for position, row in enumerate(context.rows):
        for attribute in members(row):
            SubElement(crosses, "REL", idObj=str(position), idAtt=str(attribute))
    return _document(root)


def write_lattice(lattice: Lattice) -> str:
    root = Element("LAT", Desc=f"lattice - #OfNodes = {len(lattice)}", type="ConceptLattice")
    SubElement(root, "MINSUPP").text = "0.0"
    _add_names(root, lattice.context)
    nodes = SubElement(root, "NODS")
    for position, (extent, intent) in enumerate(lattice.concepts):
        node = SubElement(nodes, "NOD", id=str(position))
        _add_ids(SubElement(node, "EXT"), "OBJ", members(extent))
        _add_ids(SubElement(node, "INT"), "ATT", members(intent))
        _add_ids(SubElement(node, "SUP_NOD"), "PARENT", lattice.parents[position])
    return _document(root)


def _add_names(root: Element, context: Context) -> None:
    for tag, names in (("OBJ", context.objects), ("ATT", context.attributes)):
        holder = SubElement(root, f"{tag}S")
        for position, name in enumerate(names):
            SubElement(holder, tag, id=str(position)).text = xml_safe(name)


def _add_ids(holder: Element, tag: str, positions: Iterable[int]) -> None:
    for position in positions:
        SubElement(holder, tag, id=str(position))


def _document(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
