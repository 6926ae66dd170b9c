"""From bytes to text, in a browser's order: byte order mark, header, meta tag, guess."""

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom


def decode(body: bytes, content_type: str | None = None) -> str:
    """Return the text of a page. A declared encoding is believed only if the bytes fit it."""
    encoding, mark = read_bom(body)
    if encoding and mark:
        return body[len(mark) :].decode(encoding, "replace")
    declared = (http_content_type_encoding(content_type), html_body_declared_encoding(body))
    for encoding in filter(None, (*declared, "utf-8")):
        try:
            text = body.decode(encoding, "replace")
        except (LookupError, UnicodeError):
            continue  # a codec that is not for text, such as "hex"
        if _fits(text):
            return text
    return body.decode(_guess(body), "replace")


def _fits(text: str) -> bool:
    """Forgive a few stray bytes, such as those of a character that was cut in two."""
    broken = text.count("\ufffd")
    return not broken or 4 * broken < len(text) - len(text.encode("ascii", "ignore"))


def _guess(body: bytes) -> str:
    from charset_normalizer import from_bytes

    # Markup is ASCII in every encoding, and would drown out the few bytes that tell them apart.
    sample = b" ".join(part for part in body.replace(b">", b"<").split(b"<") if not part.isascii())
    guesses = from_bytes(sample[:50_000], cp_isolation=_WEB_ENCODINGS, preemptive_behaviour=False)
    best = guesses.best()
    if best is None or any(g.encoding == "cp1252" and g.chaos <= best.chaos for g in guesses):
        return "cp1252"
    return best.encoding


_WEB_ENCODINGS = [
    *(f"cp{page}" for page in (1252, 1250, 1251, 1253, 1254, 1255, 1256, 874, 932, 949)),
    *("gb18030", "big5", "euc_jp", "koi8_r"),
]
