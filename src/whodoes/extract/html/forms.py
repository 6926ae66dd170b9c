"""Search forms that only offer choices, and the addresses of their results.

A form is tried only on evidence that it searches, and with none that it does anything else.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, product
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode

from selectolax.lexbor import LexborNode

from whodoes.extract.html.document import Document
from whodoes.extract.html.layout import Box
from whodoes.extract.lexicon import LISTINGS, PAGE, Lexicon, word_lists, words
from whodoes.extract.values.labels import class_words
from whodoes.model import Link
from whodoes.text.form_fields import PERSONAL_FIELDS, VIEW_STATE

MAX_CHOICES = 300
"""How many searches the forms of one page may give."""

CONTROLS = Lexicon(word_lists("controls"))
_MAX_FORMS = 10
_MAX_FIELDS = 12
_BUTTONS = ("submit", "image", "button", "reset")
_TOKEN = re.compile(r"csrf|xsrf|nonce|token|captcha", re.IGNORECASE)
_NO_VALUE = ("", "0", "-1", "*", "all", "any")


class _Option(NamedTuple):
    value: str | None
    """None leaves the field out, as a box that is not ticked does."""
    label: str
    is_chosen: bool = False


class _Field(NamedTuple):
    name: str
    options: list[_Option]
    blank: _Option | None
    """The option that makes no choice."""
    is_required: bool


class Searches(NamedTuple):
    links: tuple[Link, ...] = ()
    is_cut: bool = False
    """Whether there are more than `MAX_CHOICES`."""
    is_untried: bool = False
    """Whether the page has a search for members that needs typing, or is sent by POST."""


def is_postback_form(form: Box | None) -> bool:
    return form is not None and form.node.css_first(VIEW_STATE) is not None


def could_act(form: Box) -> bool:
    """Whether a form could send a message, log in, subscribe or buy."""
    if form.node.css_first(PERSONAL_FIELDS):
        return True
    said = [form.get(name) for name in ("action", "id", "class", "name", "aria-label")]
    for node in form.node.css("input, select, button")[:200]:
        said += [node.attrs.sget("name"), node.attrs.sget("formaction")]
        if _kind(node) in _BUTTONS:
            said.append(_label(node))
        elif _kind(node) == "hidden" and len(value := node.attrs.sget("value")) < 40:
            said.append(value)
    return any("acts" in CONTROLS(class_words(text)) for text in set(said))


def address_acts(url: str, page_url: str) -> bool:
    """Whether an address has a word for logging in, sending or buying, which its page's lacks."""
    own = set(words(class_words(page_url.partition("?")[0])))
    said = words(class_words(url.partition("?")[0].split("/", 3)[3]))
    return "never" in CONTROLS.of_words([word for word in said if word not in own])


def find_searches(page: Document, *, is_listing: bool, goes_on: bool) -> Searches:
    """`goes_on` says that the page is a listing with a next page, which may reach all members."""
    links: dict[str, Link] = {}
    is_untried = False
    for box in page.layout.tagged("form")[:_MAX_FORMS]:
        form = _Form(page, box)
        if not form.searches(is_listing=is_listing):
            continue
        if not form.only_offers_choices():
            is_untried = True
        elif not form.gave_this_page() and not (goes_on and form.is_unfiltered()):
            links |= {link.url: link for link in islice(form.links(), MAX_CHOICES + 1)}
    return Searches(tuple(links.values())[:MAX_CHOICES], len(links) > MAX_CHOICES, is_untried)


