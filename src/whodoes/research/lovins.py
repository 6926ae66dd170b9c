"""Lovins' stemmer (1968): remove one ending, undouble, respell.

The tables are the published ones as the Snowball project gives them, with the misprint in the
rule for "ent" corrected.
"""

import re

# The conditions on the remaining stem, each as a pattern that must be found in it.
_CONDITIONS = {
    "A": "..",
    "B": "...",
    "C": "....",
    "D": ".....",
    "E": ".[^e]$",
    "F": "..[^e]$",
    "G": "..f$",
    "H": "(.t|ll)$",
    "I": ".[^oe]$",
    "J": ".[^ae]$",
    "K": "(..[li]|u.e)$",
    "L": "(.[^uxs]|os)$",
    "M": ".[^acem]$",
    "N": "([^s]..|....)$",
    "O": ".[li]$",
    "P": ".[^c]$",
    "Q": "..[^ln]$",
    "R": ".[nr]$",
    "S": "(dr|[^t]t)$",
    "T": "(.s|[^o]t)$",
    "U": ".[lmnr]$",
    "V": ".c$",
    "W": ".[^su]$",
    "X": "(.[li]|u.e)$",
    "Y": "in$",
    "Z": ".[^f]$",
    "AA": "(.[dflt]|ph|th|er|or|es)$",
    "BB": "...(?<!met)(?<!ryst)$",
    "CC": ".l$",
}

# The 294 endings, by the condition under which each may be removed.
_ENDINGS = {
    "A": """
        's a ability able ableness ably aceous acies acity acy ae aic aical aically alist alities
        ality alize alness ancial ancies antaneous antiality antialness arial aric aries arily
        arisation arisations ariser aristic arizability arizable arization arizations arize arized
        arizer arizing aroid ata atable ate ately ateness ates atingly ative atively ativeness
        atives ativism ator ators atory e eful efully ehood eity eless elity ement ence enced ences
        encible encies encing ency ental entally entation entations ential entiality entialize
        entially entialness entials entiate entiation entist ently entness eous eously eousness ese
        ful fully fulness hood i ia ial ialist iality ialize ially ials ian ians ibility ible
        ibleness ibly ic ical icalism icalist icality icalize ically icalness icance icant ician
        icianry icians icide icism icist icists icity ics ied iedly ier iers iful ifully ihood ily
        inate ination iness ingness ional ionalism ionality ionalize ionally ionalness ionals ioned
        ioning ionist ious iously iousness is isation ished ishness ist istic istical istically
        istics ists iteness ities itous itousness ity ium ive ively iveness ivistic ivities ivity
        izability izational izations izement less lessly lessness lily ness nesses o ogen oid oidal
        oidally oides oidism otide ous ously ousness s' ward wise yish""",
    "B": """
        acious age ages aging alism alistic alistically ally ance anced ances ancing ancy ant ants
        arity as atic ation ational ationally ations ingly ions ism isms izationally ly y ying""",
    "C": "allically antic ent ented enting ish",
    "D": "ionate",
    "E": "ariness ature eableness ed edly elihood ely ene ened eness ening enly ery es izable",
    "F": "ary en ization ize ized izer izers izing",
    "G": "action ication",
    "H": "itic",
    "I": "ated ating idine",
    "J": "inism",
    "K": "arly",
    "L": "ide ides",
    "M": "ine ines",
    "N": "ing ings",
    "O": "ars",
    "P": "ies",
    "Q": "ion",
    "R": "one yl",
    "S": "on",
    "T": "or",
    "U": "um",
    "V": "us",
    "W": "s",
    "X": "ar",
    "Y": "eal ealy ear early",
    "Z": "eature",
    "AA": "ite",
    "BB": "al allic als",
    "CC": "inity",
}

_RESPELLINGS = {
    "iev": "ief", "uct": "uc", "umpt": "um", "rpt": "rb", "urs": "ur", "istr": "ister",
    "metr": "meter", "olv": "olut", "ul": "l", "bex": "bic", "dex": "dic", "pex": "pic",
    "tex": "tic", "ax": "ac", "ex": "ec", "ix": "ic", "lux": "luc", "uad": "uas", "vad": "vas",
    "cid": "cis", "lid": "lis", "erid": "eris", "pand": "pans", "end": "ens", "ond": "ons",
    "lud": "lus", "rud": "rus", "her": "hes", "mit": "mis", "ent": "ens", "ert": "ers",
    "et": "es", "yt": "ys", "yz": "ys",
}  # fmt: skip
_KEPT = re.compile("([aio]ul|send|[pt]her|ment|net)$")

_CONDITION_OF = {
    ending: re.compile(_CONDITIONS[code])
    for code, endings in _ENDINGS.items()
    for ending in endings.split()
}
_LONGEST = max(map(len, _CONDITION_OF))
_DOUBLES = tuple(letter * 2 for letter in "bdglmnprst")


def lovins_stem(word: str) -> str:
    """Return the stem of a lower-case word."""
    stem = _without_ending(word)
    if stem.endswith(_DOUBLES):
        stem = stem[:-1]
    for length in (4, 3, 2):
        end = stem[-length:]
        if end in _RESPELLINGS:
            return stem if _KEPT.search(stem[-4:]) else stem.removesuffix(end) + _RESPELLINGS[end]
    return stem


def _without_ending(word: str) -> str:
    for cut in range(max(2, len(word) - _LONGEST), len(word)):
        condition = _CONDITION_OF.get(word[cut:])
        if condition and condition.search(word[:cut]):
            return word[:cut]
    return word
