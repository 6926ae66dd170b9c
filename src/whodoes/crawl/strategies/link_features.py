"""The features of a link, accumulated over the pages that show it and stored as its URL's notes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whodoes.crawl.strategies.classic import is_about_page
from whodoes.crawl.strategies.hashed_features import KIND, PRIOR_VARIANCES, LinkSource, url_parts
from whodoes.crawl.strategies.protocol import Candidate, Visited
from whodoes.crawl.topic import Topic
from whodoes.model import Link

_ON_TOPIC_WORDS = 0.25
"""The similarity to the ontology from which a link's words count as on topic."""
_MENU_PROSE = 300
"""A page with fewer characters of prose than this is treated as a menu."""

# Catalogs store these bytes. To change the layout, raise `link_scoring.FORMAT_VERSION`.
NOTES = np.dtype(
    [
        ("words", "<f4"),  # the best similarity of its anchors and URL to the ontology
        ("context", "<f4"),  # the same, for the text around the anchors
        ("word_similarity", "<f4"),  # of its anchor to the site's relevant pages
        ("encoder_similarity", "<f4"),  # by the sentence encoder; 0 if not computed
        ("best", "<f4"),  # the relevance of the best page that links to it
        ("votes", "<f4"),  # the sum of those pages' relevance
        ("shares", "<f4"),  # the same, discounted for pages with many links
        ("sightings", "<f4"),
        ("barren", "<f4"),
        ("record", "<f4"),  # 1 for the page of a matched record, -1 for that of another
        ("next", "?"),  # the next page of a productive listing
        ("pagination", "?"),  # a pagination link
        ("menu", "?"),  # on a seed, or on a page that is little but links
        ("explore", "?"),  # chosen to explore its kind of link, whatever its score
        ("misses", "<f4"),  # consecutive listings with no match on the path to it
        ("about_page", "?"),  # a business's services, about or contact page
        ("hashed", "<u2", (len(PRIOR_VARIANCES),)),
        ("trail", "<u2", (4,)),  # kinds of the links on its path since the last records
    ]
)
Notes = NDArray[Any]

_BLANK = bytes(NOTES.itemsize)


def unpack(notes: Sequence[bytes | None]) -> Notes:
    return np.frombuffer(bytearray(b"".join([each or _BLANK for each in notes])), NOTES)


def relevance(page: Visited) -> float:
    """Return a page's relevance, 0 to 1: a listing's by its matches, any other's by its text."""
    share = (page.matched / page.records) ** 0.5 if page.records else 0
    return share if page.records > 2 else max(share, page.topic)


def has_directory_records(page: Visited) -> bool:
    """Whether a page has directory records, as opposed to a company's own or a doubtful one."""
    return bool(page.records) and not page.is_company and not page.is_doubtful


def lists_only_names(page: Visited) -> bool:
    """Whether most of a listing's records have no description, only a link to a profile."""
    return 2 * sum(matched is None for matched in page.profiles.values()) > page.records


def update_notes(candidates: Sequence[Candidate], page: Visited | None, topic: Topic) -> Notes:
    """Return each candidate's notes, updated with the link found on `page`."""
    notes = unpack([candidate.notes for candidate in candidates])
    rows = [n for n, candidate in enumerate(candidates) if page or not candidate.notes]
    if rows:
        chosen = [candidates[row] for row in rows]
        notes[rows] = _add_sighting(notes[rows], chosen, page or Visited("", 0, 0, barren=1), topic)
    return notes


def link_text(candidate: Candidate) -> str:
    """Return a link's anchor text or, failing that, the words of its URL."""
    return candidate.link.anchor or url_parts(candidate.link.url)[2]


def _add_sighting(notes: Notes, candidates: list[Candidate], page: Visited, topic: Topic) -> Notes:
    links = [candidate.link for candidate in candidates]
    records = [page.profiles.get(link.url) for link in links]
    # Links to profiles are scored by their record's match, so their text is not embedded.
    texts = [
        text
        for link, record in zip(links, records, strict=True)
        for text in (
            (link.anchor, url_parts(link.url)[2], link.context) if record is None else ("", "", "")
        )
    ]
    similarity = np.array([value for _, value in topic.phrases(texts)]).reshape(-1, 3)
    words, page_relevance = similarity[:, :2].max(axis=1), relevance(page)
    [before] = unpack([page.notes])
    is_classified = has_directory_records(page) and not lists_only_names(page)
    misses = 0 if page.matched else before["misses"] + is_classified
    pagination = [bool(page.records) and _is_pagination(link, page) for link in links]

    first = notes["sightings"] == 0
    better = first | (page_relevance > notes["best"] + 0.2) | (misses < notes["misses"])
    if rows := np.flatnonzero(better).tolist():
        source = LinkSource(
            page, before["hashed"].tolist(), is_later_page=bool(before["pagination"])
        )
        on_topic = (words > _ON_TOPIC_WORDS).tolist()
        notes["hashed"][rows] = [
            source.hashed_features(candidates[n], on_topic=on_topic[n], pagination=pagination[n])
            for n in rows
        ]
        notes["pagination"][rows] = [pagination[n] for n in rows]
        notes["trail"][rows] = (
            0 if is_classified else (before["hashed"][KIND], *before["trail"][:-1])
        )
    for name, value in (("barren", page.barren), ("misses", misses)):
        notes[name] = np.where(first, value, np.minimum(notes[name], value))
    notes["words"] = np.where(first, words, np.maximum(notes["words"], words))
    notes["context"] = np.maximum(notes["context"], similarity[:, 2])
    notes["best"] = np.maximum(notes["best"], page_relevance)
    notes["votes"] += page_relevance
    notes["shares"] += page_relevance / max(page.link_count, 1) ** 0.5
    notes["sightings"] += 1
    notes["menu"] |= bool(page.url) and (page.depth == 0 or page.prose < _MENU_PROSE)
    for n, (link, record) in enumerate(zip(links, records, strict=True)):
        if record is not None:
            notes["record"][n] = 1 if record else -1
        if link.url == page.next_url and page.new_records and is_classified and misses < 2:
            notes["next"][n] = True
        if page.is_company and is_about_page(link):
            notes["about_page"][n] = True
    return notes


def _is_pagination(link: Link, page: Visited) -> bool:
    return link.url == page.next_url or link.anchor.isdigit()
