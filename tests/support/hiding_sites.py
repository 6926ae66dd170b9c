"""Directories that hide their members, built as the common frameworks build them.

Each function takes a list of members' numbers, which a test may change, and returns a site's pages.
"""

import json
from urllib.parse import parse_qs

from tests.support.directory import card, name, page
from tests.support.server import Reply

BATCH = 4
JSON = {"Content-Type": "application/json"}
SCRIPT = {"Content-Type": "text/javascript"}


def cards(numbers):
    return "".join(map(card, numbers))


def batch(members, number, size=BATCH):
    return members[(number - 1) * size : number * size]


def asked(request):
    query = request.body.decode() or request.path.partition("?")[2]
    return {key: values[0] for key, values in parse_qs(query).items()}


def directory(body, script="", head=""):
    script = f"<script>{script}</script>" if script else ""
    return page(f"<h1>Member directory</h1>{body}{script}", head=head)


def fields(number):
    return {
        "name": name(number),
        "phone": f"(02) 5550 {number:04}",
        "address": f"{number + 1} Wharf Street, Fable Bay NSW 2992",
    }


def wordpress(members, label="Load more", endpoint="/wp-admin/admin-ajax.php", total=False):
    """The button stays to the end, where admin-ajax answers "0". A sign-up form follows."""
    script = """let paged = 1;
        document.querySelector('.wp-block-button__link').addEventListener('click', async () => {
          const body = new URLSearchParams({action: 'members', paged: ++paged});
          const answer = await fetch('ENDPOINT', {method: 'POST', body});
          const html = await answer.text();
          if (answer.ok && html != '0') list.insertAdjacentHTML('beforeend', html);
        })""".replace("ENDPOINT", endpoint)

    def front(_):
        count = f"<p>Showing {BATCH} of {len(members)}</p>" * total
        return directory(
            f"{count}<div id=list>{cards(batch(members, 1))}</div>"
            f'<button class="wp-block-button__link">{label}</button>'
            "<form method=post action=/join><input type=email name=e><button>Next</button></form>"
            '<script src="/theme.js"></script>'
        )

    def ajax(request):
        html = cards(batch(members, int(asked(request)["paged"]))) or "0"
        return Reply(html, headers={"Access-Control-Allow-Origin": "*"})

    return {
        "/robots.txt": "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php",
        "/": front,
        "/theme.js": Reply(script, headers=SCRIPT),
        "/wp-admin/admin-ajax.php": ajax,
    }


def table(numbers, attributes=""):
    rows = "".join(
        "<tr>" + "".join(f"<td>{value}</td>" for value in fields(number).values()) + "</tr>"
        for number in numbers
    )
    head = "<thead><tr><th>Company</th><th>Phone</th><th>Address</th></tr></thead>"
    return f"<table {attributes}>{head}<tbody>{rows}</tbody></table>"


