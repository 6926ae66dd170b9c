"""robots.txt, as RFC 9309 defines it, with Crawl-delay and Sitemap."""

import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import quote, unquote

from whodoes.errors import WhodoesError
from whodoes.fetch.response import Cause, Fetch, FetchError, Request
from whodoes.fetch.settings import AGENT
from whodoes.files import decode
from whodoes.text.media_types import UTF_8

MAX_REDIRECTS = 5

_LINE = re.compile(r"[ \t]*(user[ _-]?agent|crawl[ _-]?delay|[a-z-]+)[ \t:]+(.*)", re.IGNORECASE)
_PRODUCT_TOKEN = re.compile(r"\*(?!\S)|[\w-]*")
_SECONDS = re.compile(r"[0-9]{0,9}\.?[0-9]{1,9}")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_DISALLOW = ("disallow", "dissallow", "dissalow", "disalow", "diasllow", "disallaw")


class RobotsUnavailable(WhodoesError):  # noqa: N818
    """A site's rules cannot be read for now, so nothing may be fetched from it."""

    def __init__(self, reason: str, cause: Cause | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.cause = cause


class Robots:
    """The rules of one robots.txt that apply to one user agent."""

    def __init__(self, text: str, agent: str = AGENT) -> None:
        lines = list(_lines(text))
        group = _group(lines, agent.lower())
        rules = {(key == "allow", value) for key, value in group if key != "crawldelay" and value}
        self._as_written = _compile(rules, _escaped)
        self._decoded = _compile(rules, _unescaped)
        self._has_escapes = any("%" in pattern or not pattern.isascii() for _, pattern in rules)
        delays = (_SECONDS.match(value) for key, value in group if key == "crawldelay")
        self.crawl_delay = max((float(delay[0]) for delay in delays if delay), default=None)
        self.sitemaps = tuple(dict.fromkeys(v for key, v in lines if key == "sitemap" and v))
        """As written: a few sites give relative addresses."""

    def allows(self, url: str) -> bool:
        path = "/" + "".join(url.partition("#")[0].split("/", 3)[3:])
        if path == "/robots.txt":
            return True
        if "%" not in path and not self._has_escapes:
            return _verdict(self._as_written, path)
        # The RFC holds /%7Ea and /~a equal and its reference parser does not. An owner may
        # have relied on either, so both readings must allow.
        return _verdict(self._as_written, _upper_escapes(path)) and _verdict(
            self._decoded, _unescaped(path)
        )


async def read_robots(fetch: Fetch, origin: str) -> str:
    """Return the text of an origin's robots.txt, which is empty if it has none."""
    url = f"{origin}/robots.txt"
    for _ in range(1 + MAX_REDIRECTS):
        try:
            response = await fetch(Request(url, "robots"))
        except FetchError as error:
            raise RobotsUnavailable(f"robots.txt: {error}", error.cause) from error
        if response.status == 429 or response.status >= 500:
            raise RobotsUnavailable(f"robots.txt answered {response.status}")
        if 200 <= response.status < 300:
            return decode(response.body, UTF_8).replace("\0", "%00")  # PostgreSQL stores no NUL
        if not (target := response.target):
            break
        url = target
    return ""


@dataclass(frozen=True, slots=True)
class _PathRule:
    allow: bool
    prefix: str
    inner: tuple[str, ...]
    """What must follow, in order, each after a wildcard."""
    suffix: str | None
    """What must end the path, if the pattern has a wildcard and ends in `$`."""
    exact: bool

    def matches(self, path: str) -> bool:
        """Take the first place where each part fits: with `*` alone, no other can do better."""
        position = len(self.prefix)
        for part in self.inner:
            if (found := path.find(part, position)) < 0:
                return False
            position = found + len(part)
        if self.exact:
            return position == len(path)
        return self.suffix is None or path.endswith(self.suffix, position)


def _lines(text: str) -> Iterator[tuple[str, str]]:
    # U+FFFD is what remains of a damaged byte order mark.
    for line in re.split(r"[\r\n]+", text.lstrip("\ufeff\ufffd")):
        if match := _LINE.match(line.partition("#")[0]):
            key = re.sub("[ _-]", "", match[1].lower())
            yield "disallow" if key in _DISALLOW else key, match[2].strip()


def _group(lines: list[tuple[str, str]], agent: str) -> list[tuple[str, str]]:
    """Merge the groups that name the agent or, if none does, those for everyone."""
    groups: dict[str, list[tuple[str, str]]] = {}
    current: set[str] = set()
    # Only a rule ends a group's list of agents (RFC 9309, 2.2.4). Crawl-delay is no rule, and is
    # meant for the agents named just before it.
    just_named: set[str] = set()
    in_rules = after_delay = False
    for key, value in lines:
        if key == "useragent":
            just_named = set() if in_rules or after_delay else just_named
            current = set() if in_rules else current
            in_rules = after_delay = False
            if (token := _PRODUCT_TOKEN.findall(value.lower())[0]) in (agent, "*"):
                current.add(token)
                just_named.add(token)
                groups.setdefault(token, [])
        elif key == "crawldelay":
            after_delay = True
            for token in just_named:
                groups[token].append((key, value))
        elif key in ("allow", "disallow"):
            in_rules = True
            for token in current:
                groups[token].append((key, value))
    return groups.get(agent, groups.get("*", []))


def _compile(rules: set[tuple[bool, str]], spell: Callable[[str], str]) -> list[_PathRule]:
    """Order the rules so that the first match decides: the longest, and of equals the Allow."""
    ranked = []
    for allow, pattern in rules:
        anchored = pattern.endswith("$")
        prefix, *parts = map(spell, pattern.removesuffix("$").split("*"))
        length = len("*".join([prefix, *parts])) + anchored
        exact = anchored and not parts
        suffix = parts.pop() if anchored and parts else None
        ranked.append((length, _PathRule(allow, prefix, tuple(filter(None, parts)), suffix, exact)))
    ranked.sort(key=lambda entry: (entry[0], entry[1].allow), reverse=True)
    return [rule for _, rule in ranked]


def _verdict(rules: list[_PathRule], path: str) -> bool:
    return next((r.allow for r in rules if path.startswith(r.prefix) and r.matches(path)), True)


def _escaped(text: str) -> str:
    return _upper_escapes(quote(text, string.punctuation, errors="replace"))


def _upper_escapes(text: str) -> str:
    return _ESCAPE.sub(lambda escape: escape[0].upper(), text)


def _unescaped(text: str) -> str:
    """Decode every escape but that of the slash, which is no separator."""
    return "%2F".join(unquote(part) for part in re.split("%2[Ff]", text))
