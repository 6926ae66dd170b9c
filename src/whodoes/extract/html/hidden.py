"""Removing the text that a visitor never reads: hidden elements and consent dialogs."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from whodoes.extract.html.layout import MAX_DEPTH

_HIDING_CLASSES = "hidden hide d-none is-hidden u-hidden invisible display-none displaynone"
_FOR_SCREEN_READERS = "sr-only visually-hidden visuallyhidden screen-reader-text"
_HIDES = re.compile(
    r"(?<![\w-])(?:display:none|visibility:(?:hidden|collapse)|(?:left|top):-\d{4}|left:-999)"
)
# On a container these are tricks of layout, or the start of an animation.
_HIDES_OWN_TEXT = re.compile(
    r"(?<![\w-])(?:(?:font-size|opacity|(?:max-)?(?:height|width)(?=.*overflow:hidden))"
    r":0[a-z%]*(?:[;!]|$)|color:transparent(?!.*clip)|text-indent:-\d{3})"
)
_MAY_HIDE = re.compile(r"none|hidden|bidi|collapse|-\d{3}")
_REVERSES = re.compile(r"bidi-override.*direction:rtl|direction:rtl.*bidi-override")
_SIMPLE_SELECTOR = re.compile(r"(?:[a-z]+ )?[a-z]*[.#][A-Za-z_][\w-]*")
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-)?(?:sm|md|lg|\d?xl)[:-](?!none|hidden)[bfigt]|visible-")
_PANEL = re.compile(
    r"(?<![a-z])tab(?!le)|accordi|collaps|panel|toggle|reveal|expand|more|detail|modal|dialog"
    r"|popup|drop|slid|carousel|menu|nav|pag(?:in|er)|anim|fade|wow|load",
    re.IGNORECASE,
)
_CONTROLS = (
    'button, summary, [onclick], [role="button"], [aria-expanded], a[href^="#"], a:not([href]),'
    ' a[href^="javascript"], [class*="toggle"], [class*="reveal"], [class*="show"]'
)
_LOOKED_UP = re.compile(r"""\((?:(?<=ById\()['"]|['"]#)([\w-]+)""")
_DIALOGS = ", ".join(
    [f'[{key}*="{word}" i]' for key in ("id", "class") for word in ("cookie", "consent", "gdpr")]
    + ['[id*="cmp" i]', "dialog", '[role$="dialog"]', "[aria-modal]"]
)
_FILED_UNDER = re.compile(
    r"(?i)(?<![a-z])(?:categor(?:y|ies)|cat|tag|industry|sector)[_-]\S*(?:cookie|consent|gdpr)"
)
_ON_PRIVACY = re.compile(
    r"cookie|consent|privacy|privacidad|datenschutz|einwillig|ciastecz|çerez|eväste|kakor"
)
_CONSENTING = re.compile(
    r"\b(?:ac+e[pt]t|aceit|agree|allow|got it|ok(?:ay)?\b|reject|decline|a[kc]+[zc]ept|zustimm"
    r"|einverstanden|verstanden|akkoord|godk|godta|zgadzam|souhlas|kabul|hyväks|прин[яи]|同意)"
)
_NOTICE = re.compile(
    r"\b(?:uses?|using|verwende\w+|nutz\w+|utili[sz]\w+|usa\w*|gebruik\w*|używa\w*)\b.{0,40}cookie"
    # "Privacy" and "consent" alone are also words of fencers, lawyers and architects.
    r"|\b(?:your?|manage|cookie|gdpr) (?:privacy|consent)"
    r"|(?:cookie|privacy|consent).(?:polic|setting|prefer|choice|notice|statement|overview|manage)"
)
_MAX_ELEMENTS = 3_000
_MAX_RULES = 200
_MAX_NESTED = 3


def remove_hidden(root: LexborNode, html: str) -> None:
    """Empty what is hidden for good, and turn round the text that a style writes backwards.

    Links and attributes stay, because a crawl and the readers of structured data need them.
    """
    for dialog in list(_consent_dialogs(root, html)):
        _empty(dialog)
    hidden = []
    for node, style in _styled(root):
        if _REVERSES.search(style):
            for text in node.iter(include_text=True):
                if text.is_text_node and (backwards := text.text_content or "").isascii():
                    text.replace_with(backwards[::-1])
        elif _HIDES.search(style) or (_HIDES_OWN_TEXT.search(style) and _is_plain_text(node)):
            hidden.append(node)
    nodes = _outer([node for node in hidden if node.first_child])
    if nodes:
        panels = _Panels(root, nodes)
        for node in [node for node in nodes if not panels.can_open(node)]:
            _empty(node)


def _outer(nodes: list[LexborNode]) -> list[LexborNode]:
    """Return each node once, without those deep inside the others, so no text is read often."""
    by_id = {node.mem_id: node for node in nodes[:_MAX_ELEMENTS]}
    outer = []
    for node in by_id.values():
        parent, depth, nested = node.parent, 0, 0
        while parent is not None and depth < MAX_DEPTH and nested < _MAX_NESTED:
            nested += parent.mem_id in by_id
            parent, depth = parent.parent, depth + 1
        if parent is None:
            outer.append(node)
    return outer


def _styled(root: LexborNode) -> Iterator[tuple[LexborNode, str]]:
    """Yield elements with a style that applies to them, written without spaces."""
    for node in root.css("[style]"):
        yield node, "".join(node.attrs.sget("style").lower().split())
    rules = {
        '[hidden]:not([hidden="until-found"])': "display:none",
        'bdo[dir="rtl"]': "direction:rtl;bidi-override",
        ", ".join(f".{name}" for name in _HIDING_CLASSES.split()): "display:none",
        ", ".join(f"a .{name}" for name in _FOR_SCREEN_READERS.split()): "font-size:0",
    }
    for selector, style in list((_sheet_rules(root) | rules).items())[-_MAX_RULES:]:
        for node in root.css(selector):
            shown = "display" in node.attrs.sget("style")
            if not shown and not _SHOWN_WHEN_WIDE.search(node.attrs.sget("class")):
                yield node, style


def _sheet_rules(root: LexborNode) -> dict[str, str]:
    """Return the page's simple rules that hide or reverse text, unless another rule may undo it."""
    css = "".join(sheet.text() for sheet in root.css("style:not([media=print], noscript *)"))
    rules = _rules_of_sheet(hash(css))  # a site repeats its sheet, which is too large to keep
    if not rules:
        rules.append(_read_sheet(css))
    return rules[0]


@lru_cache(maxsize=256)
def _rules_of_sheet(digest: int) -> list[dict[str, str]]:
    """Return the cache entry of a sheet, which is empty the first time."""
    return []


def _read_sheet(css: str) -> dict[str, str]:
    rules: dict[str, str] = {}
    depth = 0
    for block in css.split("}") if _MAY_HIDE.search(css.lower()) else ():
        *heads, body = block.split("{")
        is_plain = depth == 0 and len(heads) == 1  # and so not under @media
        if is_plain and _MAY_HIDE.search(body := body.lower()):
            style = "".join(body.split())
            if _HIDES.search(style) or _REVERSES.search(style):
                rules |= dict.fromkeys(map(str.strip, heads[0].split("*/")[-1].split(",")), style)
        depth = max(depth + len(heads) - 1, 0)
    simple = [selector for selector in rules if _SIMPLE_SELECTOR.fullmatch(selector)][:_MAX_RULES]
    return {x: rules[x] for x in simple if css.count(x[max(x.find("."), x.find("#")) :]) == 1}


def _is_plain_text(node: LexborNode) -> bool:
    """Whether an element holds only text, and is not a logo's or an icon's only words."""
    parent = node.parent
    is_alone = parent is not None and parent.tag == "a" and parent.text(strip=True) == node.text()
    return node.tag in ("span", "i", "b", "font") and not is_alone and not any(node.iter())


class _Panels:
    """Tells tabs, accordions and content that waits for a script from what stays hidden."""

    def __init__(self, root: LexborNode, hidden: list[LexborNode]) -> None:
        self._controls: set[int] = set()
        self._targets: set[str] = set()
        for control in root.css(f"{_CONTROLS}, [aria-controls], [data-target], [data-bs-target]"):
            self._controls.add(control.mem_id)
            if control.parent and not control.prev:
                self._controls.add(control.parent.mem_id)
            values = (v for key, v in control.attributes.items() if v and key != "class")
            self._targets.update(re.findall(r"[\w-]+", " ".join(values)))
        for script in root.css("script:not([src])"):
            self._targets.update(_LOOKED_UP.findall(script.text()[:50_000]))
        self._alike = Counter(map(_kind, hidden))
        self._length = sum(len(x.text_content or "") for x in _texts(root))

    def can_open(self, node: LexborNode) -> bool:
        around = (x.attrs.sget(key) for x in (node, node.parent) if x for key in ("class", "id"))
        is_block = any(node.iter())
        is_named = _PANEL.search(f"{' '.join(around)} {node.attrs.sget('role')}")
        return bool(
            node.tag in ("html", "body", "main")
            or (is_named and (is_block or node.tag != "span" or "more" in is_named[0]))
            or node.attrs.sget("id") in self._targets
            or not {"x-show", "v-show", "x-cloak", "v-cloak"}.isdisjoint(node.attributes)
            or any(x.mem_id in self._controls for x in _neighbours(node))
            or (is_block and self._alike[_kind(node)] > 1)  # the rest of a list
            or len(node.css("h2, h3, h4, tr")) > 2  # or a whole one
            or (
                is_block and 2 * sum(len(x.text_content or "") for x in _texts(node)) > self._length
            )
        )


def _kind(node: LexborNode) -> tuple[int, str | None, str]:
    return node.parent.mem_id if node.parent else 0, node.tag, node.attrs.sget("class")


def _neighbours(node: LexborNode) -> Iterator[LexborNode]:
    """Yield the elements on either side, and the parent if it is a link or a button."""
    for side in ("prev", "next"):
        other = getattr(node, side)
        while other is not None and (not other.is_element_node or other.tag == "br"):
            other = getattr(other, side)
        if other is not None:
            yield other
    if node.parent and node.parent.tag in ("a", "button"):
        yield node.parent


def _texts(node: LexborNode) -> list[LexborNode]:
    texts = (x for x in node.traverse(include_text=True) if x.is_text_node)
    return [
        x
        for x in texts
        if not x.is_empty_text_node and x.parent and x.parent.tag not in ("script", "style")
    ]


def _empty(node: LexborNode) -> None:
    for item in node.css("[itemprop]:not([content], [itemscope], [href])"):
        item.attrs["content"] = " ".join(item.text(separator=" ").split())
    for link in node.css('a[href^="mailto:"]:not([itemprop]), a[href^="tel:"]:not([itemprop])'):
        del link.attrs["href"]
    for attribute in ("alt", "title", "aria-label"):
        for labelled in node.css(f"[{attribute}]"):
            del labelled.attrs[attribute]
    if not node.css_first(".vcard, .h-card, .adr, .geo, [typeof], [property]"):
        for text in _texts(node):
            text.decompose()
    if node.tag != "a" and not node.first_child and set(node.attributes) <= {"style", "class"}:
        node.attrs["class"] = ""  # or it would pass for an icon


def _consent_dialogs(root: LexborNode, html: str) -> Iterator[LexborNode]:
    """Yield what is named as a dialog and speaks of privacy, or asks to accept cookies."""
    if not any(word in html for word in ("ookie", "onsent", "rivacy", "atenschutz")):
        return
    for node in _outer(root.css(_DIALOGS)):
        if _FILED_UNDER.search(node.attrs.sget("class")):  # a baker's card, or a privacy lawyer's
            continue
        text = _dialog_text(node, 50_000)
        if _ON_PRIVACY.search(text) and (_CONSENTING.search(text) or _NOTICE.search(text)):
            yield node
    tried: set[int] = set()
    for button in root.css('button, [role="button"], a[href="#"], a:not([href])')[-_MAX_RULES:]:
        box = button.parent if _CONSENTING.search(button.text()[:60].lower()) else None
        while box is not None and box.mem_id not in tried and (text := _dialog_text(box, 1_500)):
            if "cookie" in text and _NOTICE.search(text) and len(text) > len(button.text()) + 50:
                yield box
                break
            box = box.parent
        tried.add(box.mem_id if box else 0)


def _dialog_text(node: LexborNode, longest: int) -> str:
    """Return an element's text in lower case, unless it holds the page's own content."""
    if node.tag in ("html", "body", "footer", "script", "style", "link"):
        return ""
    own = 'main, address, a[href^="tel:"]' + ("" if "dialog" in node.attrs.sget("role") else ", h1")
    text = "" if node.css_first(own) else " ".join(x.text_content or "" for x in _texts(node))
    return text.lower() if len(text) < longest else ""
