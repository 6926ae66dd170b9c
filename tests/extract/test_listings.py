import pytest

from tests.extract.pages import ABROAD, FULL, NEGATIVES, SPARSE, US, names, page, read
from whodoes.extract.lexicon import words


def check(records, listed):
    assert [record.name for record in records] == [business.name for business in listed]
    for record, business in zip(records, listed, strict=True):
        digits = "".join(filter(str.isdigit, business.phone))
        assert [phone[-7:] for phone in record.phones] == [digits[-7:]]
        assert words(record.address.text) == words(f"{business.street} {business.town}")
        assert record.descriptions == (business.about,)


@pytest.mark.parametrize("count", [6, 2])
@pytest.mark.parametrize("shape", FULL)
def test_every_layout_gives_the_same_records(shape, count):
    check(read(page(FULL[shape](US[:count]))).records, US[:count])


@pytest.mark.parametrize("country", ABROAD)
@pytest.mark.parametrize("shape", ["cards", "table without headers", "bare paragraphs"])
def test_other_countries(shape, country):
    html = f"<title>Guide</title>{FULL[shape](ABROAD[country])}"
    domain = {"br": "com.br", "uk": "co.uk"}.get(country, country)
    records = read(html, f"https://guide.{domain}/l").records
    check(records, ABROAD[country])
    assert all(record.phones[0].startswith("+") for record in records)


@pytest.mark.parametrize("shape", SPARSE)
def test_names_alone_are_enough_under_a_heading(shape):
    records = read(page(f"<h1>Our exhibitors</h1>{SPARSE[shape](US)}")).records
    assert [record.name for record in records] == [business.name for business in US]
    assert {record.context for record in records} == {"Our exhibitors"}
    assert not any("exhibitors" in (record.description or "") for record in records)


@pytest.mark.parametrize("kind", NEGATIVES)
def test_other_repeated_blocks_give_nothing(kind):
    title, content = NEGATIVES[kind]
    assert names(page(content, title)) == []
    assert names(page(content, title), "https://www.guide.example/") == []
