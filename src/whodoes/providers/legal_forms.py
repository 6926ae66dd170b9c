"""The legal forms of businesses, such as Ltd and GmbH, and taking them out of a name."""

import re
from collections.abc import Sequence
from unicodedata import normalize

# An underscore stands for a dot, a space or a slash: `s_a` is "S.A.".
_AFTER = """
    ltd limited llc l_l_c llp pllc plc inc incorporated corp corporation co company pty p_l
    proprietary_limited proprietary_ltd pvt pte bhd sdn_bhd lp p_c
    gmbh mbh ag kg ohg gbr ug e_k e_u e_v og m_b_h sas s_a_s s_a cie
    srl s_r_l s_p_a snc s_n_c s_l s_l_u sl ltda lda eireli cía cia s_c sac s_a_de_c_v
    bv b_v nv n_v vof ab oyj aps a_s asa ehf hf sia z_o_o sp_z_o_o sp_j s_r_o spol kft zrt bt
    d_o_o doo ood eood оод еоод şti a_ş α_ε επε ο_ε ικε jsc pt tbk fze fzco fzc wll sae
    בע_מ จำกัด
"""
_BEFORE_OR_AFTER = """
    sarl sàrl s_a_r_l sasu eurl bvba sprl oy oü uab ооо оао зао ао пао ип тов пп тоо
    tnhh công_ty cty شركة مؤسسة شرکت บริษัท
"""
_UNSPACED = """
    股份有限公司 有限责任公司 有限公司 公司 集团 集團 株式会社 有限会社 合同会社 ㈱ 주식회사 ㈜
"""

LEGAL_FORMS = _AFTER + _BEFORE_OR_AFTER + _UNSPACED
"""All of them, in lower case and separated by white space."""


def _spellings(forms: str) -> set[tuple[str, ...]]:
    """Return the words of each form, with and without accents."""
    unaccented = re.sub("[\u0300-\u036f]", "", normalize("NFKD", forms))
    return {tuple(form.split("_")) for form in f"{forms} {unaccented}".split()}


_LISTED = _spellings(LEGAL_FORMS)
_LEADING = _spellings(_BEFORE_OR_AFTER)
# "S.A." is also written "SA", but a spa or a zoo is a trade.
_TRAILING = _LISTED | {("".join(form),) for form in _LISTED} - {("spa",), ("zoo",)}
_LAST_WORDS = {form[-1] for form in _TRAILING}
_LONGEST = max(map(len, _LISTED))
_INSIDE_WORDS = re.compile(
    "|".join(re.escape(normalize("NFKD", form)) for form in _UNSPACED.split())
)


def is_legal_form(words: Sequence[str]) -> bool:
    return tuple(words) in _LISTED


def without_trailing_forms(words: Sequence[str]) -> list[str]:
    """Drop the legal forms at the end of a name's lower-case words. The first word stays."""
    kept = list(words)
    while kept and kept[-1] in _LAST_WORDS and (length := _trailing_length(kept)):
        del kept[-length:]
    return kept


def _trailing_length(words: list[str]) -> int:
    for length in range(min(_LONGEST, len(words) - 1), 0, -1):
        ends_initials = len(words[-length]) == len(words[-length - 1]) == 1  # as in "U.S.A."
        if tuple(words[-length:]) in _TRAILING and not ends_initials:
            return length
    return 0


def without_forms(words: Sequence[str]) -> list[str]:
    """Also drop those inside a name, and those that are written before it.

    "SARL Dupont" loses its first word, but "AB Freight" and "Company Cars" do not.
    """
    kept = without_trailing_forms(words)
    for length in (2, 1):
        if len(kept) > length and tuple(kept[:length]) in _LEADING:
            del kept[:length]
    return kept[:1] + [word for word in kept[1:] if (word,) not in _LISTED]


def without_unspaced_forms(name: str) -> str:
    """Drop the Chinese, Japanese and Korean forms, which no space sets apart."""
    return name if name.isascii() else _INSIDE_WORDS.sub(" ", normalize("NFKD", name))
