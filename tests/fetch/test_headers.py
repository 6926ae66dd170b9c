import time
from email.utils import formatdate

import pytest

from whodoes.fetch.headers import join_headers, retry_after, robots_directives
from whodoes.fetch.response import Response


def answer(*lines):
    return Response(
        "http://a.test/", 200, join_headers(line.encode().split(b": ", 1) for line in lines)
    )


@pytest.mark.parametrize(
    ("value", "seconds"),
    [
        ("120", 120),
        (" 1.5 ", 1.5),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 0),
        (f"1 Jan 2030 00:00 -{'9' * 30}", None),
        (f"{'9' * 30} Jan 2030 00:00 GMT", None),
        *((value, None) for value in ("", "-5", "soon", "nan", "1 Jan 99999999999 00:00 GMT")),
    ],
)
def test_retry_after(value, seconds):
    assert retry_after(answer(f"Retry-After: {value}")) == seconds


def test_retry_after_as_a_date():
    later = formatdate(time.time() + 600, usegmt=True)
    assert retry_after(answer(f"Retry-After: {later}")) == pytest.approx(600, abs=30)


def test_retry_after_from_a_server_whose_clock_is_behind():
    dates = "Date: Sun, 06 Nov 1994 08:49:00 GMT", "Retry-After: Sunday, 06-Nov-94 08:49:37 GMT"
    assert retry_after(answer(*dates)) == 37


@pytest.mark.parametrize(
    ("lines", "directives"),
    [
        ([], set()),
        (["NoIndex, nofollow"], {"noindex", "nofollow"}),
        (["none"], {"none", "noindex", "nofollow"}),
        (["googlebot: noindex, nofollow"], set()),
        (["googlebot: noindex", "nofollow"], {"nofollow"}),
        (["who: noindex", "WhoDoes: nofollow"], {"nofollow"}),
        (["max-image-preview: none, max-snippet:20, nofollow"], {"nofollow"}),
        (["unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, noindex"], {"noindex"}),
    ],
)
def test_robots_directives(lines, directives):
    assert robots_directives(answer(*(f"X-Robots-Tag: {line}" for line in lines))) == directives
