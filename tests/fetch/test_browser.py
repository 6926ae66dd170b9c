"""A real Chromium. Every address in these pages is a loopback server of the test's own."""

import asyncio
import json
import select
import socket

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.programs import require
from tests.support.server import Reply, redirect
from whodoes.errors import FileError, UnavailableError
from whodoes.fetch.addresses import AddressGuard
from whodoes.fetch.browser import Renderer
from whodoes.fetch.http import HttpFetcher
from whodoes.fetch.response import Cause, FetchError, Request, Response
from whodoes.fetch.settings import FetchSettings

SHOW = "const show = text => document.body.append(text + ';');"


@pytest.fixture(scope="module")
def browser():
    try:
        Renderer.check()
    except UnavailableError:
        require(False, "apt-get install chromium")
    with asyncio.Runner() as runner:
        renderer = runner.run(Renderer().__aenter__())
        yield runner, renderer
        runner.run(renderer.__aexit__())


@pytest.fixture
def render(browser):
    """Render a site's front page. `rule` sees each request first, and may wait, answer or raise."""
    runner, renderer = browser

    async def run(site, rule, seconds, then):
        async def fetch(request):
            return (rule and await rule(request)) or await fetcher.fetch(request)

        async with HttpFetcher(FetchSettings(), [], AddressGuard([site.url])) as fetcher:
            sent = await fetcher.fetch(Request(site.url))
            async with renderer.open(sent, fetch, seconds) as tab:
                await (then(tab) if then else asyncio.sleep(0))
                return Response(site.url, 200, body=await tab.html())

    return lambda site, rule=None, timeout=30, then=None: runner.run(run(site, rule, timeout, then))


def page(script, html=""):
    return f"<!doctype html><body>{html}<script>{SHOW}{script}</script>"


def text_of(response):
    tree = LexborHTMLParser(response.body.decode())
    tree.strip_tags(["script"])
    return tree.body.text()


def test_a_listing_built_by_scripts_costs_its_data_and_one_download_of_each_script(serve, render):
    html = """<noscript>Enable JavaScript</noscript><link rel=stylesheet href=/a.css>
        <img src=/a.png><video src=/a.mp4></video><script type=module src=/old.js></script>"""
    app = "fetch('/firms').then(r => r.json()).then(firms => firms.forEach(show))"
    site = serve(
        {
            "/": page("", html),
            "/old.js": redirect("/app.js"),
            "/app.js": Reply(app, headers={"Content-Type": "text/javascript"}),
            "/firms": Reply(json.dumps(["Ålborg Kran", "Tip Top"])),
        }
    )
    assert [text_of(render(site)).strip() for _ in "12"] == ["Ålborg Kran;Tip Top;"] * 2
    assert site.paths == ["/", "/old.js", "/app.js", "/firms", "/", "/firms"]


def test_a_legacy_encoding_a_timer_and_a_shadow_root(serve, render):
    script = "setTimeout(() => list.attachShadow({mode: 'open'}).append('Краны'), 1200)"
    headers = {"Content-Type": "text/html; charset=windows-1251"}
    site = serve({"/": Reply(page(script, "<div id=list></div>").encode("cp1251"), 200, headers)})
    assert text_of(render(site)) == "Краны"


def test_a_list_that_grows_on_scrolling(serve, render):
    script = """let n = 0;
        onscroll = async () => n < 3 && document.body.insertAdjacentHTML(
            'beforeend', await (await fetch('/more?' + n++)).text())"""
    tall = "<div style='height: 2000px'>firm;</div>"

    async def scroll(tab):
        while (await tab.scroll()).moved:
            pass

    assert text_of(render(serve({"/": page(script, tall), "*": tall}), then=scroll)) == "firm;" * 4


def test_no_click_sends_a_form_with_personal_fields(serve, render):
    form = "<form id=f method=post action=/a><input type=email name=e value=a@b.example></form>"
    buttons = "<button onclick=f.submit()>1</button><button onclick=f.requestSubmit()>2</button>"
    site = serve({"/": page("", f"{form}{buttons}<button onclick=\"location='/b'\">3</button>")})

    async def click(tab):
        for button in LexborHTMLParser(await tab.html()).css("button"):
            await tab.click(button.attrs["whodoes-id"])

    render(site, then=click)
    assert site.paths == ["/", "/b"]


def test_a_listing_loaded_by_post(serve, render):
    async def api(request):
        said = f"{request.method} {request.body.decode()} {request.headers['x-key']}"
        return Response(request.url, 200, body=said.encode())

    options = "{method: 'POST', body: 'page=1', headers: {'X-Key': 'k'}}"
    site = serve({"/": page(f"fetch('/api', {options}).then(r => r.text()).then(show)")})
    assert text_of(render(site, api)) == "POST page=1 k;"


def test_a_refusal_holds_after_a_redirect_too(serve, render):
    async def robots(request):
        if request.url.endswith("/private"):
            raise FetchError(Cause.PRIVATE_ADDRESS)

    script = "for (const path of ['/private', '/detour']) fetch(path).catch(() => show('refused'))"
    site = serve({"/": page(script), "/detour": redirect("/private"), "/private": "secret"})
    assert text_of(render(site, robots)) == "refused;refused;"
    assert site.paths == ["/", "/detour"]


