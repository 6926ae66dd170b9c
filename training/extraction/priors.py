"""The features that each model may use, and the side on which each can speak."""

from training.extraction.fitting import Prior


def _sides(speak_for: str, speak_against: str, either: str = "") -> dict[str, int]:
    lists = ((speak_for, 1), (speak_against, -1), (either, 0))
    return {" ".join(x.split()): side for names, side in lists for x in names.split(",") if x}


SIDES = {
    "owner": _sides(
        """structured data, site name, copyright, title, logo, over the address, author, headline,
        text, sources, on most pages, in most titles, in the titles of many pages,
        the domain itself, holds shorter names, like the domain, like a name, legal form,
        trade word""",
        """a kind or a place, a phrase, a page's subject, a host, long, start of a repeated name,
        on few of many pages, only in the text""",
    ),
    "column": _sides(
        """phones, addresses, places, rated or open, emails, descriptions, legal forms, trade words,
        structured data, called businesses, distinct, pure, called names, many, echoed in links,
        size, fills the page, headings, bold or linked, like names, first in card, regular,
        numbered, described by name""",
        """prices, goods, properties, jobs, job titles, posts, phrases, news or advice, departments,
        the owner's name, bare links, categories, holds other names, other fields, in the frame,
        names another, kinds, towns, run on, out of reach, pictures, beside the content,
        personal names, skips its like, cut now and then, under several headers""",
    ),
    "listing": _sides(
        """phones, addresses, places, their own websites, rated or open, legal forms,
        structured data, called businesses, distinct, pure, called names, many,
        headed as businesses, page of businesses, page of a list, results of businesses,
        in a directory, names of businesses, reached with nothing against, a page of contacts,
        very many such names, such names under such a heading, very many on a page of businesses,
        described by name, alphabetical, reviewed, fills a page of businesses,
        ranked under such a heading, a bare page of contacts, a bare page of results,
        a bare page under such a heading, regular, first in card, numbered, page of results,
        placed firms""",
        """prices, dates, goods, properties, jobs, job titles, posts, phrases, news or advice,
        departments, the owner's name, bare links, categories, holds other names, other fields,
        in the frame, names another, kinds, towns, run on, out of reach, pictures, other things,
        beside the content, places as names, menus, people with no trade, the same phone,
        speak of the owner, the site's mail, offices with contacts, headed as clients or projects,
        headed as staff, headed as offices, headed as services, headed as categories,
        page of other things, page of one business, a second listing, left over,
        people with no contacts, a second listing of bare links, tried before,
        filed with other things, contacts in the frame, barer than the first, staff,
        research groups, long titles, research, many in the frame, beside other things,
        fields of one card""",
        "echoed in links, a bare page",
    ),
    "screen": _sides(
        """phones, addresses, places, rated or open, like names, legal forms, numbered, links out,
        called businesses, many, very many, pure, alphabetical, fills the page, structured data,
        headed as businesses, page of businesses, page of a list, page of results, a bare page""",
        """dates, other things, phrases, pictures, beside the content, bare links,
        headed as clients or projects, headed as staff, headed as offices, headed as services,
        headed as categories, page of other things, page of one business, titled as other things,
        filed with other things""",
        "headings, headed as related, in a directory",
    ),
    "record": _sides(
        """its listing, phone, address, data of many, data with contacts,
        data on a page of businesses""",
        """lacks the others' contacts, the owner's name, a kind or a town, a page's subject,
        another field, in a group of unlikely names, data on another kind of page,
        less like a name than the others, a question or a button, a heading of businesses,
        the page's title, lacks the others' rank, lacks the others' link, lacks the others' body""",
        "in the page's data",
    ),
    "profile": _sides(
        """declared, in the title, like a name, phone, website, its own website, in a directory,
        filed as a business, just above its contacts, titled and reachable, rated,
        not the site's name, labelled fields, leads back to a list""",
        """no contacts, a listing, page of other things, page of businesses, a company's own page,
        a company speaks, the owner's name, a phrase, a person, a byline, the site's phone,
        the site's mail, many phones, counts its entries, one heading of many, many addresses,
        under another headline, a kind or a place, only in the title, research, goods or a job,
        links to its own page""",
    ),
    "company_page": _sides(
        """phone, email, contacts in the content, says we, offers something,
        owner named like a business, owner names a trade, owner plainly named,
        links to its contact page, links to its services, page of its own, home page,
        sections of a company, a contact form, a phone or two,
        names its owner""",
        """says I, links to an archive or a forum, calls itself a blog or docs, shows code,
        dated entries, in a directory, page of other things, page of businesses,
        repeats other things, mostly links, many links, next to no text, lists others,
        leads back to a list""",
    ),
    "contact": _sides(
        """in the frame, linked, declared, on a contact page, head office, on most pages,
        on several pages, on the first page, the first, the only one, the owner's mail""",
        """under a third party, under clients, under another name, under another heading, in a card,
        under staff, under a person, in a sentence, on a legal page, on a page of other things,
        other mail, other mail beside its own""",
    ),
    "address": _sides(
        """in the frame, declared, on a contact page, head office, on most pages, on several pages,
        on the first page, the first, the only one, street, postcode, town, full, with a phone,
        numbered""",
        """under a third party, under clients, under another name, under another heading, in a card,
        under staff, under a person, in a sentence, on a legal page, on a page of other things,
        too long, one of many, reads as a sentence, abroad, nothing to place it,
        on few of many pages""",
        "an address",
    ),
    "company_site": _sides(
        """its best pages, its best page, phone and address, phone, address,
        the same contacts on most pages, says we, offers something, owner names a trade,
        links to its contact page, links to its services""",
        """no contacts, shows a few others, shows many others, says I,
        links to an archive or a forum, shows code, calls itself a blog or docs, dated entries,
        many links, in a directory""",
        "pages read",
    ),
    "listed_on_site": _sides(
        "profile on a directory, entry on a directory, a single page",
        """bare entry on a company's page, profile on a company's page, entry on a company's site,
        bare entry on a company's site, profile on a company's site, bare entry on another site,
        profile on another site, the site's own contact""",
        "entry on another site, bare entry on a directory",
    ),
}
_STRENGTHS = {
    "screen": 0.3,
    "column": 0.3,
    "listing": 1.5,
    "address": 0.3,
    "contact": 0.5,
    "company_page": 0.7,
}
"""These gave the least cross-validated loss among a few tried. The others have 1."""
PRIORS = {name: Prior(sides, 1.0, _STRENGTHS.get(name, 1.0)) for name, sides in SIDES.items()}
