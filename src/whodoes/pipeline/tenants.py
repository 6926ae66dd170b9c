"""Grouping a site's pages by business, since a platform's front page may lead to its tenants."""

from dataclasses import dataclass

from whodoes.catalog.evidence import mentions
from whodoes.extract.models import Models
from whodoes.extract.site.evidence import PageEvidence
from whodoes.extract.site.owner import Owner, by_owner, choose_owner
from whodoes.model import LIKELY

Pages = dict[int, PageEvidence]

_MIN_STRANGERS = 3
"""With no logo or copyright to tell them apart, fewer may be one firm's odd pages."""


def by_business(pages: Pages, models: Models) -> list[Pages]:
    """Only pages with phones tell businesses apart. The others go to the one that they name."""
    with_phones = {key: page for key, page in pages.items() if _phones(page)}
    groups = by_owner(with_phones, models)
    if len(strangers := _strangers(with_phones, models)) >= max(_MIN_STRANGERS, len(groups) + 1):
        groups = strangers
    if len(groups) < 2:
        return [pages]
    names = [_owner(group, models).name for group in groups]
    place = {key: at for at, group in enumerate(groups) for key in group}
    for key in pages.keys() - with_phones.keys():
        if len(named := [at for at, name in enumerate(names) if mentions(pages[key], name)]) == 1:
            place[key] = named[0]
    return [
        {key: page for key, page in pages.items() if place.get(key) == at}
        for at in range(len(groups))
    ]


@dataclass(slots=True)
class _Group:
    pages: Pages
    phones: set[str]
    name: str


def _strangers(pages: Pages, models: Models) -> list[Pages]:
    """Return the groups of pages that share no phone and no name, and bear a business's name."""
    groups: list[_Group] = []
    for key, page in pages.items():
        phones = _phones(page)
        known = (each for each in groups if phones & each.phones or mentions(page, each.name))
        if group := next(known, None):
            group.pages[key] = page
            group.phones |= phones
        else:
            groups.append(_Group({key: page}, phones, _owner({key: page}, models).name))
    owners = ((group.pages, _owner(group.pages, models)) for group in groups)
    return [
        its_pages
        for its_pages, owner in owners
        if "title" in owner.sources and models.name.probability(owner.name) >= LIKELY
    ]


def _owner(pages: Pages, models: Models) -> Owner:
    return choose_owner([page.names for page in pages.values()], models)


def _phones(page: PageEvidence) -> set[str]:
    return {each.value for each in page.contacts if each.kind == "phone"}
