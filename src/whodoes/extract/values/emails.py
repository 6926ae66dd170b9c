"""Finding email addresses in text, also where they are spelled out."""

import re

EMAIL = re.compile(
    r"(?<![\w.+-])\w(?:[\w.+-]|['’&](?=\w)){0,63}@(?:[\w-]{1,63}\.){1,5}"
    r"(?:xn--\w+|[A-Z]?[a-z]{2,20}|[A-Z]{2,20}|рф)(?![a-z\d@])"
)
_AT = re.compile(
    r" ?[\[({<] ?(?:at|ät|a|@|arroba|arobase|chiocciola) ?[\])}>] ?|[＠﹫]"
    r"|(?<!\bus)(?<!\bme)(?<!\bonline) @ (?!www\.)"
    r"| at (?=[\w-]+ ?[ \[({]dot\b)|(?-i: AT (?=[a-z-]+\.[a-z]))",
    re.IGNORECASE,
)
_MAY_SPELL_AT = re.compile(r"[\[({<@＠﹫]| (?:[Dd][Oo][Tt]|AT)\b")  # far quicker to look for
_DOT = re.compile(r" ?[\[({<] ?(?:dot|punkt|punto|point|ponto|\.) ?[\])}>] ?| dot ", re.IGNORECASE)
_FILES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".js", ".css", ".pdf")
_SAMPLE = re.compile(
    r"(?:your?[\w.-]{0,5}(?:name|mail)|you|\w*example|john\.?doe|(?:max\.)?mustermann)@"
    r"|(?:name|e?mail|user)@(?:example|domain|email|company)\.|.*@(?:your-?(?:domain|site|company))\."
    r"|(?:ihre?|deine?|votre|tu|jouw|uw)@(?:e?mail|domain)\."
    r"|.*@(?:mysite|monsite|misitio|mijnsite|meinewebsite|beispiel|exemple|ejemplo|voorbeeld)\."
)


def find_emails(text: str) -> list[str]:
    """Return the addresses in lower case, without file names such as logo@2x.png and samples."""
    if _MAY_SPELL_AT.search(text) and _AT.search(text):
        text = _AT.sub("@", text)
    if "@" not in text:
        return []
    found = (email.lower().replace("’", "'") for email in EMAIL.findall(_DOT.sub(".", text)))
    return [x for x in found if not x.endswith(_FILES) and not _SAMPLE.match(x)]
