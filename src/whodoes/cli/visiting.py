"""The options of the commands that visit businesses' own sites."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from whodoes.cli import crawl, options
from whodoes.cli.options import listed

if TYPE_CHECKING:
    from whodoes.crawl.settings import CrawlSettings

SITES = "Reading the sites"

Allow = Annotated[
    list[str] | None,
    listed(SITES, "--allow ADDRESS", "Read websites at this private address or network."),
]
OlderThan = Annotated[
    float, listed(SITES, "--older-than DAYS", "Read again only the sites last read so long ago.")
]


@dataclass(frozen=True)
class VisitChoice:
    region: options.Region = None
    allow: Allow = None
    older_than: OlderThan = 0
    delay: crawl.Delay = 1
    timeout: crawl.Timeout = 30
    contact: crawl.Contact = None
    strict_noindex: crawl.StrictNoindex = False
    render: crawl.Render = "never"
    proxy: crawl.Proxy = None
    ca_bundle: crawl.CaBundle = None

    def as_settings(self) -> "CrawlSettings":
        from whodoes.crawl.settings import CrawlSettings
        from whodoes.fetch.settings import FetchSettings

        return CrawlSettings(
            delay=self.delay,
            allow=tuple(self.allow or ()),
            strict_noindex=self.strict_noindex,
            refresh=bool(self.older_than),
            older_than=self.older_than,
            region=self.region,
            render=self.render,
            fetch=FetchSettings(
                timeout=self.timeout,
                contact=self.contact,
                proxy=self.proxy,
                ca_bundle=self.ca_bundle,
            ),
        )