def webforms(members):
    """A GridView with two numbers at a time, in the one form that also holds a login box."""

    def link(number, text):
        return f"<td><a href=\"javascript:__doPostBack('grid','Page${number}')\">{text}</a></td>"

    def show(request):
        sent = asked(request)
        if sent and (sent["__VIEWSTATE"] != "state" or "login" in sent):
            return Reply("Invalid viewstate", 500)
        at, last = int(sent.get("__EVENTARGUMENT", "Page$1")[5:]), -(-len(members) // BATCH)
        first = at - (at - 1) % 2
        cells = [link(first - 1, "...")] * (first > 1)
        for number in range(first, min(first + 1, last) + 1):
            cells.append(f"<td><span>{at}</span></td>" if number == at else link(number, number))
        cells += [link(first + 2, "...")] * (first + 2 <= last)
        pager = f"<tr><td colspan=3><table><tr>{''.join(cells)}</tr></table></td></tr></tbody>"
        return directory(
            '<form method=post action="./" id=form1><input type=hidden name=__EVENTTARGET>'
            "<input type=hidden name=__EVENTARGUMENT>"
            "<input type=hidden name=__VIEWSTATE value=state>"
            "<div><input name=user><input type=password name=secret>"
            '<input type=submit name=login value="Log in"></div>'
            f"{table(batch(members, at)).replace('</tbody>', pager)}</form>",
            """function __doPostBack(target, argument) {
                 form1.__EVENTTARGET.value = target; form1.__EVENTARGUMENT.value = argument;
                 form1.submit() }""",
        )

    return {"/": show}


def datatables(members):
    """An empty table, whose rows and pager come from a script that pages on the server."""
    script = """async function draw(start) {
          const reply = await (await fetch(`/rows?start=${start}&length=4`)).json();
          grid.tBodies[0].innerHTML = reply.data.map(r => `<tr><td>${r.join('<td>')}`).join('');
          const off = start + 4 >= reply.recordsTotal ? 'disabled' : '';
          foot.innerHTML = `<div class=dataTables_paginate>
            <a class="paginate_button previous" tabindex=0>Previous</a>
            <a class="paginate_button next ${off}" tabindex=0 id=grid_next>Next</a></div>`;
          grid_next.onclick = () => draw(start + 4);
        }
        draw(0)"""

    def rows(request):
        shown = batch(members, int(asked(request)["start"]) // BATCH + 1)
        data = [list(fields(number).values()) for number in shown]
        return Reply(json.dumps({"recordsTotal": len(members), "data": data}), headers=JSON)

    about = "<p>Our members carry freight of all kinds, by road and by rail, across the state.</p>"
    return {
        "/": directory(f"{about * 2}{table([], 'id=grid')}<div id=foot></div>", script),
        "*": rows,
    }


def observer(members):
    """Nothing in the markup tells of it. The server counts the batches, so requests are alike."""
    script = """new IntersectionObserver(async ([entry], watcher) => {
          if (!entry.isIntersecting) return;
          const html = await (await fetch('/batch')).text();
          html ? list.insertAdjacentHTML('beforeend', html) : watcher.disconnect();
        }).observe(list.nextElementSibling)"""
    state = {}

    def front(_):
        state["batch"] = 1
        body = f"<div id=list>{cards(batch(members, 1))}</div><div></div>"
        return directory(f'{body}<script src="/app.js"></script>')

    def more(_):
        state["batch"] += 1
        return cards(batch(members, state["batch"]))

    return {"/": front, "/app.js": Reply(script, headers=SCRIPT), "/batch": more}


def recycling(members):
    """A pane that holds only the rows in view. Its height is in a style sheet."""
    script = """const rows = ROWS;
        spacer.style.height = rows.length * 200 + 'px';
        (pane.onscroll = () => {
          const first = Math.floor(pane.scrollTop / 200);
          view.style.top = first * 200 + 'px';
          view.innerHTML = rows.slice(first, first + 5).join('');
        })()""".replace("ROWS", json.dumps(list(map(card, members))))
    style = """#pane {height: 800px; overflow: auto} #spacer {position: relative}
        #view {position: absolute} .card {height: 200px; overflow: hidden}"""
    body = (
        '<div id=pane><div id=spacer><div id=view></div></div></div><script src="/a.js"></script>'
    )
    return {
        "/": directory(body, head='<link rel=stylesheet href="/a.css">'),
        "/a.js": Reply(script, headers=SCRIPT),
        "/a.css": Reply(style, headers={"Content-Type": "text/css"}),
    }


def letters(members):
    """An index whose letters run a script. One of them has no members."""

    def of_letter(letter):
        return cards(number for number in members if name(number)[0] == letter)

    index = "".join(f"<a href='#' onclick=\"show('{x}')\">{x}</a> " for x in "ABCZD")
    script = "async function show(x) { list.innerHTML = await (await fetch('/of?x=' + x)).text() }"
    return {
        "/": directory(f"<div>{index}</div><div id=list>{of_letter('A')}</div>", script),
        "*": lambda request: of_letter(asked(request).get("x")),
    }


def map_only(members):
    """The page draws pins, and never writes a member's details."""
    script = "fetch('/api/pins').then(r => r.json()).then(x => map.title = x.results.length)"
    pins = json.dumps({"results": list(map(fields, members))})
    return {"/": directory("<div id=map></div>", script), "/api/pins": Reply(pins, headers=JSON)}


def search_form(members, form=""):
    """Members are found only by their trade, which is their number modulo 3."""
    options = "".join(f"<option value={n}>Trade {n}</option>" for n in (1, 2, 3))
    search = (
        '<form action="/results"><select name=trade><option value="">Choose a trade</option>'
        f"{options}</select><select name=sort><option>name</option><option>town</option></select>"
        "<button>Search</button></form>"
    )

    def results(request):
        trade = int(asked(request).get("trade", 0))
        return directory(search + f"<div>{cards(n for n in members if n % 3 + 1 == trade)}</div>")

    return {"/": directory(search + form), "*": results}


def drop_down(members, by_address=False):
    """A menu of pages, beside one of page sizes. Its options are addresses, or run a script."""
    pages = range(1, -(-len(members) // BATCH) + 1)

    def front(request):
        shown = int(asked(request).get("n", 1))
        options = "".join(
            f'<option value="{"/?n=" * by_address}{n}"{" selected" * (n == shown)}>{n}'
            for n in pages
        )
        script = """go.onchange = async () => {
          list.innerHTML = await (await fetch('/rows?n=' + go.value)).text(); }"""
        return directory(
            f"<div id=list>{cards(batch(members, shown))}</div>"
            f"<p>Page <select id=go>{options}</select> Rows "
            "<select name=pageSize><option>1<option>2<option>3</select>",
            "go.onchange = () => location = go.value" if by_address else script,
        )

    def rows(request):
        return cards(batch(members, int(asked(request)["n"])))

    return {"/": front} | {f"/?n={n}": front for n in pages} | {f"/rows?n={n}": rows for n in pages}
