"""Leaving out what a business says of its clients, whose trades are not its own."""

import re

_SENTENCE_REST = r"(?:[^.!?\n|]|[.!?](?=\S)|(?<=\b(?:Co|St))\.|(?<=\b(?:Inc|Ltd))\.){0,400}"
_CLIENTS = re.compile(
    r"""\b(?:
        (?:(?:our|past|recent|key|some)\s){0,2}
        (?: (?:clients?|customers?|case\sstud(?:y|ies)|references?)\s?:
          | (?:clients|customers|clientele)\s(?:have\s)?(?:includ\w+|range|such\sas|like) )
        | (?:industries|sectors)\s(?:we\s)?served?
        | (?:trusted|used|chosen)\sby
        | (?:have|has|['’]ve)\sworked\s(?:with|for)
    )"""
    + _SENTENCE_REST,
    re.IGNORECASE | re.VERBOSE,
)
_BUSINESSES = (
    r"(?:\w{2,20}(?:ists|ians|[^\Wt]ers|ors|ants|ects)|firms|companies|businesses|practices|clinics"
    r"|hotels|shops|stores|schools|hospitals|salons|gyms|caf[eé]s|charities|agencies|banks|farms"
    r"|builders|industry|industries|sectors?)"
)
_AUDIENCE = re.compile(
    rf"(?<!^Services)(?<!^Solutions)(?<!^Support)\s(?:for|serving)\s(?=(?:[\w-]{{1,20}},?\s){{0,5}}{_BUSINESSES}\b){_SENTENCE_REST}",
    re.IGNORECASE | re.MULTILINE,
)
_CLIENT_CUES = ("client", "customer", "stud", "reference", "serve", "by", "worked")


def without_clients(text: str) -> str:
    """Drop lists of clients, such as "Our clients include ...", to the end of their sentence."""
    return _without(_CLIENTS, _CLIENT_CUES, text)


def without_audience(text: str) -> str:
    """Drop whom a service is for, as in "Websites for plumbers, dentists and hotels"."""
    return _without(_AUDIENCE, ("for", "serving"), text)


def _without(pattern: re.Pattern[str], cues: tuple[str, ...], text: str) -> str:
    """Every match holds one of the cues, which are much quicker to look for."""
    return pattern.sub("", text) if any(map(text.lower().__contains__, cues)) else text
