"""Leaving out what a business says of its clients, whose trades are not its own."""

import re

_IN_SENTENCE = r"(?:[^.!?\n|]|[.!?](?=\S)|(?<=\b(?:Co|St))\.|(?<=\b(?:Inc|Ltd))\.)"
_OWN_WORK = r"""\s(?: we|our|with|offering|providing|speciali[sz]ing
    | for(?=\s(?-i:[a-z])) | (?<!such\s)(?<!well\s)as(?!\swell) )\b"""
"""Where a sentence turns from the clients back to the business."""
_REST = rf"(?:(?!{_OWN_WORK}){_IN_SENTENCE}){{0,400}}"
# The trades in "-er" and "-or" are listed, since most such words are goods: boilers, doors.
_BUSINESSES = rf"""(?:(?!{_OWN_WORK})\s[\w-]{{1,20}},?){{0,5}}\s
    (?: \w{{2,20}}(?:ists|ians|makers|keepers)
      | (?: account|consult|restaur)ants | architects | attorneys
      | (?: bak|barb|brew|brok|build|buy|deal|design|develop|employ|engine|export|farm|garden|grow
          | hairdress|hauli|import|install|insur|join|landscap|lawy|lend|manufactur|paint|carpent
          | photograph|plumb|produc|provid|publish|retail|roof|suppli|teach|wholesal)ers
      | (?: advis|chiropract|contract|distribut|doct|invest|operat|realt|solicit|survey)ors
      | firms|companies|businesses|practices|clinics|hotels|shops|stores|schools|hospitals|salons
      | gyms|caf[eé]s|charities|agencies|banks|farms|industry|industries|sectors? )\b"""
_NAMES = rf"(?=\s(?:the\s)?(?-i:[A-Z])|{_BUSINESSES})"
_NOT_OFFERED = r"(?<!\bfor\s)(?<!\bfor\sour\s)(?<!\bto\sour\s)(?<!\boffer\sour\s)"
"""What follows "Services for our clients include" is the business's own work."""
_CLIENTS = re.compile(
    rf"""\b(?:
        (?:(?:our|past|recent|key|some)\s){{0,2}}
        (?: {_NOT_OFFERED} (?:clients?|customers?|case\sstud(?:y|ies)|references?)\s?:
          | {_NOT_OFFERED} (?:clients|customers|clientele)\s(?:have\s)?(?:include[sd]?|range)
          | (?:clients|customers|clientele)\s(?:including|such\sas|like{_NAMES}) )
        | (?:industries|sectors)\s(?:we\s)?served?
        | (?:(?:trusted|used|chosen)\sby|(?:have|has|['’]ve)\sworked\s(?:with|for)){_NAMES}
    ){_REST}""",
    re.IGNORECASE | re.VERBOSE,
)
_NO_SERVICE_BEFORE = "".join(
    rf"(?<!{words})"
    for words in ("^Services", "^Solutions", "^Support", "looking", "searching", r"\bus", "known")
)
_AUDIENCE = re.compile(
    rf"{_NO_SERVICE_BEFORE}\s(?:for|serving)(?={_BUSINESSES}){_REST}",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
_CLIENT_CUES = ("client", "customer", "stud", "reference", "serve", "by", "worked")


def without_clients(text: str) -> str:
    """Drop lists of clients, such as "Our clients include ...", to the end of their clause."""
    return _without(_CLIENTS, _CLIENT_CUES, text)


def without_audience(text: str) -> str:
    """Drop whom a service is for, as in "Websites for plumbers, dentists and hotels"."""
    return _without(_AUDIENCE, ("for", "serving"), text)


def _without(pattern: re.Pattern[str], cues: tuple[str, ...], text: str) -> str:
    """Every match holds one of the cues, which are much quicker to look for."""
    return pattern.sub("", text) if any(map(text.lower().__contains__, cues)) else text
