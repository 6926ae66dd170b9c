"""Invented pages that repeat blocks about something else, with much that a directory has too."""

# ruff: noqa: E501

from tests.extract.directories import PEOPLE, PLAIN, TOWNS

_TITLES = ["The Long Road Home", "Winter Light", "Paper Towns", "A Quiet Harbour", "Northern Cross"]
_HEADLINES = [
    "Banks Raise Rates Again",
    "Steel Group Wins Rail Contract",
    "Ferry Service Returns",
    "Markets Fall On Tech Fears",
    "New Hospital Opens",
]

OTHER_THINGS = {
    "business news": ("Companies and Markets - Page 2", _HEADLINES,
        "<article><h2><a href='/a/{slug}'>{name}</a></h2><p>The company provides services to {n}00 customers and will grow.</p><span>March {n}, 2024</span></article>"),
    "films": ("Search results", _TITLES,
        "<div><h3><a href='/title/{slug}'>{name}</a></h3><span>199{n}</span><span>8.{n} ({n}2 votes)</span><p>A bank clerk and her {n} sons take to the road in search of a farm.</p></div>"),
    "books": ("All books - Page 2", _TITLES,
        "<div><h3><a href='/book/{slug}'>{name}</a></h3><p>{person}</p><p>{n}2 ratings</p><p>£1{n}.99</p></div>"),
    "packages": ("Search results", ["fastgrid", "gridlib", "py-grid", "GridKit", "tablegrid"],
        "<li><a href='/project/{slug}'><h3>{name}</h3><p>Provides a grid service for {n} kinds of web application.</p></a></li>"),
    "cars": ("Used cars in Leeds", ["Ford Focus Titanium", "Audi A3 Sport", "Kia Rio", "Mini Cooper S", "Seat Leon FR"],
        "<div><h3><a href='/car/{slug}'>{name}</a></h3><p>£{n},995</p><p>{n}2,000 miles</p><p>Full service history</p><p>{town}</p><p>4.{n} ({n}2 reviews)</p></div>"),
    "jobs for engineers": ("Engineers wanted in Leeds", ["Site Engineer", "Welder", "CNC Machinist", "Fitter", "Design Lead"],
        "<div><h3><a href='/v/{slug}'>{name}</a></h3><p>{firm} Ltd</p><p>{town}</p><p>£3{n},000 per annum</p><p>We offer training and {n}0 days of leave to all of our people.</p></div>"),
    "flats": ("Apartments in Leeds - Estate agents", ["Bright Loft", "Garden Flat", "Canal View", "Mill Conversion", "Corner Studio"],
        "<div><h3><a href='/h/{slug}'>{name}</a></h3><p>{n} Mill Road, {town}</p><p>£{n}50 pcm</p><p>{n} bedrooms</p></div>"),
    "concerts": ("Clubs in Leeds this week", PLAIN,
        "<div><h3><a href='/e/{slug}'>{name}</a></h3><p>June {n}, 2024, 8:00 pm</p><p>The Wardrobe, {n} Mill Road, Leeds</p><a href='/t/{n}'>Tickets</a></div>"),
    "reviews of one firm": ("Reviews - Page 2", PEOPLE,
        "<div><a href='/users/{slug}'><b>{name}</b></a><span>{n} reviews</span><span>{town}</span><p>We were very happy with the service, and had {n} more jobs done.</p></div>"),
    "forum members": ("Winch trouble - Page 2", ["dave77", "Sparky", "old_tom", "MillieB", "kev"],
        "<div><a href='/members/{slug}'><b>{name}</b></a><p>Joined: Mar 201{n}</p><p>Posts: {n}12</p><p>Location: {town}</p><p>We had ours in for a service {n} times and it still slips.</p></div>"),
    "league table": ("Results", [f"{town} Town" for town in TOWNS],
        "<tr><td>{n}<td><a href='/t/{slug}'>{name}</a><td>1{n}<td>{n}<td>3{n}"),
    "courses": ("Search results", ["Marketing Basics", "Software Design", "Financial Accounting", "Health And Safety", "Media Law"],
        "<div><h3><a href='/c/{slug}'>{name}</a></h3><p>This course provides {n} weeks of training for people at work.</p><p>4.{n} ({n}2 reviews)</p></div>"),
    "research groups": ("Members", ["Brandt Lab", "Computational Ecology Group", "Marsh Group", "Soil Systems Lab", "Theory of Networks"],
        "<div><h3><a href='/members/{slug}'>{name}</a></h3><p>Research on {n} kinds of model, led by a professor of the university.</p></div>"),
    "link aggregator": ("Front page", _HEADLINES,
        "<div><a href='https://paper{n}.example/{slug}'>{name}</a><span>{n}2 points by kev {n} hours ago</span><a href='/i/{n}'>{n} comments</a></div>"),
}  # fmt: skip


def other_things(kind):
    title, names, card = OTHER_THINGS[kind]
    rows = enumerate(zip(names, TOWNS, PEOPLE, PLAIN, strict=True), 1)
    cards = "".join(
        card.format(n=n, name=name, slug="-".join(name.lower().split()), town=town, person=person, firm=firm)
        for n, (name, town, person, firm) in rows
    )  # fmt: skip
    around = {"<tr": "table", "<li": "ul"}.get(card[:3], "div")
    return f"<title>{title}</title><h1>{title}</h1><{around}>{cards}</{around}>"
