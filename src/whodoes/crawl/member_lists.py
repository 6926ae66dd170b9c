"""Which links to PDFs, workbooks and vCards lead to a list of businesses, and not to a brochure."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from whodoes.extract.lexicon import LABELS, PAGE, words
from whodoes.extract.reader import file_name
from whodoes.extract.values.labels import class_words
from whodoes.model import Link

MIN_VCARDS = 3
"""So many on a directory's page are its members' cards."""

_DOCUMENT = re.compile(r"\.(?:pdf|xlsx?|ods|vcf|parquet|osm\.pbf)$", re.IGNORECASE)
_DIRECTORY = re.compile(
    r"\b(?:director(?:y|ies|io)|rosters?|annuaire|\w*verzeichnis|branchenbuch|ledenlijst|rehberi)\b"
    r"|справочник|名录|名簿"
)
_LIST = re.compile(
    r"\b(?:\w*list(?:e|en|s|a|as|ado|ings?|esi)?|\w*lijst|registers?|elenco|wykaz|seznam|approved"
    r"|licensed|accredited|certified|registered|\w*förteckning|\w*luettelo)\b|список|реестр|一覧|名单"
)
_OTHER_PAPER = re.compile(
    r"\b(?:applications?|apply|forms?|brochures?|flyers?|minutes|agenda|newsletters?|benefits"
    r"|agreement|terms|policy|prices?|pricing|fees?|rates|checklist|manual|rules|bylaws"
    r"|^order|advertis(?:e|ing(?! (?:agenc|compan|firms|associat)))|advertisements?"
    r"|kit|\w*antrag|\w*formula\w+|preis\w*|satzung|tarifs?|solicitud|waiting)\b"
)
_FILLER = re.compile(
    r"download|view|open|see|click|here|the|our|all|full|current|as?|of|in|file|pdf|excel|xlsx?|ods"
    r"|vcf|vcards?|print(?:able)?|version|[km]b|herunterladen|hier|als|unsere|télécharger|nos"
    r"|descargar|scarica"
)


def is_document(url: str) -> bool:
    """Whether a URL names a file that is read only as a list of businesses."""
    return bool(_DOCUMENT.search(url.partition("?")[0]))


def announces_list(url: str, anchor: str) -> bool:
    """Whether a link's text, or the name of its file, says that it lists businesses."""
    texts = [" ".join(_words(anchor)), " ".join(_words(class_words(unquote(file_name(url)))))]
    return not any(map(_OTHER_PAPER.search, texts)) and any(map(_names_list, texts))


def listed_documents(links: Iterable[Link], title: str, *, is_company: bool) -> set[str]:
    """Return the URLs of the documents on a page that are worth reading."""
    documents = [link for link in links if is_document(link.url)]
    cards = [link for link in documents if link.url.partition("?")[0].lower().endswith(".vcf")]
    found = {link.url for link in cards if len(cards) >= MIN_VCARDS and not is_company}
    for link in documents:
        # A bare "Download (PDF)" is about the words beside it, or else about its page.
        about = [link.anchor] if _words(link.anchor) else [link.context]
        if not _words(link.anchor) and not is_company and len(documents) <= 3:
            about += [] if _OTHER_PAPER.search(link.context.lower()) else [title]
        if any(announces_list(link.url, text) for text in about):
            found.add(link.url)
    return found


def _words(text: str) -> Sequence[str]:
    found = words(re.sub(r"[\d_]+", " ", text[:200]))
    return [word for word in found if not _FILLER.fullmatch(word)]


def _names_list(text: str) -> bool:
    is_plural = "businesses" in PAGE(text)
    is_about_them = is_plural or "business" in LABELS(text) or "membership" in text
    is_bare = is_plural and " " not in text and not text.endswith(("schaft", "skap"))
    return bool(is_bare or _DIRECTORY.search(text) or (is_about_them and _LIST.search(text)))
