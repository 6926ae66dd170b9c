"""A small catalog to correct, and ways to look at it and to edit its sheets."""

import csv
import io
import json

from tests.support.directory import COLD, MOVING, card, listing
from whodoes import Filters, export_catalog

ALL = Filters(include_unmatched=True)
WHARF, KILN = "1 Wharf Street, Fable Bay NSW 2992", "90 Kiln Road, Sample Creek NSW 2993"
FIRST, SECOND = "+61255500000", "+61270100000"
"""The phones of the chain's branches."""
CHAIN, BRANCH = 1, 5
"""The records of provider 1. Records 2, 3, 4 and 6 each stand alone."""


def chain_card(description=COLD, **fields):
    return card(0, description, website="https://amberarch.example/", **fields)


def branch_card(**fields):
    return chain_card(**{"address": KILN, "phone": "(02) 7010 0000"} | fields)


def first_page(chain=None, mover=None):
    both = card(2, "Refrigerated freight; furniture removals")
    return listing(
        [
            chain or chain_card(),
            mover or card(1, MOVING),
            both,
            card(3, "Tow trucks at your door, by day and by night."),
        ]
    )


def second_page(*more, branch=None):
    return listing([branch or branch_card(), card(5, "Furniture removals by the hour."), *more])


def providers(db, filters=ALL):
    file = io.BytesIO()
    export_catalog(file, db, by="provider", filters=filters)
    return {found["id"]: found for found in map(json.loads, file.getvalue().splitlines())}


def concepts(found):
    return [concept["id"] for concept in found["concepts"]]


def branches(found):
    return [(branch["address"], branch["phones"]) for branch in found["branches"]]


class Sheet:
    """An exported CSV file. `sheet[id]` is a row, whose cells can be changed."""

    def __init__(self, work, name="sheet.csv", by="provider", filters=ALL):
        self.path = work.folder / name
        export_catalog(self.path, work.db, by=by, filters=filters)
        rows = csv.DictReader(io.StringIO(self.path.read_text("utf-8-sig"), newline=""))
        self.rows = {int(row["id"]): row for row in rows}

    def __getitem__(self, key):
        return self.rows[key]

    def save(self, name=None):
        path = self.path.with_name(name) if name else self.path
        header = dict.fromkeys(column for row in self.rows.values() for column in row)
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, list(header))
            writer.writeheader()
            writer.writerows(self.rows.values())
        return path
