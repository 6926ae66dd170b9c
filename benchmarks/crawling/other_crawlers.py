"""The crawlers that `benchmarks.crawling.speed` compares with. Prints the records found.

Each reads the generated directory with fixed selectors, and classifies and stores nothing.
"""

import asyncio

from benchmarks.common import parser

FIELDS = {"name": ".name", "description": ".about", "address": ".address", "phone": ".phone"}


def scrapy_crawl(seeds: list[str], *, tuned: bool) -> int:
    """Tuned, it keeps its own set of seen links and builds a request only for a new one."""
    import scrapy
    from scrapy.crawler import CrawlerProcess
    from scrapy.linkextractors import LinkExtractor

    extractor, seen, names = LinkExtractor(allow=r"^http://127\.0\.0\.1:"), set(seeds), set()

    class Spider(scrapy.Spider):
        name = "directory"

        async def start(self):
            for seed in seeds:
                yield scrapy.Request(seed, dont_filter=tuned)

        def parse(self, response):
            for card in response.css(".card"):
                item = {field: card.css(f"{css}::text").get() for field, css in FIELDS.items()}
                names.add(item["phone"])
                yield item | {"website": card.css(".site::attr(href)").get()}
            if not tuned:
                yield from (scrapy.Request(link.url) for link in extractor.extract_links(response))
                return
            origin = response.url.partition("/list/")[0]
            for href in response.selector.root.xpath("//a/@href"):
                if href.startswith("/") and (url := origin + href) not in seen:
                    seen.add(url)
                    yield scrapy.Request(url, dont_filter=True)

    quiet = {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = CrawlerProcess(quiet | {"COOKIES_ENABLED": False})
    process.crawl(Spider)
    process.start()
    return len(names)


async def bare_crawl(seeds: list[str]) -> int:
    import aiohttp
    from selectolax.lexbor import LexborHTMLParser

    phones = set()

    async def crawl_host(session: aiohttp.ClientSession, seed: str) -> None:
        origin, queue, seen = seed.partition("/list/")[0], [seed], {seed}
        while queue:
            async with session.get(queue.pop()) as response:
                tree = LexborHTMLParser(await response.read())
            for card in tree.css(".card"):
                item = {field: card.css_first(css).text() for field, css in FIELDS.items()}
                phones.add(item["phone"])
            for anchor in tree.css("a[href^='/']"):
                if (url := origin + anchor.attrs["href"]) not in seen:
                    seen.add(url)
                    queue.append(url)

    async with aiohttp.ClientSession() as session:
        await asyncio.gather(*(crawl_host(session, seed) for seed in seeds))
    return len(phones)


if __name__ == "__main__":
    command = parser(__doc__)
    command.add_argument("name", choices=("tuned", "stock", "bare"))
    command.add_argument("urls", nargs="+")
    given = command.parse_args()
    name, urls = given.name, given.urls
    if name == "bare":
        print(asyncio.run(bare_crawl(urls)))
    else:
        print(scrapy_crawl(urls, tuned=name == "tuned"))
