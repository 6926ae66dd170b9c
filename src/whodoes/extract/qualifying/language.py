"""The language of a page: the one that it declares, unless its commonest words contradict that.

Themes declare English whatever is written in them. The identifier in `text/language.py` is not
used, since it takes a second to load and would then be needed for most pages.
"""

import re

from whodoes.extract.qualifying.keywords import Words

_COMMON = {
    "en": "the and with for our your you are from that this have about more we of",
    "de": "und der die das mit wir sie ist von den auf uns ihre unsere nicht eine",
    "fr": "les des et pour nous vous une dans sur avec est votre nos du aux qui",
    "es": "los las con para una por del nuestros nuestra nosotros servicios somos su el y tu",
    "pt": "com para uma nossa nossos sua seu mais dos em os ao pelo contato quem voc",
    "it": "della che per con di il gli sono nostri nostra delle siamo alla nel dei",
    "nl": "het een van voor met wij onze zijn ons uw niet ook naar bij op je",
    "pl": "jest oraz dla nie jak przez nas naszej czy przy lub tym jako aby oferta od",
    "cs": "pro jsme nebo jako ale jsou jak ve ze od byl tak kter podle kontakty je",
    "sv": "och att med som till har vi av ett inte oss det kan din eller om",
    "da": "og til med af er vi har ikke os vores det kan din eller om hos",
    "no": "og til med av er vi har ikke oss fra det kan din eller om hos",
    "fi": "ja on ett ovat sek tai palvelut yhteystiedot ota olemme kaikki joka kun voit",
    "ro": "pentru este sau din mai sunt despre prin noastre nostru servicii cu pe care noi acest",
    "tr": "ve bir ile bu olarak daha veya olan gibi biz sayfa hizmet tüm bize kadar",
    "id": "dan yang untuk dengan kami dari ini anda dalam pada atau adalah tentang akan tidak",
}
_SETS = {language: frozenset(listed.encode().split()) for language, listed in _COMMON.items()}
_ALL = frozenset().union(*_SETS.values())
# The first that occurs decides, so a script's rarer languages come before its commonest.
_SCRIPTS = {
    "ja": "[ぁ-ヿ]", "ko": "[가-힣]", "zh": "[一-鿿]", "uk": "[їєі]", "ru": "[ыэ]", "el": "[α-ω]",
    "he": "[א-ת]", "fa": "[پچژگ]", "ar": "[ا-ي]", "th": "[ก-ฮ]", "hi": "[अ-ह]", "vi": "[ạảệộớủ]",
}  # fmt: skip
_SURE, _SAMPLE = 4, 3_000
_NAMES = {
    "english": "en", "german": "de", "deutsch": "de", "french": "fr", "français": "fr",
    "spanish": "es", "español": "es", "portuguese": "pt", "português": "pt", "italian": "it",
    "italiano": "it", "dutch": "nl", "nederlands": "nl", "polish": "pl", "polski": "pl",
    "russian": "ru", "ukrainian": "uk", "chinese": "zh", "japanese": "ja", "korean": "ko",
    "arabic": "ar", "turkish": "tr", "swedish": "sv", "danish": "da", "norwegian": "no",
    "czech": "cs", "finnish": "fi", "greek": "el", "vietnamese": "vi",
}  # fmt: skip
_ALIASES = {"nb": "no", "nn": "no", "jp": "ja", "ua": "uk", "cn": "zh", "cz": "cs", "dk": "da"}


def read_language(text: str) -> str | None:
    """Return the ISO 639-1 code of a tag such as "de-AT", or of a common language's name."""
    text = text.strip().lower()
    found = re.fullmatch(r"([a-z]{2})(?:[_-][\w-]+)?", text)
    return _ALIASES.get(found[1], found[1]) if found else _NAMES.get(text)


def page_language(declared: str, words: Words) -> str | None:
    language = read_language(declared)
    if len(words.encoded) > 1.2 * len(words.text):  # mostly in another script
        if language and language not in _SETS:
            return language
        sample = words.text[:_SAMPLE]
        scripts = (x for x, letters in _SCRIPTS.items() if len(re.findall(letters, sample)) > 4)
        if written := next(scripts, None):
            return written
    elif language in _SCRIPTS and language != "vi":
        language = None
    present = _ALL & words.distinct
    scores = {each: len(common & present) for each, common in _SETS.items()}
    best = max(scores, key=scores.__getitem__)
    if language and language not in scores:  # its words may be those of a neighbour
        return language
    if language:
        return best if scores[best] >= max(_SURE, 1.5 * scores[language]) else language
    second, first = sorted(scores.values())[-2:]
    return best if first >= _SURE or first > second + 1 else None