class _Form:
    def __init__(self, page: Document, box: Box) -> None:
        self._page, self._box = page, box
        nodes = box.node.css("input, select, button, textarea")
        self._nodes = [node for node in nodes if "disabled" not in node.attrs]
        self._action = page.resolve(box.get("action")) if box.get("action") else page.address
        submits = (node for node in self._nodes if _kind(node) in ("submit", "image"))
        self._button = next(submits, None)
        self._fields: list[_Field] = []
        self._fixed: list[tuple[str, str]] = []
        self._read_fields()

    def searches(self, *, is_listing: bool) -> bool:
        """Whether it looks for the members of a directory, by at least one choice."""
        page, box = self._page, self._box
        if not (self._fields and self._action) or could_act(box):
            return False
        own = f"{box.get('action')} {box.get('id')} {box.classes} {box.get('role')}"
        label = _label(self._button) if self._button else ""
        fields = " ".join(f"{x.name} {x.blank.label if x.blank else ''}" for x in self._fields)
        prompts = " ".join(line.text for line in page.lines[box.start : box.end][:5])
        is_plain = "search" in CONTROLS(label)
        if not is_plain and ("acts" in CONTROLS(prompts) or "order" in words(own.lower())):
            return False
        is_vague = not words(label) or bool(CONTROLS(label) & {"neutral", "show"})
        has_facet = "facet" in CONTROLS(class_words(fields)) | CONTROLS(prompts)
        says_so = is_plain or "search" in CONTROLS(class_words(own))
        if not (says_so or (is_vague and has_facet)):
            return False
        if PAGE(f"{class_words(own)} {label} {prompts}") & LISTINGS:
            return True
        frame = {"header", "nav", "footer"}.intersection(box.path.split(">"))
        return not frame and bool(is_listing or page.topics & LISTINGS or len(page.main) < 12)

    def only_offers_choices(self) -> bool:
        """A token against forgery shows that the site takes the form to change something."""
        kinds = ("select", "radio", "checkbox", "hidden", *_BUTTONS)
        button = self._button.attributes if self._button else {}
        return (
            (button.get("formmethod") or self._box.get("method") or "get").strip().lower() == "get"
            and "formaction" not in button
            and len(self._fields) <= _MAX_FIELDS
            and all(_kind(node) in kinds for node in self._nodes)
            and not any(_TOKEN.search(name) for name, _ in self._fixed)
        )

    def gave_this_page(self) -> bool:
        """Results repeat their form. Trying it again there would give every combination."""
        asked = parse_qs(self._page.url.partition("?")[2], keep_blank_values=True)
        return any(field.name in asked for field in self._fields)

    def is_unfiltered(self) -> bool:
        return all(
            field.blank and not any(option.is_chosen for option in field.options)
            for field in self._fields
        )

    def links(self) -> Iterator[Link]:
        """Yield each choice alone, with every combination of the fields that need a choice."""
        needed = [x for x in self._fields if x.is_required or not x.blank]
        blanks = {x.name: x.blank for x in self._fields if x.blank}
        bases = (
            blanks | {field.name: option for field, option in zip(needed, each, strict=True)}
            for each in product(*(field.options for field in needed))
        )
        # Once the needed fields are varied, the others could only narrow the results.
        optional = [] if needed else self._fields
        singles = (blanks | {x.name: option} for x in optional for option in x.options)
        asking = [x for x in optional if x.blank and "choose" in CONTROLS(x.blank.label)]
        if len(asking) < 2 or math.prod(len(x.options) + 1 for x in asking) > MAX_CHOICES:
            asking = []
        together = (
            blanks | {field.name: option for field, option in zip(asking, each, strict=True)}
            for each in product(*(field.options for field in asking))
        )
        for chosen in chain(bases, singles, together if asking else ()):
            if link := self._link(chosen):
                yield link

    def _link(self, chosen: dict[str, _Option]) -> Link | None:
        options = [(field, chosen[field.name]) for field in self._fields]
        pairs = [(field.name, x.value) for field, x in options if x.value is not None]
        encoding = "utf-8" if self._page.encoding.lower().startswith("utf") else self._page.encoding
        query = urlencode([*pairs, *self._fixed], encoding=encoding, errors="xmlcharrefreplace")
        url = self._page.resolve(f"{(self._action or '').partition('?')[0]}?{query}")
        label = ", ".join(x.label for field, x in options if x is not field.blank)
        return Link(url, label[:200], place=f"{self._box.path}>option") if url else None

    def _read_fields(self) -> None:
        groups: dict[str, list[LexborNode]] = defaultdict(list)
        for node in self._nodes:
            name, kind = node.attrs.sget("name"), _kind(node)
            if name and kind in ("select", "radio", "checkbox"):
                groups[name].append(node)
            elif name and (kind == "hidden" or (kind == "submit" and node is self._button)):
                self._fixed.append((name, node.attrs.sget("value")))
        for name, nodes in groups.items():
            options = _options(nodes)
            if "setting" in CONTROLS(class_words(name)) or len(options) < 2:
                kept = next((x for x in options if x.is_chosen), options[0] if options else None)
                self._fixed += [(name, kept.value)] if kept and kept.value is not None else []
                continue
            blank = options.pop(0) if _is_blank(options[0]) else None
            is_required = any("required" in node.attrs for node in nodes)
            self._fields.append(_Field(name, options, blank, is_required))


def _options(nodes: list[LexborNode]) -> list[_Option]:
    if _kind(nodes[0]) == "select":
        options = [
            _Option(
                x.attrs.sget("value") if "value" in x.attrs else text, text, "selected" in x.attrs
            )
            for at, x in enumerate(nodes[0].css("option"))
            for text in [" ".join(x.text().split())]
            if "disabled" not in x.attrs or (at == 0 and _is_blank(_Option("?", text)))
        ]
        return [_Option(None, ""), *options] if "multiple" in nodes[0].attrs else options
    options = [
        _Option(value := x.attrs.get("value") or "on", value, "checked" in x.attrs) for x in nodes
    ]
    is_optional = _kind(nodes[0]) == "checkbox" or not any(x.is_chosen for x in options)
    return [_Option(None, ""), *options] if is_optional else options


def _is_blank(option: _Option) -> bool:
    said = CONTROLS(option.label)
    return (option.value or "").lower() in _NO_VALUE or not said.isdisjoint(("all", "choose"))


def _kind(node: LexborNode) -> str:
    if node.tag in ("select", "textarea"):
        return node.tag
    return node.attrs.sget("type").lower() or ("submit" if node.tag == "button" else "text")


def _label(button: LexborNode) -> str:
    text = (
        button.text(separator=" ").strip() if button.tag == "button" else button.attrs.sget("value")
    )
    return text or " ".join(button.attrs.sget(name) for name in ("aria-label", "title", "alt"))
