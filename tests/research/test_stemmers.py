from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from whodoes.errors import UsageError
from whodoes.research.lovins import lovins_stem
from whodoes.research.matchers.settings import PublishedSettings
from whodoes.research.matchers.terms import Analyzer


def test_lovins_groups_the_forms_of_a_word():
    stems = Counter(map(lovins_stem, ["drilling", "drills", "drill", "mining", "mines", "cargo"]))
    assert stems == {"dril": 3, "min": 2, "carg": 1}


@pytest.mark.parametrize(
    ("word", "stem"),
    [
        ("gear", "gear"),  # "ear" and "ar" both fail their conditions
        ("linear", "lin"),
        ("nationally", "nat"),  # "ationally" would leave too little
        ("sitting", "sit"),
        ("absorption", "absorb"),
        ("matrix", "matric"),
        ("metal", "metal"),
        ("send", "send"),
        ("extend", "extens"),
        ("a", "a"),
        ("", ""),
    ],
)
def test_lovins_obeys_conditions_and_respells(word, stem):
    assert lovins_stem(word) == stem


@given(st.text("aeioustnlrdy'é9", max_size=14))
def test_lovins_leaves_something_of_any_word(word):
    assert bool(lovins_stem(word)) == bool(word)


def test_lovins_agrees_with_the_reference_vocabulary(outside_data):
    words, stems = (
        (outside_data / "lovins" / name).read_text(encoding="utf-8").splitlines()
        for name in ("voc.txt", "output.txt")
    )
    assert len(words) == 42_603
    assert list(map(lovins_stem, words)) == stems


def test_stemmers_are_chosen_by_name():
    chosen = (PublishedSettings(stemmer=name) for name in ("none", "snowball", "lovins"))
    stems = [Analyzer(settings).term("drilling") for settings in chosen]
    assert stems == ["drilling", "drill", "dril"]
    with pytest.raises(UsageError, match="Did you mean 'lovins'"):
        PublishedSettings(stemmer="lovin")
