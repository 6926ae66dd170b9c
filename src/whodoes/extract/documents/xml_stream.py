"""Reading chosen elements from an XML file of any length, one at a time."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NoReturn, TextIO
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from whodoes.errors import FileError
from whodoes.ontology.rdf_syntax import MAX_NESTING

MAX_ELEMENT = 16 * 2**20
"""The most characters in one chosen element, or in one tag or comment."""
_CHUNK = 2**18


Found = tuple[tuple[str, ...], Element]


def elements(file: TextIO, names: Collection[str], path: Path) -> Iterator[Found]:
    """Yield the outermost elements of these names, each with the names of those around it.

    Names have no prefix or namespace, since many files use a prefix that they do not declare.
    """
    collector = _Collector(names, path)
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = collector.start
    parser.EndElementHandler = collector.end
    parser.CharacterDataHandler = collector.text
    parser.EntityDeclHandler = collector.refuse_entity
    try:
        chunk = file.read(_CHUNK).lstrip()
        while chunk:
            collector.pending += len(chunk)
            parser.Parse(chunk, False)
            if collector.pending > MAX_ELEMENT:
                raise FileError(f"{path} has an element of over {MAX_ELEMENT:,} characters.")
            yield from collector.found
            collector.found.clear()
            chunk = file.read(_CHUNK)
        parser.Parse("", True)
        yield from collector.found
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise FileError(f"{path}, line {error.lineno}: not valid XML: {cause}.") from error


class _Collector:
    def __init__(self, names: Collection[str], path: Path) -> None:
        self.found: list[Found] = []
        self.pending = 0
        self._names, self._path = names, path
        self._opened = [""]
        self._builder: TreeBuilder | None = None
        self._depth = 0

    def start(self, name: str, attributes: Mapping[str, str]) -> None:
        name = name.rpartition(":")[2]
        if not self._builder and name in self._names:
            self._builder, self._depth = TreeBuilder(), len(self._opened)
        self._opened.append(name)
        if len(self._opened) > MAX_NESTING:
            raise FileError(f"{self._path} is nested over {MAX_NESTING} deep. Flatten it.")
        if self._builder:
            self._builder.start(name, dict(attributes))

    def end(self, _: str) -> None:
        name = self._opened.pop()
        if self._builder:
            element = self._builder.end(name)
            if len(self._opened) > self._depth:
                return
            self.found.append((tuple(self._opened), element))
        self._builder, self.pending = None, 0

    def text(self, text: str) -> None:
        if self._builder:
            self._builder.data(text)

    def refuse_entity(self, *_: object) -> NoReturn:
        raise FileError(f"{self._path} declares XML entities. Save it without them.")
