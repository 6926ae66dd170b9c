"""Telling, with no browser, that a page has more members, and which forms may be tried."""

import pytest

from tests.support.directory import card, page
from tests.support.hiding_sites import cards, directory
from whodoes.errors import FileError
from whodoes.extract import extract
from whodoes.extract.barriers import Barrier
from whodoes.extract.capture import Capture
from whodoes.extract.html.forms import MAX_CHOICES

URL = "https://guild.example/members"
LIST = f"<div>{cards(range(6))}</div>"
APP = '<script src="/app.js"></script>'
TRADE = '<select name="trade"><option value="">All</option><option>a<option>b</select>'


def read(html, url=URL):
    return extract(html.encode(), url, content_type="text/html")


def queries(form, url=URL):
    return [link.url.partition("?")[2] for link in read(directory(form), url).searches]


@pytest.mark.parametrize(
    "control",
    [
        *(
            f"<button>{label}</button>"
            for label in (
                *("Load more", "Show 12 more members", "View all", "More", "Next", "Mehr laden"),
                *("Weitere Mitglieder anzeigen", "Voir plus", "Cargar más", "Pokaż więcej"),
                *("Показать ещё", "Daha fazla göster", "もっと見る", "加载更多", "더보기"),
                *("Toon meer", "Visa fler", "عرض المزيد", "Mostra altri", "Další"),
            )
        ),
        '<div class="alm-load-more-btn"></div>',
        '<a href="#" class="more" data-page="2">Ọzọ</a>',
        '<button data-url="/wp-admin/admin-ajax.php">Load more</button>',
        '<a href="#" title="Page suivante" aria-label="Page 2 sur 9" class="btn next">Suivant</a>',
        '<ul class="pagination"><li class="active"><a href="#">1</a><li><a href="#">2</a></ul>',
        '<div class="pager"><button>1</button><button>2</button><button>3</button></div>',
        '<nav class="pagination"><button aria-label="Go to next page"><svg></svg></button></nav>',
        '<form method=post><input type=hidden name=page value=2><input type=submit value="Next">',
        "<form><input type=hidden name=__VIEWSTATE><input type=image name=btnNext alt=Next></form>",
        '<div id="scroll-sentinel"></div>',
        "<script>onscroll = () => fetch('/list?page=' + ++n)</script>",
    ],
)
def test_a_control_that_loads_more(control):
    assert read(directory(LIST + control + APP)).barrier == Barrier.SCRIPT


@pytest.mark.parametrize(
    "other",
    [
        '<a href="/members?page=2">Load more</a>',
        '<button hx-get="/members?page=2">Load more</button>',
        "<button disabled>Next</button>",
        '<button style="display: none">Load more</button>',
        "<p>Showing 6 of 6</p><button>Load more</button>",
        "<button>Read more</button><button>More filters</button><button>Mehr erfahren</button>",
        '<button data-bs-toggle="collapse">Show more</button>',
        '<div class="slick-slider"><button>Next</button><button>1</button><button>2</button></div>',
        "<h2>News</h2><p>The annual dinner is in May.</p><button>Load more</button>",
        "<form method=post><input type=email name=you><button>Next</button></form>",
        '<form method=post action="/checkout"><button>Next</button></form>',
        "<button>Subscribe to see more</button>",
        "<div><button>10</button><button>25</button><button>50</button></div>",
        "<div>" + "".join(f'<a href="#{x}">{x}</a> ' for x in "ABCDEF") + "</div>",
    ],
)
def test_a_control_that_does_not(other):
    assert read(directory(LIST + other + APP)).barrier is None


def test_a_last_page_that_links_to_itself_hides_nothing():
    pager = '<a href="?page=1">1</a> <a href="?page=2">2</a> <a href="?page=2">Next</a>'
    html = directory(f'{cards(range(6))}<nav class="pagination">{pager}</nav>')
    assert read(html, f"{URL}?page=2").barrier is None


