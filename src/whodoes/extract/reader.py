"""What a reader of one format is, what it is given, and what it returns."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, NamedTuple, TextIO
from unicodedata import normalize
from urllib.parse import unquote

from whodoes.extract.html.controls import Controls
from whodoes.extract.html.document import Document
from whodoes.extract.html.notices import Obstacle
from whodoes.extract.html.rules import Rules
from whodoes.extract.site.evidence import PageEvidence
from whodoes.extract.site.memory import Template
from whodoes.extract.values.regions import page_regions
from whodoes.files import as_text, decode, encoding_of
from whodoes.model import LIKELY, Link, Record
from whodoes.text.media_types import UTF_8

MAX_STREAMED = 16 * 2**30
"""The `max_bytes` of the built-in readers that stream."""


@dataclass(frozen=True)
class DocumentHead:
    """The first bytes of a document, from which a reader tells whether it is in its format."""

    data: bytes
    """2 KiB, or all of a shorter document. It doubles each time that a reader asks for more."""
    media_type: str = ""
    """In lower case and without parameters. A file's is application/octet-stream."""
    name: str = ""
    """The last part of its path, in lower case and without ".gz"."""
    is_download: bool = False
    """Whether a crawl is fetching it, so that asking for more costs the site traffic."""

    @cached_property
    def text(self) -> str:
        """`data` as UTF-8, or as its byte order mark says, without leading white space."""
        return decode(self.data, UTF_8).lstrip()


@dataclass(frozen=True)
class RawDocument:
    """A whole document, and the settings for reading it."""

    body: bytes
    """Empty if there is an `opener`."""
    url: str
    """Where it came from; a file: URL for a file that does not say."""
    content_type: str | None = None
    region: str | None = None
    """The country of phones that name none, as the user gave it."""
    template: Template | None = None
    """What the site's last page returned."""
    rules: Sequence[Rules] = ()
    is_home: bool = False
    """Whether it is a site's home page, though its URL has a path."""
    opener: Callable[[], BinaryIO] | None = field(default=None, kw_only=True)
    """Opens a file that stays on disk, for a reader that `streams`."""

    def open(self) -> BinaryIO:
        """Return the document as a new, seekable file, which the caller closes."""
        return self.opener() if self.opener else io.BytesIO(self.body)

    def open_text(self) -> TextIO:
        """Return it as a text file."""
        return as_text(self.open(), self._encoding)

    @cached_property
    def _encoding(self) -> str:
        with self.open() as file:
            return encoding_of(file, self.content_type, self.url)

    @property
    def is_file(self) -> bool:
        """Whether the user chose it as a file, and so expects businesses in it."""
        return self.url.startswith("file:") or self.opener is not None

    @cached_property
    def text(self) -> str:
        """The body, decoded as a browser would and with its accents composed (NFC)."""
        return normalize("NFC", decode(self.body, self.content_type, self.url))

    @property
    def name(self) -> Path:
        """The file's name, for messages."""
        return Path(file_name(self.url) or "document")

    @cached_property
    def regions(self) -> Sequence[str]:
        """The countries to try for a phone that names none, from `region` and the URL's domain."""
        return page_regions(Document("", self.url), self.region)


class PossibleRecord(NamedTuple):
    """A record whose own `probability` is from its page alone."""

    record: Record
    probability: float
    """With what is known of its site."""

    @property
    def revised(self) -> Record:
        return replace(self.record, probability=round(self.probability, 3))


@dataclass(frozen=True, slots=True)
class Extraction:
    """The records, text and links of a page or document."""

    title: str
    text: str
    links: tuple[Link, ...]
    """One link for each distinct URL, in the page's order."""
    records: tuple[Record, ...]
    """Those that are probably businesses."""
    next_url: str | None = None
    canonical_url: str | None = None
    redirect_url: str | None = None
    """The target of a prompt `<meta http-equiv=refresh>`."""
    robots: frozenset[str] = frozenset()
    """The directives of `<meta name=robots>` and `<meta name=whodoes>`, in lower case."""
    stated_total: int | None = None
    """How many results a listing says that it has in all."""
    obstacle: Obstacle | None = None
    """What seems to hide the records, on a page without any."""
    template: Template | None = None
    """To be passed in with the next page of the same site."""
    opening: str = ""
    """The start of the page's own text, without its menus and lists of links."""
    candidates: tuple[PossibleRecord, ...] = ()
    """Of a web page, its records and the doubtful ones."""
    evidence: PageEvidence | None = None
    """What a web page contributes to the judgment of its site."""
    barrier: str | None = None
    """Why there are more members than it shows: a `Barrier`."""
    controls: Controls = field(default_factory=Controls)
    searches: tuple[Link, ...] = ()
    """The results of each choice in its search forms."""
    is_web_page: bool = False
    regions: Sequence[str] = ()
    """The countries in which a web page's phones were tried."""

    @property
    def doubtful(self) -> list[Record]:
        return [each.revised for each in self.candidates if each.probability < LIKELY]


@dataclass(frozen=True, slots=True)
class RecordStream:
    """Records that are read as they are asked for, with what their document says of its pages."""

    records: Iterable[Record]
    next_url: str | None = None
    stated_total: int | None = None

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reader:
    """Reads one format. A package offers one as an entry point in the group `whodoes.readers`.

    The readers whose `media_types` or `suffixes` fit a document are asked first, and then the
    others. The first whose `recognise` accepts it reads it. If none does, the first that fits reads
    it, unless it is a crawl's download, which is dropped.
    """

    label: str
    """The format's name, in messages and in a record's `found_by`."""
    media_types: tuple[str, ...]
    """Those that only this format has, in lower case. A file is stored with the first."""
    suffixes: tuple[str, ...] = ()
    """The endings that only its files have, in lower case, such as ".vcf"."""
    recognise: Callable[[DocumentHead], bool | None]
    """Say whether a document is in this format, or return None to be shown twice as much."""
    read: Callable[[RawDocument], Iterable[Record] | Extraction]
    """Give the records, or an `Extraction` if there are links too. Raise `FileError` for damage."""
    max_bytes: int = 200 * 2**20
    """A larger document is refused. A crawl downloads at most 10 MiB in any case."""
    in_crawls: bool = True
    """Whether a crawl downloads such documents."""
    only_as_list: bool = False
    """Whether it does so only for a seed, or for a link that announces a list of businesses."""
    streams: bool = False
    """Whether `read` uses only `open` and `open_text`, and yields its records one by one. A file
    is then never held in memory."""

    def __post_init__(self) -> None:
        if not self.media_types:
            raise ValueError(f"The reader of {self.label} needs a media type.")


def file_name(url: str) -> str:
    path = "".join(url.partition("#")[0].partition("?")[0].split("/", 3)[3:])
    return unquote(path).rstrip("/").rpartition("/")[2]
