"""Telling a file's format from its content."""

from pathlib import Path

from whodoes.files import read_text
from whodoes.ontology.entries import Entry, ReadingOptions
from whodoes.ontology.outline import read_outline, split_list
from whodoes.tables import find_table, parse_delimited


def read_entries(path: Path, reading: ReadingOptions) -> list[Entry]:
    text = read_text(path)
    if not text.startswith("id,"):
        return read_outline(text, path)
    names = ("id", "label", "parent", "alt_labels", "definition", "descriptions")
    table = find_table([parse_delimited(text, path)], {name: [name] for name in names})
    assert table
    return [
        Entry(
            table.cell(row, "id"),
            table.cell(row, "label"),
            table.sheet.place(row),
            split_list(table.cell(row, "parent")),
            split_list(table.cell(row, "alt_labels")),
            table.cell(row, "definition"),
            split_list(table.cell(row, "descriptions")),
        )
        for row in table.rows
    ]
