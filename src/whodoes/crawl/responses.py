"""Judging a task's response: whether to download it, and whether it is the page itself."""

import math
from functools import partial

from whodoes.catalog.digests import key_of
from whodoes.crawl.intake import PreparedPage
from whodoes.crawl.member_lists import announces_list, is_document
from whodoes.crawl.tasks import Task
from whodoes.extract import is_worth_downloading
from whodoes.extract.html.document import MAX_REFRESH_DELAY
from whodoes.extract.site.placeholders import Placeholder, find_placeholder
from whodoes.fetch.headers import refresh_target
from whodoes.fetch.response import Response, Screen
from whodoes.fetch.sitemaps import is_sitemap

_ERROR_MESSAGE_LENGTH = 500


def screen_for(task: Task) -> Screen | None:
    """Return what decides, from the start of a response, whether the rest is downloaded."""
    if task.kind != "page":
        return None
    if task.depth == 0:
        return _is_worth_downloading_as_seed
    as_list = is_document(task.url) or announces_list(task.url, task.anchor)
    return partial(is_worth_downloading, as_list=as_list)


def is_unchanged(task: Task, response: Response) -> bool:
    return bool(task.digest) and key_of(response.body) == task.digest


def substitute_page_cause(reading: PreparedPage) -> str | None:
    """Recognise what a site shows in place of a page when it is down, or suspects a crawler."""
    found = reading.extraction
    if found.obstacle in ("blocked", "needs a browser"):
        return found.obstacle
    is_bare = not (found.records or found.links) and len(found.text) < _ERROR_MESSAGE_LENGTH
    if is_bare and find_placeholder(found) is Placeholder.PARKED:
        return Placeholder.PARKED
    return "empty page" if is_bare else None


def _is_worth_downloading_as_seed(url: str, kind: str | None, head: bytes | None) -> bool | None:
    """A seed may be a sitemap, whatever its name."""
    if head is None:
        return is_worth_downloading(url, kind, head, as_list=True) or None
    return is_sitemap(head) or is_worth_downloading(url, kind, head, as_list=True)


def refresh_redirect(task: Task, response: Response, reading: PreparedPage | None) -> str | None:
    """A page that reloads itself, or has records to give, is a page and not a redirect.

    So is one with links that leaves only after a while, as when a session times out.
    """
    if not reading:
        return refresh_target(response)
    page = reading.extraction
    within = MAX_REFRESH_DELAY if page.links else math.inf
    target = refresh_target(response, within) or page.redirect_url
    return target if target != task.url and not reading.records else None
