"""Short ways to make a record, and to ask a matcher about it."""

from whodoes.model import Record


def advert(text, name=""):
    return Record(name, descriptions=(text,))


def answer(matcher, given, top=5):
    return matcher.classify([advert(given) if isinstance(given, str) else given], top)[0]


def matched(matcher, given):
    return [match.concept_id for match in answer(matcher, given).matched]
