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


def members(content):
    return read(page(f"<h1>Member directory</h1>{content}")).records


def member(n, extra="", street=None):
    firm = US[n]
    address = street or f"{firm.street}, {firm.town}"
    return f"<div class=m><h3>{firm.name}</h3><p>{address}</p><p>{firm.phone}</p>{extra}</div>"


def test_a_name_keeps_its_partners_and_what_follows_its_bracket():
    listed = [firm.name for firm in US[:4]] + ["Smith, Jones & Co", "Acme (UK) Holdings Ltd"]
    items = (
        f"<li>{name}, {x.street}, {x.town}, {x.phone}" for name, x in zip(listed, US, strict=False)
    )
    assert [record.name for record in members(f"<ul>{''.join(items)}</ul>")][4:] == listed[4:]


def test_a_card_takes_the_town_of_its_own_section():
    notes = "<p>Our members here are listed below.</p><p>Chair: Jo Bloggs</p><p>Meets monthly</p>"
    towns = [("Leeds", ""), ("York", ""), ("Bradford", notes)]
    content = "".join(
        f"<h2>{town}</h2>{note}"
        + "".join(member(n, street=f"{n + 1} York Road") for n in (2 * at, 2 * at + 1))
        for at, (town, note) in enumerate(towns)
    )
    found = [record.address.text for record in members(content)]
    assert found[::2] == ["1 York Road, Leeds", "3 York Road, York", "5 York Road, Bradford"]


@pytest.mark.parametrize(
    "link",
    [
        '<a href="/login?next=3"><i class="heart"></i></a>',
        '<a href="/map?id=3">View on map</a>',
        '<a href="/uploads/3.jpg"><img src="a.png"></a>',
        f'<a href="/own/{"-".join(words(US[2].name))}">Claim this listing</a>',
        '<a href="https://tables.example/r/3">Book a table</a>',
    ],
)
def test_a_button_is_neither_a_profile_nor_a_website(link):
    record = members("".join(member(n, link * (n == 2)) for n in range(6)))[2]
    assert (record.profile_url, record.website) == (None, None)
