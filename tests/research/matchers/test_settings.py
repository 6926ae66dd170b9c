import pytest

from whodoes.errors import UsageError
from whodoes.research.matchers.settings import PublishedSettings, with_assignments


def test_values_are_read_as_their_types():
    changes = ["stemmer=lovins", "Min-Count = 3", "learn=OFF", "gamma=0.25"]
    expected = PublishedSettings(stemmer="lovins", min_count=3, learn=False, gamma=0.25)
    assert with_assignments(PublishedSettings(), changes) == expected


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("stemer=lovins", "Did you mean 'stemmer'"),
        ("stemmer=porter", "Choose from: lovins, none, snowball"),
        ("stemmer", "stemmer=VALUE"),
        ("divisor=x", "Choose from: longer, service"),
        ("learn=maybe", "on or off"),
        ("batch=1.5", "a whole number"),
        ("batch=0", "1 or more"),
        ("gamma=nan", "above 0"),
    ],
)
def test_a_wrong_setting_is_explained(assignment, message):
    with pytest.raises(UsageError, match=message):
        with_assignments(PublishedSettings(), [assignment])
