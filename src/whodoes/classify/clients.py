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
_CUES = ("lient", "ustomer", "ase stud", "eference", " serve", "ed by", " worked ")


def without_clients(text: str) -> str:
    """Drop lists of clients, such as "Our clients include ...", to the end of their sentence."""
    return _CLIENTS.sub("", text) if any(map(text.__contains__, _CUES)) else text


def without_audience(text: str) -> str:
    """Drop whom a service is for, as in "Websites for plumbers, dentists and hotels"."""
    return _AUDIENCE.sub("", text) if " for " in text or "erving " in text else text
