"""The language of a record, an ontology or a query."""

from collections import Counter
from dataclasses import replace

from whodoes.classify.trades import is_trade_word
from whodoes.model import Concept, Record
from whodoes.ontology import Ontology
from whodoes.text.glossary import language_with_term, translate, translate_term
from whodoes.text.language import ENGLISH, language_of
from whodoes.text.terms import terms

_FEW_LEAVES = 10
_SAMPLES = 5
_CHARACTERS = 200
_MAX_SHORT = 4


def text_language(text: str) -> str:
    return language_of(text, is_trade_word)


def record_language(record: Record) -> str:
    """Return the language of a record's words. Its name counts only if it has hardly any others."""
    texts = (*record.headlines, *record.descriptions[:8], record.introduction, *record.tags[:8])
    said = " ".join(text[:_CHARACTERS] for text in (*texts, record.context) if text)
    language = text_language(said)
    if language != ENGLISH or len(said) > _CHARACTERS / 4 or not record.name:
        return language
    # "Garcia Hermanos" says no more to a multilingual encoder than to an English one.
    language = text_language(whole := f"{record.name[:_CHARACTERS]} {said}")
    is_latin = all(letter < "\u0370" for letter in filter(str.isalpha, whole))
    return (
        ENGLISH
        if language == ENGLISH or (is_latin and not translate(whole, language))
        else language
    )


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