def test_a_button_on_every_card_opens_only_that_card():
    each = [card(n).replace("</div>", "<button>Show more</button></div>") for n in range(6)]
    assert read(directory(f"<div>{''.join(each)}</div>{APP}")).barrier is None


@pytest.mark.parametrize(
    ("notice", "total"), [("Showing 6 of 24", 24), ("Page 6 of 24", None), ("6 results", None)]
)
def test_the_total_beside_a_button(notice, total):
    assert read(directory(f"<p>{notice}</p>{LIST}<button>More</button>")).stated_total == total


@pytest.mark.parametrize(
    "form",
    [
        f"<form>{TRADE}<button>Suchen</button></form>",
        f"<form>{TRADE}<input type=submit value=Go></form>",
        f"<form>{TRADE}</form>",
        f'<form role="search">{TRADE}<button>Chọọ</button></form>',
    ],
)
def test_a_search_form_gives_each_choice(form):
    assert queries(form) == ["trade=", "trade=a", "trade=b"]
    assert queries(form, URL + "?trade=a") == []


@pytest.mark.parametrize(
    "form",
    [
        f"<form method=post>{TRADE}<button>Search</button></form>",
        f"<form>{TRADE}<button formmethod=post>Search</button></form>",
        f"<form>{TRADE}<input name=q><button>Search</button></form>",
        f"<form>{TRADE}<input type=hidden name=csrf_token value=1><button>Search</button></form>",
        f"<form>{TRADE}<textarea name=text></textarea><button>Go</button></form>",
        f"<form>{TRADE}<input type=password name=p><button>Go</button></form>",
        f"<form>{TRADE}<input type=hidden name=add-to-cart value=7><button>Go</button></form>",
        f"<form>{TRADE}<input type=hidden name=do value=unsubscribe><button>OK</button></form>",
        f'<form action="/newsletter">{TRADE}<button>Submit</button></form>',
        f'<form action="/order">{TRADE}<button>Submit</button></form>',
        f"<form><label>Subscribe to alerts</label>{TRADE}<button>Go</button></form>",
        *(
            f"<form>{TRADE}<button>{label}</button></form>"
            for label in ("Buy", "Jetzt bestellen", "S'abonner", "Enviar", "Войти", "Zụta")
        ),
        "<form><select name=lang><option>en<option>de</select><button>Go</button></form>",
        "<form><select name=size><option>S<option>M</select><button>Submit</button></form>",
    ],
)
def test_a_form_that_is_never_submitted(form):
    assert queries(form) == []


def test_choices_are_combined_only_where_the_form_needs_that():
    def select(name, *options):
        return f"<select name={name}>{''.join(f'<option>{x}' for x in options)}</select>"

    def form(*fields):
        return f"<form>{''.join(fields)}<button>Find</button></form>"

    needed = form(select("a", "x", "y"), select("b", "v", "w"))
    assert queries(needed) == ["a=x&b=v", "a=x&b=w", "a=y&b=v", "a=y&b=w"]
    optional = form(select("a", "All", "x"), "<input type=checkbox name=b value=v>")
    assert queries(optional) == ["a=All", "a=x", "a=All&b=v"]
    many = read(directory(form(*(select(name, *range(1, 100)) for name in "abcdef"))))
    assert (len(many.searches), many.barrier) == (MAX_CHOICES, Barrier.LIMIT)


def test_the_filters_of_a_listing_that_has_a_pager_are_not_tried():
    form = f"<form>{TRADE}<button>Filter</button></form>"
    assert queries(f'{form}{LIST}<a rel=next href="?page=2">Next</a>') == []


def test_a_capture_shows_each_business_once_and_a_damaged_one_is_refused():
    views = [
        directory(f"<div>{cards(each)}</div>").encode() for each in ([0, 1, 2], [2, 3, 4], [5])
    ]
    capture = Capture([page().encode(), *views], steps=2)
    found = extract(capture.to_bytes(), URL, content_type=capture.content_type)
    assert [record.kind for record in found.records] == ["card"] * 6
    with pytest.raises(FileError, match="damaged"):
        extract(b"{}", URL, content_type=capture.content_type)
