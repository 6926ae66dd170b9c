"""Cross-validated figures: each site is read with models that were fitted without it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import mean

import numpy as np

from training.extraction.corpus import (
    Site,
    has_address,
    has_name,
    has_phone,
    phones_of,
    same_name,
    squeezed,
)
from training.extraction.steps import Reading
from whodoes.extract.html.page import weigh_page
from whodoes.extract.site.judgment import SiteJudgment, judge_site
from whodoes.extract.site.memory import SiteMemory

_BANDS = (0.1, 0.3, 0.5, 0.7, 0.9, 0.97, 1.01)


def report(readings: Sequence[Reading], *, verbose: bool) -> Iterator[str]:
    figures = defaultdict(lambda: defaultdict(list))
    bands = defaultdict(lambda: defaultdict(list))
    for reading in (each for each in readings if each.site.kind != "pager"):
        site, pages = reading.site, [page.evidence for page in reading.pages]
        judgment = judge_site(pages, reading.models)
        found = [(x, judgment.revised(x)) for page in reading.pages for x in page.candidates]
        if not pages[1:]:  # as `extract` reads it
            found = weigh_page(reading.pages[0], SiteMemory())[0]
        chances = {}
        for record, chance in found:
            is_the_owner = record.kind == "company" and (site.owner or not site.listed)
            if not is_the_owner:
                chances[record.name] = max(chances.get(record.name, 0), chance)
        for name, chance in chances.items() if site.fold >= 0 else ():
            if (verdict := site.is_listed(name)) is not None and chance >= _BANDS[0]:
                bands[max(x for x in _BANDS if x <= chance)][id(site)].append((chance, verdict))
        names = list({squeezed(name): name for name, p in chances.items() if p >= 0.5}.values())
        has_owner = judgment.own >= 0.5
        found = _figures(site, names, judgment if has_owner else None)
        for name, value in found.items():
            figures[site.source][name].append(value)
        if verbose and (
            faults := {k: round(v, 2) for k, v in found.items() if v != (k != "false rows")}
        ):
            wrong = [name for name in names if site.is_listed(name) is False][:4]
            yield f"  {site.name}: {faults} {wrong} {judgment.owner.name!r} {judgment.own:.2f}"
    for source, values in figures.items():
        shown = (
            f"{k} {mean(v) * (1 if k == 'false rows' else 100):.1f}" for k, v in values.items()
        )
        yield f"{source}{' (trained on)' * (source == 'examples')}: {', '.join(shown)}"
    for low, sites in sorted(bands.items()):  # or a few long listings would decide the shares
        said, right = np.mean([np.mean(entries, axis=0) for entries in sites.values()], axis=0)
        yield f"probability from {low}: {len(sites)} sites, mean {said:.2f}, right {right:.2f}"


def _figures(site: Site, names: list[str], owner: SiteJudgment | None) -> dict[str, float]:
    wrong = sum(site.is_listed(name) is False for name in names)
    if site.listed:
        if owner and not site.owner and site.pages[1:]:
            wrong += not any(same_name(owner.owner.name, name) for name in site.optional)
        truths = list({squeezed(each["name"]): each for each in site.listed}.values())
        right = sum(any(has_name(truth, name) for name in names) for truth in truths)
        return {"name F1": 2 * right / (len(truths) + right + wrong)}
    if not (truth := site.owner):
        return {"left empty": not (wrong or owner)}
    is_named = bool(owner and has_name(truth, owner.owner.name))
    figures = {"one provider, rightly named": is_named and not wrong, "false rows": wrong}
    offices = owner.offices if owner else []
    if phones := [phone for office in offices for phone in office.phones]:
        figures["phone precision"] = mean(has_phone(truth, phone) for phone in phones)
    if tails := phones_of(truth):
        figures["phone recall"] = mean(
            any(has_phone({"phone": x}, p) for p in phones) for x in tails
        )
    if truth.get("emails"):
        emails = [email for office in offices for email in office.emails]
        figures["email recall"] = mean(email in emails for email in truth["emails"])
    if truth["address"]:
        head = offices[0].address if offices else None
        figures["address"] = bool(head and has_address(truth, head.text))
    return figures
