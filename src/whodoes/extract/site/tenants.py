"""Grouping a site's pages by business, since a platform's front page may lead to its tenants."""

from dataclasses import dataclass

from whodoes.extract.models import Models
from whodoes.extract.site.evidence import PageEvidence
from whodoes.extract.site.owner import Owner, choose_owner, is_another, mentions
from whodoes.model import LIKELY

Pages = dict[int, PageEvidence]

_MIN_STRANGERS = 3
"""With no logo or copyright to tell them apart, fewer may be one firm's odd pages."""


def by_business(pages: Pages, models: Models) -> list[Pages]:
    """Only pages with phones tell businesses apart. The others go to the one that they name."""
    with_phones = {key: page for key, page in pages.items() if _phones(page)}
    groups = _plain_owners(with_phones, models)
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
    owner: Owner
    """Of its first page."""

    def add(self, key: int, page: PageEvidence) -> None:
        self.pages[key] = page
        self.phones |= _phones(page)


def _plain_owners(pages: Pages, models: Models) -> list[Pages]:
    """A page starts a group if it plainly names another owner, and shares no phone with one."""
    groups: list[_Group] = []
    for key, page in pages.items():
        own = _Group({key: page}, _phones(page), _owner({key: page}, models))
        known = (
            each
            for each in groups
            if own.phones & each.phones or not is_another(own.owner, each.owner.name)
        )
        if group := next(known, None):
            group.add(key, page)
        elif not groups or page.company.probability >= LIKELY or _stands_apart(own, groups):
            groups.append(own)
        else:
            groups[0].add(key, page)
    return [group.pages for group in groups]


def _stands_apart(new: _Group, groups: list[_Group]) -> bool:
    """Whether its owner is in its title, and it names none of the others, who are as plain."""
    return "title" in new.owner.sources and all(
        each.owner.is_plain and not mentions(page, each.owner.name)
        for each in groups
        for page in new.pages.values()
    )


def _strangers(pages: Pages, models: Models) -> list[Pages]:
    """Return the groups of pages that share no phone and no name, and bear a business's name."""
    groups: list[_Group] = []
    for key, page in pages.items():
        phones = _phones(page)
        known = (each for each in groups if phones & each.phones or mentions(page, each.owner.name))
        if group := next(known, None):
            group.add(key, page)
        else:
            groups.append(_Group({key: page}, phones, _owner({key: page}, models)))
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
