"""Decisions as the first release logged them keep the meaning that their authors gave them."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support.reviewed import concepts, providers
from whodoes import MatcherSettings, edit_catalog, reclassify

FROZEN = Path(__file__).parents[1] / "released" / "format-1" / "catalog.db"
EAGER = MatcherSettings("fast", threshold=0.001)
LEAVES = ("cold", "moving", "towing")

pytestmark = pytest.mark.sqlite


@pytest.fixture
def command(work):
    """Log one command's rows, and change the matches, as the first release did."""
    shutil.copyfile(FROZEN, work.db)
    columns = "made_at, record_id, verdict, subject, value"

    def log(record_id, rejected=(), accepted=(), **corrected):
        [(now,)] = work.sql("SELECT max(made_at) + 5 FROM decisions")
        rows = [("reject", x, None) for x in rejected] + [("accept", x, None) for x in accepted]
        rows += [("correct", name, json.dumps(value)) for name, value in corrected.items()]
        for at, (verdict, subject, value) in enumerate(rows):
            row = now + at / 1000, record_id, verdict, subject, value
            work.sql(f"INSERT INTO decisions ({columns}) VALUES (?, ?, ?, ?, ?)", *row)
            work.sql(
                "DELETE FROM matches WHERE record_id = ? AND concept_id = ?", record_id, subject
            )
            if verdict == "accept":
                work.sql("INSERT INTO matches VALUES (?, ?, 1, 'person', '{}')", record_id, subject)
            elif verdict == "correct":
                change = f"fields = json_set(fields, '$.{subject}', json(?))"
                work.sql(f"UPDATE records SET {change} WHERE id = ?", value, record_id)

    return log


def test_each_command_keeps_its_meaning_and_joins_the_history(command, work):
    command(6, rejected=LEAVES)  # belongs nowhere
    work.sql("INSERT INTO matches VALUES (6, 'transport', 0.6, 'fast', '{}')")  # and came back
    command(4, rejected=["cold"], accepted=["towing"])  # reassigned
    command(1, accepted=["towing"])  # added, on the page of a provider with two records
    command(3, address={"text": "5 Kiln Road, Geelong VIC 3220"})
    records = {record["id"]: record for record in work.records()}
    assert (concepts(records[6]), concepts(records[11])) == ([], ["towing", "cold"])
    assert (records[3]["locality"], records[3]["postcode"]) == ("Geelong", "3220")

    reclassify(work.db, "transport", matcher=EAGER)
    found = providers(work.db)
    assert (concepts(found[6]), concepts(found[4])) == ([], ["towing"])
    assert concepts(found[5])  # the frozen catalog rejects one concept of it

    with edit_catalog(work.db) as editor:
        steps = editor.history()[::-1]
        assert [step.kind for step in steps] == [
            *("accept", "reject", "edit", "note", "shortlist", "split", "merge"),
            *("only", "only", "accept", "edit"),
        ]
        for step in reversed(steps):
            editor.undo(step.id)
    found = providers(work.db)
    assert concepts(found[6])
    assert (found[3]["locality"], found[4]["phones"]) == ("Fable Bay", ["+61255500006"])
    assert (len(found[2]["sources"]), 18 in found, found[1]["note"]) == (2, True, None)


def test_what_was_said_of_one_record_of_several_stays_with_it(command, work):
    command(11, rejected=LEAVES)
    assert concepts(providers(work.db)[1]) == ["cold"]
    reclassify(work.db, matcher=EAGER)
    assert concepts(next(record for record in work.records() if record["id"] == 11)) == []
    with edit_catalog(work.db) as editor:
        assert "towing" in concepts(editor.add_services(1, ["towing"]).entries[1].to_json())


def test_a_provider_that_a_rejection_took_off_the_list_stays_off(command, work):
    command(1, rejected=LEAVES)
    work.sql("DELETE FROM matches WHERE record_id = 11")  # its other record matched nothing
    reclassify(work.db, "transport", matcher=EAGER)
    assert concepts(providers(work.db)[1]) == []
