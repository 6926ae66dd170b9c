"""Each front has its own words for the settings and commands that a message refers to."""

import logging
import pickle
import re
from pathlib import Path

import pytest

import whodoes
from whodoes.cli.console import cli_wording
from whodoes.errors import Command, Setting, UsageError, worded_log
from whodoes.web.wording import FIELDS, web_wording


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        (str, "100% --sheet: give `roots` or `db`, or see `whodoes search`."),
        (cli_wording, "100% --sheet: give --root or --db, or see `whodoes search`."),
        (
            web_wording,
            "100% --sheet: give “Branches” or the command line's --db, or see the Search page.",
        ),
    ],
)
def test_only_the_settings_and_commands_are_worded(wording, expected):
    advice = UsageError(
        "give %s or %s, or see %s.", Setting("roots"), Setting("db"), Command("search")
    )
    error = pickle.loads(pickle.dumps(UsageError("%s: %s", "100% --sheet", advice)))
    assert error.worded(wording) == expected
    assert worded_log(logging.makeLogRecord({"msg": "%s", "args": (error,)}), wording) == expected


def test_every_label_is_on_a_form():
    templates = Path(whodoes.__file__).parent.glob("web/templates/**/*.html")
    forms = "\n".join(path.read_text("utf-8") for path in templates)
    assert [label for label in FIELDS.values() if not re.search(f'[">]{label}', forms)] == []
