"""A line diagram with reduced labelling: each attribute and each object is written once.

It has no styles and no scripts, and takes its colour from the page around it.
"""

import textwrap
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from urllib.parse import unquote

from whodoes.errors import WhodoesError
from whodoes.research.lattices.lattice import Lattice
from whodoes.text.escaping import printable, xml_safe

MAX_DRAWN = 2000
"""Concepts."""

_RADIUS, _LINE, _MARGIN = 6, 14, 16
_MAX_NAMES, _LINE_LENGTH, _MAX_IN_TOOLTIP = 6, 24, 30


@dataclass
class _Node:
    above: list[str]
    below: list[str]
    tooltip: str
    x: float = 0
    y: float = 0

    def labels(self) -> Iterator[tuple[str, float, bool]]:
        """Yield each line's text, its baseline, and whether it is an attribute."""
        for number, text in enumerate(reversed(self.above)):
            yield text, self.y - _RADIUS - 6 - number * _LINE, True
        for number, text in enumerate(self.below, 1):
            yield text, self.y + _RADIUS + number * _LINE, False

    @property
    def width(self) -> float:
        return max([44, *(_width(text) + 14 for text in (*self.above, *self.below))])


def lattice_svg(lattice: Lattice) -> str:
    if len(lattice) > MAX_DRAWN:
        raise WhodoesError(
            f"A diagram of {len(lattice):,} concepts could not be read: the limit is "
            f"{MAX_DRAWN:,}. Leave out some attributes, or write JSON."
        )
    nodes = [
        _Node(
            _label(lattice.attributes(own.intent)),
            _label(lattice.objects(own.extent)),
            f"{_tooltip(lattice.attributes(intent))}\n{_tooltip(lattice.objects(extent))}",
        )
        for own, (extent, intent) in zip(lattice.reduced(), lattice.concepts, strict=True)
    ]
    width, height = _arrange(lattice, nodes)
    ends = [(nodes[upper], nodes[lower]) for upper, lower in lattice.edges]
    lines = "".join(f"M{a.x:.0f} {a.y:.0f}L{b.x:.0f} {b.y:.0f}" for a, b in ends)
    # The background's colour is unknown, so lines are cut away under nodes and labels.
    gaps = "".join(gap for node in nodes for gap in _gaps(node))
    mask = f"gaps-{zlib.crc32(gaps.encode()):x}"
    size = f'width="{width:.0f}" height="{height:.0f}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width:.0f} {height:.0f}"'
            ' role="img" font-family="sans-serif" font-size="12" text-anchor="middle"'
            ' fill="currentColor">',
            f"<title>A lattice of {len(nodes):,} concepts</title>",
            f'<mask id="{mask}" maskUnits="userSpaceOnUse" x="0" y="0" {size}>'
            f'<rect {size} fill="white"/><g fill="black">{gaps}</g></mask>',
            f'<path d="{lines}" mask="url(#{mask})" fill="none" stroke="currentColor"'
            f' stroke-opacity="{0.55 if len(ends) < 200 else 0.3}"/>',
            *("".join(_shapes(node)) for node in nodes),
            "</svg>\n",
        ]
    )


def _arrange(lattice: Lattice, nodes: Sequence[_Node]) -> tuple[float, float]:
    """Set each node's place. Return the size of the whole."""
    from whodoes.research.lattices.formats.layout import place, rows_of

    rows: dict[int, list[_Node]] = {}
    for row, node in sorted(zip(rows_of(lattice), nodes, strict=True), key=lambda pair: pair[0]):
        rows.setdefault(row, []).append(node)
    widest = max(sum(node.width for node in row) for row in rows.values())
    gap = max(44, widest / len(rows) / 2.5)  # lines that lie nearly flat cannot be followed
    y = _MARGIN - gap
    for its_nodes in rows.values():
        y += gap + _RADIUS + _LINE * max(len(node.above) for node in its_nodes)
        for node in its_nodes:
            node.y = y
        y += _RADIUS + _LINE * max(len(node.below) for node in its_nodes)
    xs = place(lattice, [node.y for node in nodes], [node.width for node in nodes])
    left = min(x - node.width / 2 for x, node in zip(xs, nodes, strict=True))
    for x, node in zip(xs, nodes, strict=True):
        node.x = round(x - left + _MARGIN)
    return max(node.x + node.width / 2 for node in nodes) + _MARGIN, y + _MARGIN


def _gaps(node: _Node) -> Iterator[str]:
    yield f'<circle cx="{node.x}" cy="{node.y:.0f}" r="{_RADIUS}"/>'
    for text, baseline, _ in node.labels():
        yield (
            f'<rect x="{node.x - _width(text) / 2:.0f}" y="{baseline - 11:.0f}"'
            f' width="{_width(text):.0f}" height="{_LINE}" fill-opacity="0.65"/>'
        )


def _shapes(node: _Node) -> Iterator[str]:
    """The upper half of a node is filled if it brings an attribute, the lower if an object."""
    yield f"<g><title>{escape(node.tooltip)}</title>"
    yield (
        f'<circle cx="{node.x}" cy="{node.y:.0f}" r="{_RADIUS}" fill-opacity="0"'
        ' stroke="currentColor" stroke-width="1.5"/>'
    )
    for sweep, label in ((1, node.above), (0, node.below)):
        if label:
            arc = f"a{_RADIUS} {_RADIUS} 0 0 {sweep} {2 * _RADIUS} 0z"
            yield f'<path d="M{node.x - _RADIUS} {node.y:.0f}{arc}"/>'
    for text, baseline, is_attribute in node.labels():
        face = 'font-weight="bold"' if is_attribute else 'font-style="italic"'
        yield f'<text x="{node.x}" y="{baseline:.0f}" {face}>{escape(text)}</text>'
    yield "</g>"


def _label(names: Sequence[str]) -> list[str]:
    """Return the lines of a label. Where a name takes several, commas tell the names apart."""
    shown = names if len(names) <= _MAX_NAMES else names[: _MAX_NAMES - 1]
    blocks = [_lines(_plain(name)) for name in shown]
    if len(shown) < len(names):
        blocks.append([f"and {len(names) - len(shown):,} more"])
    if any(len(block) > 1 for block in blocks):
        for block in blocks[:-1]:
            block[-1] += ","
    return [line for block in blocks for line in block]


def _lines(name: str) -> list[str]:
    """Wrap a name. Of a URL, keep the end of the path."""
    if not name.startswith(("http://", "https://")):
        return textwrap.wrap(name, _LINE_LENGTH, max_lines=3, placeholder="…") or [""]
    host, _, path = name.split("/", 2)[2].partition("/")
    name = _plain(unquote(f"/{path}")) if path else host
    return [name if len(name) <= _LINE_LENGTH else f"…{name[1 - _LINE_LENGTH :]}"]


def _tooltip(names: Sequence[str]) -> str:
    listed = ", ".join(_plain(name)[:200] for name in names[:_MAX_IN_TOOLTIP])
    return "{" + listed + ", …" * (len(names) > _MAX_IN_TOOLTIP) + "}"


def _plain(name: str) -> str:
    return xml_safe(printable(name))


def _width(text: str) -> float:
    """Estimate generously: the font is the reader's."""
    return sum(12 if unicodedata.east_asian_width(c) in "WF" else 7 + 2 * c.isupper() for c in text)
