"""From bytes to text, in a browser's order: byte order mark, header, meta tag, guess."""

from contextlib import suppress

from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom


def decode(body: bytes, content_type: str | None = None) -> str:
    """Return the text of a page. A declared encoding is believed only if the bytes fit it."""
    encoding, mark = read_bom(body)
    if encoding and mark:
        return body[len(mark) :].decode(encoding, "replace")
    # Editors save a page as UTF-8 and leave its meta tag. Other encodings do not pass for UTF-8,
    # but for those with escapes or zeros.
    if b"\x1b" not in body and b"\0" not in body:
        with suppress(UnicodeError):
            return body.decode()
    # w3lib panics on a tag that is cut off after its name.
    declared = (http_content_type_encoding(content_type), html_body_declared_encoding(body + b">"))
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
    from chardet import EncodingEra, detect_all

    # Markup is ASCII in every encoding, and would drown out the few bytes that tell them apart.
    sample = b" ".join(part for part in body.replace(b">", b"<").split(b"<") if not part.isascii())
    guesses = detect_all(
        sample[:50_000], ignore_threshold=True, encoding_era=EncodingEra.MODERN_WEB
    )
    best = guesses[0]
    western = next((g["confidence"] for g in guesses if g["encoding"] == "Windows-1252"), 0)
    # A few accents fit many alphabets. Browsers settle the doubt in this way too.
    is_in_doubt = best["confidence"] < min(0.15, 2.5 * western)
    return "cp1252" if is_in_doubt else best["encoding"] or "cp1252"
