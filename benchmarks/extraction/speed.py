"""CPU time to read a page, beside the time that the HTML parser alone needs for it.

Pages are generated. If WHODOES_TEST_DATA is set, its pages/listings are timed too.
"""

import gzip
import os
import random
import time
from pathlib import Path
from statistics import median

from selectolax.lexbor import LexborHTMLParser

from benchmarks.common import parser
from benchmarks.crawling.generated_site import Directory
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


def report(label: str, pages: list[bytes]) -> None:
    wholes, parses = [], []
    for page in pages:
        started = time.process_time()
        extract(page, URL)
        between = time.process_time()
        LexborHTMLParser(page)
        wholes.append(between - started)
        parses.append(time.process_time() - between)
    whole, size = median(wholes), median(map(len, pages)) // 1000
    print(f"{label} ({size:.0f} KB): {1000 * whole:.1f} ms, {whole / median(parses):.0f}× parsing")


def main() -> None:
    directory = Directory(100)
    sites = {
        "cards with icons": [directory.page(1, number).encode() for number in range(50)],
        "cards with profile links": [listing(20, seed) for seed in range(50)],
    }
    for label, pages in sites.items():
        report(label, pages)
    report("1,000 records", [listing(1_000, 200)])
    report("6,500 records", [listing(6_500, 201)])
    report("10,000 nested elements", [b"<div>x" * 10_000])
    report("50,000 siblings", [b"".join(b"<p>Item %d</p>" % n for n in range(50_000))])
    if folder := os.environ.get("WHODOES_TEST_DATA"):
        files = sorted(Path(folder, "pages", "listings").glob("*.html.gz"))
        saved = [gzip.decompress(file.read_bytes()) for file in files]
        report("saved listings of 40 to 150 KB", [x for x in saved if 40_000 < len(x) < 150_000])
        report("the largest saved listing", [max(saved, key=len)])


if __name__ == "__main__":
    parser(__doc__).parse_args()
    main()
