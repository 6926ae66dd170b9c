"""Profiles on social networks: telling them from posts and share buttons, and whose they are."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from whodoes.extract.lexicon import TEXT, squeezed, words
from whodoes.extract.values.gazetteer import key
from whodoes.extract.values.names import core

_HANDLE = r"(?P<handle>[\w.%-]{2,100})"
_TAB = (
    r"(?:/(?:about|posts|photos|videos|reviews|featured|timeline|home|mycompany|admin|jobs|reels"
    r"|shorts)\w*)?"
)
_FACEBOOK_FOLDER = r"(?:p/|people/|pages/(?:category/[\w-]+/)?)"
_PATHS = {
    "facebook.com": rf"(?:pg/)?({_FACEBOOK_FOLDER}?{_HANDLE}(?:/\d{{8,}})?)",
    "instagram.com": f"({_HANDLE})",
    "x.com": r"(?:#!/)?@?((?P<handle>\w{2,30}))",
    "linkedin.com": r"((?:company|school|showcase|in)/(?P<handle>[\w.%&'-]{2,100}))",
    "youtube.com": f"((?:@|c/|user/|channel/)?{_HANDLE})",
    "tiktok.com": f"(@{_HANDLE})",
    "pinterest.com": f"({_HANDLE})",
    "threads.net": f"(@{_HANDLE})",
    "bsky.app": f"(profile/{_HANDLE})",
    "xing.com": f"((?:pages|companies|company)/{_HANDLE})",
    "vk.com": f"({_HANDLE})",
    "t.me": f"({_HANDLE})",
}
_NETWORKS = {
    **{network: network for network in _PATHS},
    "fb.com": "facebook.com",
    "fb.me": "facebook.com",
    "twitter.com": "x.com",
    "threads.com": "threads.net",
}
_NOT_PROFILES = frozenset(
    """share sharer intent home login signup search watch embed playlist results hashtag
    explore plugins dialog events groups pages people help legal policy policies privacy
    about terms settings business tr pin reel reels stories accounts feed ads en de fr
    facebook instagram twitter youtube linkedin pinterest tiktok username user profile page
    handle company channel example test wix squarespace shopify wordpress wordpresscom
    weebly godaddy webflow envato themeforest colorlib jimdo photo photos video videos shorts
    redirect subscription_center marketplace messages null nan undefined tbc tbd""".split()  # noqa: SIM905
)
_PLACEHOLDER = re.compile(
    r"(?i)(?:your|my)[_-]?(?:page|user|name|profile|handle|company|channel|business)|.*\.php$|[x._-]+$"
)
_NOT_A_HANDLE = re.compile(r"(?i)(?:yes|no|none)$|www\.")
_NUMBERED = re.compile(r"profile\.php\?(?:.*&)?id=(\d{8,})")
_OPAQUE = re.compile(r"\d{5,}|UC[\w-]{22}|.*-\d{12,}")


class Profile(NamedTuple):
    url: str
    handle: str
    """Its letters and digits, in lower case and without accents."""
    is_opaque: bool
    """Whether it is known by a number, which cannot be compared with a name."""


def profile_at(url: str) -> Profile | None:
    """Return the profile that a URL shows, under one spelling of its address."""
    parts = url.split("/", 3)
    if len(parts) < 4 or parts[1]:
        return None
    host = parts[2].lower()
    network = _NETWORKS.get(host) or _NETWORKS.get(host.partition(".")[2])
    is_service = host.startswith(("developers.", "help.", "support.", "l.", "business.", "policy."))
    return _profile(network, parts[3][:300]) if network and not is_service else None


@lru_cache(maxsize=2_000)
def _profile(network: str, rest: str) -> Profile | None:
    start = f"https://{'www.' * (network not in ('x.com', 't.me', 'vk.com', 'bsky.app'))}{network}/"
    if network == "facebook.com" and (numbered := _NUMBERED.match(rest)):
        return Profile(f"{start}profile.php?id={numbered[1]}", numbered[1], True)
    found = re.fullmatch(rf"{_PATHS[network]}{_TAB}/* *(?:[?#].*)?", rest)
    if not found or found["handle"].lower() in _NOT_PROFILES or _PLACEHOLDER.match(found["handle"]):
        return None
    path = found[1] if found[1].startswith("channel/") else found[1].lower()
    is_opaque = bool(_OPAQUE.fullmatch(found["handle"]))
    return Profile(start + path, key(squeezed(unquote(found["handle"]))), is_opaque)


def read_profiles(text: str, network: str = "") -> list[str]:
    """Read a cell or a tag: addresses, or else a bare handle on a `network` such as "facebook"."""
    urls = []
    for part in re.findall(r"[^\s|;,'\"\[\]]+", text[:2_000]):
        if "/" in part:
            urls.append(part if "//" in part else f"https://{part}")
        elif network and part == text.strip() and not _NOT_A_HANDLE.match(part):
            prefix = {"linkedin": "company/", "tiktok": "@", "youtube": "@"}.get(network, "")
            urls.append(f"https://{network}.com/{prefix}{part.lstrip('@')}")
    return list(dict.fromkeys(found.url for url in urls if (found := profile_at(url))))


@lru_cache(maxsize=2_000)
def resembles(handle: str, name: str) -> bool:
    """Whether a handle spells a name's start, its initials, or a word that is its own."""
    whole, parts = key(core(name)), [key(word) for word in words(name)]
    if (len(whole) > 2 and whole[:5] in handle) or (len(handle) > 4 and handle in whole):
        return True
    initials = "".join(part[:1] for part in parts)
    own = (x for x in parts if not TEXT.of_word(x) & {"trade", "generic", "legal"})
    return (len(initials) > 2 and handle.startswith(initials[:3])) or any(
        word in handle if len(word) > 3 else len(word) == 3 and handle.startswith(word)
        for word in own
    )
