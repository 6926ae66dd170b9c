"""Scrapy following the links of some sites through a proxy, and extracting nothing."""

import sys
from collections import Counter
from urllib.parse import urlsplit

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.exceptions import IgnoreRequest
from scrapy.http import TextResponse
from scrapy.linkextractors import LinkExtractor

SETTINGS = {
    "LOG_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "RETRY_ENABLED": False,
}


def follow_links(proxy: str, pages_a_site: int, seeds: list[str]) -> None:
    hosts = [urlsplit(seed).hostname.removeprefix("www.") for seed in seeds]
    extractors = {host: LinkExtractor(allow_domains=[host]) for host in hosts}

    sent = Counter()

    class PageLimit:
        def process_request(self, request):
            sent[host := request.cb_kwargs["host"]] += 1
            if sent[host] > pages_a_site:
                raise IgnoreRequest

    class Spider(scrapy.Spider):
        name = "links"
        allowed_domains = hosts

        async def start(self):
            for host, seed in zip(hosts, seeds, strict=True):
                yield self.request(seed, host)

        def request(self, url, host):
            return scrapy.Request(url, meta={"proxy": proxy}, cb_kwargs={"host": host})

        def parse(self, response, host):
            if isinstance(response, TextResponse) and sent[host] < pages_a_site:
                for link in extractors[host].extract_links(response):
                    yield self.request(link.url, host)

    process = CrawlerProcess(SETTINGS | {"DOWNLOADER_MIDDLEWARES": {PageLimit: 60}})
    process.crawl(Spider)
    process.start()


if __name__ == "__main__":
    follow_links(sys.argv[1], int(sys.argv[2]), sys.argv[3:])
