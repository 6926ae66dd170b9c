"""The suite fails on a warning from our own code, but not on a library's next deprecation."""

import warnings

import pytest


def warn(category, text, module):
    warnings.warn_explicit(text, category, "file.py", 1, module)


def test_a_warning_from_our_code_is_an_error():
    with pytest.raises(UserWarning):
        warn(UserWarning, "something is off", "whodoes.tables.workbooks")


@pytest.mark.parametrize(
    ("category", "text", "module"),
    [
        (DeprecationWarning, "the default will change", "whodoes.tables.workbooks"),
        (FutureWarning, "the default will change", "whodoes.tables.workbooks"),
        (UserWarning, "This argument is deprecated", "whodoes.tables.workbooks"),
        (UserWarning, "something is off", "some_library"),
    ],
)
def test_a_librarys_warning_is_only_shown(category, text, module):
    with warnings.catch_warnings(record=True) as shown:
        warn(category, text, module)
    assert [str(each.message) for each in shown] == [text]
