"""CPU time to read a page, beside the time that the HTML parser alone needs for it.

    python benchmarks/extraction_speed.py

Each listing has new businesses inside the same frame, as the pages of one site do.
"""

import random
import time
from collections.abc import Callable
from statistics import median

from selectolax.lexbor import LexborHTMLParser

from whodoes.extract import extract

URL = "https://www.guide.example/freight?page=1"
WORDS = [
    "cold",
    "chain",
    "pallets",
    "customs",
    "parcels",
    "cranes",
    "storage",
    "regional",
    "daily",
    "bulk",
    "export",
    "ports",
]


def listing(count: int, seed: int) -> bytes:
    """Return a page that, with 20 records, has 80 KB and 150 links."""
    draw = random.Random(seed)
    cards = []
    for _ in range(count):
        name = "".join(draw.choices("aeioulmnrst", k=8)).title()
        cards.append(
            f'<div class="card"><h3 class="title"><a href="/firm/{name}">{name} Haulage</a></h3>'
            f'<p class="text">We handle {" ".join(draw.choices(WORDS, k=16))}.</p>'
            f'<p class="where">{draw.randrange(1, 999)} Dock Street, Portland, ME 04101</p>'
            f'<a class="dial" href="tel:">(207) 555-{draw.randrange(1000, 9999)}</a>'
            f'<a class="out" href="https://{name}.example/">Website</a></div>'
        )
    menu = "".join(f'<li><a href="/topic/{n}">Topic {n}</a></li>' for n in range(109))
    style = "".join(f".rule{n} {{ margin: {n}px; color: #123456 }}" for n in range(1_600))
    return (
        f"<html><head><title>Freight companies</title><style>{style}</style></head><body>"
        f"<nav><ul>{menu}</ul></nav><main><h1>Freight companies</h1>{''.join(cards)}"
        '<a href="?page=2">Next</a></main></body></html>'
    ).encode()


def cpu_ms(job: Callable[[bytes], object], pages: list[bytes]) -> float:
    times = []
    for page in pages:
        started = time.process_time()
        job(page)
        times.append(1000 * (time.process_time() - started))
    return median(times)


def main() -> None:
    template = extract(listing(20, 0), URL).template
    cases = {
        "listing, first of its site": ([listing(20, seed) for seed in range(1, 100)], None),
        "listing, template known": ([listing(20, seed) for seed in range(100, 200)], template),
        "1,000 records": ([listing(1_000, 200)], None),
        "6,500 records": ([listing(6_500, 201)], None),
        "10,000 nested elements": ([b"<div>x" * 10_000], None),
        "50,000 siblings": ([b"".join(b"<p>Item %d</p>" % n for n in range(50_000))], None),
    }
    for label, (pages, known) in cases.items():
        whole = cpu_ms(lambda page, known=known: extract(page, URL, template=known), pages)
        parser = cpu_ms(LexborHTMLParser, pages)
        print(
            f"{label} ({len(pages[0]) // 1000} KB): {whole:.1f} ms, {whole / parser:.0f}× parsing"
        )


if __name__ == "__main__":
    main()