def test_another_origins_data_is_readable_only_if_it_says_so(serve, render):
    shared = Reply("shared", headers={"Access-Control-Allow-Origin": "*"})
    other = serve({"/open": shared, "/closed": "secret"})
    script = f"""(async () => {{ for (const url of ['{other.url}open', '{other.url}closed', '/hop'])
        await fetch(url).then(r => r.text()).then(show, () => show('refused')) }})()"""
    site = serve({"/": page(script), "/hop": redirect(other.url + "closed")})
    assert text_of(render(site)) == "shared;refused;refused;"


def test_the_browser_has_no_network_of_its_own(serve, render):
    async def refuse(request):
        raise FetchError(Cause.PRIVATE_ADDRESS)

    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
    ):
        udp.bind(("127.0.0.1", 0))
        stream, datagram = (f"127.0.0.1:{s.getsockname()[1]}" for s in (tcp, udp))
        url = f"http://{stream}/"
        hints = ("preconnect", "dns-prefetch", "prefetch", "prerender", "icon", "manifest")
        html = "".join(f"<link rel={hint} href={url}{hint}>" for hint in hints)
        html += f"""<iframe src={url}></iframe><object data={url}></object>
            <script type=speculationrules>{{"prefetch": [{{"urls": ["{url}"]}}]}}</script>"""
        attempts = [
            f"new WebSocket('ws://{stream}')",
            f"new WebSocket('ws://{stream.replace('127.0.0.1', 'localhost')}')",
            f"new WebTransport('https://{datagram}')",
            f"new EventSource('{url}')",
            f"navigator.sendBeacon('{url}')",
            f"open('{url}')",
            "navigator.serviceWorker.register('/worker.js')",
            f"""new Worker(URL.createObjectURL(new Blob(
                ["fetch('{url}'); new WebSocket('ws://{stream}')"])))""",
            f"""new SharedWorker(URL.createObjectURL(new Blob(["fetch('{url}')"])))""",
            f"""const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:{datagram}'}},
                {{urls: 'turn:{stream}?transport=tcp', username: 'u', credential: 'c'}}]}});
                peer.createDataChannel('x'); peer.setLocalDescription()""",
            f"addEventListener('pagehide', () => fetch('{url}', {{keepalive: true}}))",
        ]
        script = "".join(f"try {{ {attempt} }} catch {{}}\n" for attempt in attempts)
        site = serve({"/": page(script + "setTimeout(() => show('tried'), 1500)", html)})
        assert "tried" in text_of(render(site, refuse))
        assert select.select([tcp, udp], [], [], 0.3)[0] == []
    assert site.paths == ["/"]


def test_webrtc_cannot_be_had_from_a_fresh_frame(serve, render):
    frame = "document.body.appendChild(document.createElement('iframe')).contentWindow"
    site = serve({"/": page(f"show(typeof {frame}.RTCPeerConnection)")})
    assert text_of(render(site)) == "undefined;"


def test_a_script_that_leaves_becomes_a_refresh_for_the_crawl_to_judge(serve, render):
    site = serve({"/": page("location = '/next?a&b'")})
    refresh = LexborHTMLParser(render(site).body).css_first("meta[http-equiv=refresh]")
    assert refresh.attrs["content"] == f"0; url={site.url}next?a&b"
    assert site.paths == ["/"]


def test_waiting_for_the_pace_does_not_count_as_time(serve, render):
    async def pace(request):
        await asyncio.sleep(6)

    site = serve({"/": page("fetch('/firms').then(r => r.text()).then(show)"), "/firms": "Tip Top"})
    assert text_of(render(site, pace, timeout=5)) == "Tip Top;"


def test_requests_are_capped_and_repeats_are_not_sent(serve, render):
    site = serve({"/": page("for (let n = 0; n < 130; n++) fetch('/' + Math.max(n, 9))")})
    render(site)
    assert len(site.paths) == len(set(site.paths)) == 1 + 100


def test_an_endless_script_times_out_and_the_next_page_is_rendered(serve, render):
    with pytest.raises(FetchError, match="timed out"):
        render(serve({"/": page("for (;;);")}), timeout=1)
    restless = page("setInterval(() => show('tick'), 50)")
    assert "tick" in text_of(render(serve({"/": restless})))


def test_a_page_that_grows_past_the_size_limit(serve, render):
    with pytest.raises(FetchError, match="too large"):
        render(serve({"/": page("document.body.dataset.x = 'x'.repeat(11 * 2 ** 20)")}))


def test_a_failure_of_the_crawl_is_not_taken_for_a_refusal(serve, render):
    async def full_disk(request):
        raise FileError("Cannot write")

    with pytest.raises(FileError):
        render(serve({"/": page("fetch('/firms')")}), full_disk)


def test_a_missing_browser_is_reported_up_front_and_unused_it_is_not_missed(monkeypatch, tmp_path):
    async def idle():
        async with Renderer():
            pass

    monkeypatch.setenv("WHODOES_CHROMIUM", str(tmp_path / "chromium"))
    asyncio.run(idle())
    with pytest.raises(UnavailableError, match="WHODOES_CHROMIUM"):
        Renderer.check()
