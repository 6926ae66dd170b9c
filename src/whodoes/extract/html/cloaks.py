"""Putting back the email addresses that a page hides from robots. No script is run."""

import codecs
import html
import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from whodoes.extract.values.emails import find_emails

MAX_SCRIPT = 3_000
_CLOAKED = (
    '[data-cfemail], a[href*="email-protection#"], joomla-hidden-mail, [data-mailto-token],'
    ' [data-domain], [data-email], [data-mail], [data-enc-email], a[href^="javascript:"],'
    ' a[onclick*="mail"]'
)
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_TERM = re.compile(
    rf"(?:(?P<call>atob|unescape|decodeURIComponent)\()?(?P<text>{_STRING})(?(call)\))"
    r"(?P<back>\.split\(..\)\.reverse\(\)\.join\(..\))?"
    r"|String\.fromCharCode\((?P<codes>[\d, ]+)\)|(?P<name>[\w$]+)"
)
_JOINER = re.compile(r"\s*\+\s*")
_ASSIGNED = re.compile(r"([\w$]+)\s*(\+?)=\s*$")
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|(.))")
_WRITES = re.compile(r"document\.write|\.inner(?:HTML|Text)|\.textContent|mailto")
_TARGET = re.compile(r"""(?:getElementById\(['"]|\(['"]#)([\w-]+)""")
_SHIFTED_RANGES = ("+,-./0123456789:", "@ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz")


def uncloak_emails(root: LexborNode) -> None:
    """Write each cloaked address where a browser would show it, or link to it."""
    for node in root.css(_CLOAKED):
        if email := next((x for text in _decodings(node) for x in find_emails(text)), None):
            if node.tag == "a":
                node.attrs["href"] = f"mailto:{email}"
            if "data-cfemail" in node.attrs or node.tag == "joomla-hidden-mail":
                _show(node, email)
            else:
                node.attrs["data-email"] = email
    for script in root.css("script:not([src], [type*=json])"):
        code = script.text()
        if len(code) < MAX_SCRIPT and _WRITES.search(code) and (email := _written_by(code)):
            target = _TARGET.search(code)
            if target and (slot := root.css_first(f'[id="{target[1]}"]')):
                if slot.tag == "a" or not any(slot.iter()):
                    _show(slot, email)
            elif "document.write" in code:
                script.insert_before(f" {email} ")


def _show(node: LexborNode, email: str) -> None:
    for text in [x for x in node.traverse(include_text=True) if x.is_text_node]:
        text.decompose()
    node.insert_child(email)


def _decodings(node: LexborNode) -> Iterator[str]:
    """Yield what an element's attributes may stand for."""
    get = node.attrs.sget
    with suppress(ValueError):  # Cloudflare: the first byte is the key to the others
        key, *rest = bytes.fromhex(get("data-cfemail") or get("href").partition("protection#")[2])
        yield bytes(byte ^ key for byte in rest).decode()
    if get("first"):
        yield f"{_from_base64(get('first'))}@{_from_base64(get('last'))}"
    if user := get("data-user") or get("data-name") or get("data-local"):
        domain = ".".join(filter(None, (get("data-domain"), get("data-tld"))))
        yield "" if " " in user else f"{user}@{domain}"
    if value := get("data-email") or get("data-mail"):
        yield from (value, _from_base64(value), value[::-1])
    yield codecs.decode(get("data-enc-email"), "rot13").replace("[ng]", "@")
    code = f"{get('href')};{get('onclick')}"[:MAX_SCRIPT]
    token = get("data-mailto-token") or unquote(code).partition("Mailto('")[2].partition("'")[0]
    if token:  # TYPO3 shifts each character, and the text starts with "mailto"
        by = ord(token[0]) - ord("m")
        shift = {ord(c): r[(at - by) % len(r)] for r in _SHIFTED_RANGES for at, c in enumerate(r)}
        yield token.translate(shift)
    yield _written_by(code) or ""


def _from_base64(text: str) -> str:
    try:
        return b64decode(text).decode()
    except ValueError:
        return ""


def _written_by(code: str) -> str | None:
    """Return the first whole address among the strings that a script joins together."""
    variables: dict[str, str] = {}
    emails: list[str] = []
    at = 0
    while term := _TERM.search(code, at):
        assigned = _ASSIGNED.search(code, max(term.start() - 80, 0), term.start())
        text = variables.get(assigned[1], "") if assigned and assigned[2] else ""
        while term:
            text, at = (text + _value(term, variables))[:MAX_SCRIPT], term.end()
            joiner = _JOINER.match(code, at)
            term = _TERM.match(code, joiner.end()) if joiner else None
        if assigned:
            variables[assigned[1]] = text
        emails += find_emails(html.unescape(text))
    longer = (email for email in emails if email.startswith(emails[0]))
    return max(longer, key=len, default=None)


def _value(term: re.Match[str], variables: dict[str, str]) -> str:
    if term["name"]:
        return variables.get(term["name"], "")
    if term["codes"]:
        return "".join(chr(int(code)) for code in re.findall(r"\d{1,3}", term["codes"]))
    text = _ESCAPE.sub(lambda x: x[3] or chr(int(x[1] or x[2], 16)), term["text"][1:-1])
    if term["call"]:
        text = _from_base64(text) if term["call"] == "atob" else unquote(text)
    return text[::-1] if term["back"] else text
