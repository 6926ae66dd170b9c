"""Telling a file's format from its content, and handing it to its reader."""

import logging
import re
from pathlib import Path

from whodoes.errors import FileError, OntologyError, Setting, UsageError
from whodoes.files import decode, read_bytes
from whodoes.ontology.codes import are_codes
from whodoes.ontology.entries import ConceptEntry, ReadingOptions
from whodoes.ontology.obo import read_obo
from whodoes.ontology.outline import content_lines, has_outline_marks, read_outline
from whodoes.ontology.paths import are_paths, read_paths
from whodoes.ontology.rdf import read_rdf
from whodoes.ontology.rdf_syntax import (
    OPENING,
    TURTLE_OPENING,
    json_ld_statements,
    turtle_statements,
    xml_statements,
)
from whodoes.ontology.tabular import has_header, read_listed_paths, read_tables, with_quoted_lists
from whodoes.tables import is_workbook, parse_delimited, parse_workbook, refuse_binary

log = logging.getLogger(__name__)

MAX_BYTES = 200_000_000

_RDF_SYNTAXES = (
    (TURTLE_OPENING, turtle_statements),
    (re.compile(r"\A\s*<[?!\w]"), xml_statements),
    (re.compile(r'\A\s*(?:\[\s*)*\{\s*["}]|\A\s*\[\s*["[\]]'), json_ld_statements),
)
_OBO = re.compile(r"(?:\A|[\r\n])(?:\[Term\]\s*[\r\n]|format-version:)", re.IGNORECASE)
_OTHER_OWL = re.compile(OPENING + r"(?:Prefix|Ontology)(?:\(|:[ \t]*[\w:]*[ \t]*<)")
_RDF_LINE = re.compile(r'^[ \t[{]*(?:"@(?:id|context)" ?:|@prefix |<\?xml |<rdf:RDF)', re.MULTILINE)
_SAMPLE = 200_000


def read_entries(path: Path, reading: ReadingOptions) -> list[ConceptEntry]:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise OntologyError(f"{path} is larger than {MAX_BYTES:,} bytes. Export one branch of it.")
    content = read_bytes(path)
    if is_workbook(content):
        entries = read_tables(parse_workbook(content, path, reading.sheet), reading)
    elif reading.sheet:
        raise UsageError(
            "%s is not a workbook, so it has no sheets. Leave out %s.", path, Setting("sheet")
        )
    else:
        entries = _read_text(decode(content), path, reading)
    if not entries:
        raise OntologyError(
            f"{path} holds no concepts. Give SKOS concepts, OWL classes, OBO terms, "
            "a table or an outline."
        )
    if sum(entry.label.isdecimal() for entry in entries) > len(entries) / 2:
        log.warning("%s: most labels are numbers, which match no text. Give names too.", path)
    return entries


def _read_text(text: str, path: Path, reading: ReadingOptions) -> list[ConceptEntry]:
    refuse_binary(text, path)
    if reading.columns:
        return read_tables([parse_delimited(text, path)], reading)
    for opening, statements in _RDF_SYNTAXES:
        if opening.match(text):
            return read_rdf(statements(text, path), path, reading.language)
    if _OBO.search(text, 0, _SAMPLE):
        return read_obo(text, path)
    if _OTHER_OWL.match(text):
        raise OntologyError(
            f"{path} is in OWL's functional or Manchester syntax. Save it as Turtle or RDF/XML."
        )
    if found := _RDF_LINE.search(text, 0, _SAMPLE):
        line = text.count("\n", 0, found.start()) + 1
        raise OntologyError(
            f"{path}, line {line}: this is RDF, but the file does not begin as RDF does. "
            "Remove any stray text from the top."
        )
    return _read_lines(text, path, reading)


def _read_lines(text: str, path: Path, reading: ReadingOptions) -> list[ConceptEntry]:
    """Tell apart the formats that have no mark of their own: tables, outlines and paths."""
    lines = [line for _, line in content_lines(text[:_SAMPLE])]
    if not lines:
        return []
    if (quoted_text := with_quoted_lists(text)) and (
        listed := read_listed_paths(parse_delimited(quoted_text, path))
    ):
        return listed
    if (marked := sum(map(has_outline_marks, lines))) > len(lines) / 2:
        return read_outline(content_lines(text), path)
    with_paths = are_paths(lines)
    indented = sum(line[0].isspace() for line in lines) >= 0.2 * len(lines)
    tabbed = sum("\t" in line.strip() for line in lines) > len(lines) / 2
    quoted = any(line[0] == line[-1] == '"' for line in lines)
    try:
        sheet = parse_delimited(text, path)
    except FileError:
        if not (with_paths or indented):
            raise
    else:
        # "Services" is a heading above a list, but a concept above an indented one.
        heads_outline = marked or any(line[0].isspace() for line in lines[1:2])
        if has_header(sheet) and (sheet.width > 1 or not (indented and heads_outline)):
            return read_tables([sheet], reading)
        is_split = sheet.width > 1 and not _is_prose(lines)
        if is_split and (tabbed or not indented) and not with_paths:
            return read_tables([sheet], reading)
        if quoted and not (with_paths or marked):
            return read_tables([sheet], reading)
    return (read_paths if with_paths else read_outline)(content_lines(text), path)


def _is_prose(lines: list[str]) -> bool:
    """Tell "Sand, gravel" from the cells "0812, Sand" and "Sand,gravel"."""
    has_cells = any(re.search(r"[\t|;]|,(?! )", line) for line in lines)
    return not has_cells and not are_codes([line.partition(",")[0] for line in lines])
