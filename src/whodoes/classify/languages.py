"""The language of a record, an ontology or a query."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from whodoes.classify.trades import is_trade_word
from whodoes.model import Concept, Record
from whodoes.ontology import Ontology
from whodoes.text.glossary import glossary_languages, language_with_term, translate, translate_term
from whodoes.text.language import ENGLISH, language_of
from whodoes.text.phrases import phrases
from whodoes.text.terms import terms

_FEW_LEAVES = 10
_SAMPLES = 5
_CHARACTERS = 200
_MAX_SHORT = 4
_LEAST_NAMES = 4


def text_language(text: str) -> str:
    return language_of(text, is_trade_word)


def record_language(record: Record) -> str:
    """Return the language of a record's words. Its name counts only if it has hardly any others."""
    own, said = _words(record)
    language, whole = text_language(said), f"{record.name[:_CHARACTERS]} {said}"
    if language != ENGLISH and _lists_names(own) and _has_no_terms(whole, language):
        language, said = ENGLISH, ""  # "Miele, Bosch, Liebherr, Neff" is not German
        whole = record.name[:_CHARACTERS]
    if len(said) > _CHARACTERS / 4 or not record.name:
        return language
    with_name = text_language(whole)
    if language != ENGLISH:
        return language if with_name == ENGLISH else with_name
    # "Garcia Hermanos" says no more to a multilingual encoder than to an English one.
    if with_name == ENGLISH or (_is_latin(whole) and not translate(whole, with_name)):
        return ENGLISH
    return with_name


def reads_as_english(record: Record, language: str) -> bool:
    """Whether an English encoder will do, because at most the record's name is foreign.

    That must stand beside English words, or be that of a place in an open data set: one foreign
    shop in a town is not worth the download of another encoder.
    """
    if language == ENGLISH:
        return True
    if text_language(said := _words(record)[1]) != ENGLISH:
        return False
    known = [is_trade_word(word) for word in terms(said)]
    return bool(record.licences) or sum(known) > len(known) / 2


def _words(record: Record) -> tuple[list[str], str]:
    """Return a record's own texts besides its name, and those joined with its context."""
    texts = (*record.headlines, *record.descriptions[:8], record.introduction, *record.tags[:8])
    own = [text[:_CHARACTERS] for text in texts if text]
    return own, " ".join(filter(None, (*own, (record.context or "")[:_CHARACTERS])))


def _lists_names(texts: Sequence[str]) -> bool:
    """Whether texts are no more than a list of short items whose words all have capitals."""
    items = [item.replace("&", " ").split() for item in phrases("\n".join(texts))]
    return len(items) >= _LEAST_NAMES and all(
        len(item) <= _MAX_SHORT and all(word[0].isupper() for word in item) for item in items
    )


def _has_no_terms(text: str, language: str) -> bool:
    """Whether the glossary would know a language's terms of trade, and finds none in the text."""
    return language in glossary_languages() and _is_latin(text) and not translate(text, language)


def _is_latin(text: str) -> bool:
    return all(letter < "\u0370" for letter in filter(str.isalpha, text))


def phrase_language(text: str) -> str:
    """Return the language of a topic or a query, which may be a single word."""
    language, words = text_language(text), terms(text)
    if language == ENGLISH and 0 < len(words) <= _MAX_SHORT and not any(map(is_trade_word, words)):
        return language_with_term(text) or ENGLISH
    return language


def ontology_language(ontology: Ontology) -> str:
    """Return the language of an ontology's leaves. Of a few topics, one other than English wins."""
    texts = [" ".join((c.label, *c.descriptions[:3])) for c in ontology.leaves]
    if len(texts) <= _FEW_LEAVES:
        return next((x for x in map(phrase_language, texts) if x != ENGLISH), ENGLISH)
    step = max(_SAMPLES, len(texts) // 25)
    samples = (", ".join(texts[start::step]) for start in range(_SAMPLES))
    return Counter(map(text_language, samples)).most_common(1)[0][0]


def with_translations(ontology: Ontology) -> Ontology:
    """Put the labels of an ontology in another language into English, as far as the glossary can.

    A topic that is one whole term becomes English. Any other leaf gets an English synonym.
    """
    if (language := ontology_language(ontology)) == ENGLISH:
        return ontology
    is_few = len(ontology) <= _FEW_LEAVES

    def translated(concept: Concept) -> Concept:
        own = phrase_language(concept.label) if is_few else language
        if is_few and (term := translate_term(concept.label, own)):
            return replace(concept, label=term)
        synonym = " ".join(dict.fromkeys(translate(concept.label, own)))
        return replace(concept, alt_labels=(*concept.alt_labels, synonym)) if synonym else concept

    rest = ontology.background and with_translations(ontology.background)
    return Ontology(ontology.name, map(translated, ontology), rest)
