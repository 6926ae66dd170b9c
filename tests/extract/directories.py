"""Invented listings in the manner of large directories: a title, one card, and the names to fill in."""

# ruff: noqa: E501

PLAIN = ["Blue Heron", "Northlight", "Okafor", "Redgum", "Maple & Ash"]
PEOPLE = ["Ada Marsh", "Ben Oduya", "Cleo Varga", "Dev Rao", "Eva Lund"]
TOWNS = ["Ipswich", "Swindon", "Kettering", "Ludlow", "Hexham"]

DIRECTORIES = {
    "rated, with no contacts": ("Top 10 Best Tacos near Austin, TX", PLAIN,
        "<li><div><h3>{n}. <a href='/biz/{slug}'>{name}</a></h3><div><span>4.{n}</span><span>({n}12 reviews)</span></div><p><span>Tacos</span><span>$$</span><span>{town}</span></p><p>Open until 10:00 PM</p><p>“I loved the salsa number {n} and will be back.” <a href='/biz/{slug}?r'>more</a></p></div></li>"),
    "hotels with prices": ("Hotels in Suffolk: 214 properties found", ["The Swan", "Marlborough House", "Salthouse Hotel", "Kesgrave Lodge", "The Crown Inn"],
        "<div><a href='/hotel/gb/{slug}.html'><div class=t>{name}</div></a><span class=a>{town}</span><span>1.{n} km from centre</span><div>8.{n}</div><div>{n}31 reviews</div><div>Double Room</div><div>1 large double bed</div><span>£1{n}0</span><a href='/hotel/gb/{slug}.html'>See availability</a></div>"),
    "doctors": ("Dentists in Pune - Book Appointment Online", [f"Dr. {p}" for p in PEOPLE],
        "<div><a href='/pune/doctor/{slug}'><h2>{name}</h2></a><div>Dentist</div><div>1{n} years experience overall</div><div><span>{town},</span> <span>Pune</span></div><div>₹{n}00 Consultation fee at clinic</div><button>Book Clinic Visit</button></div>"),
    "lawyers": ("Best Divorce Lawyers in Ohio", PEOPLE,
        "<div><h3><a href='/attorneys/{slug}'>{name}</a></h3><p>Divorce attorney</p><p>Licensed for 1{n} years</p><p>{n}2 Elm Street, Dayton, OH</p><a href='tel:937555010{n}'>(937) 555-010{n}</a></div>"),
    "start-ups": ("Startup Directory", ["zapline", "Orbio", "nuvo.ai", "Kite", "Fathom"],
        "<a href='/companies/{slug}'><div><span class=n>{name}</span><span class=l>{town}, UK</span></div><div><span>Payroll software for remote teams of {n}0</span></div><div><span class=p>W2{n}</span><span class=p>B2B</span></div></a>"),
    "with a contact person": ("Mitgliederverzeichnis", ["Holz Brandt", "Vogt & Söhne", "Sonnenblick", "Metall Huber", "Elbblume"],
        "<div><h4>{name}</h4><p>Geschäftsführer: {person}</p><p>Am Anger {n}<br>8615{n} Augsburg</p><p>Tel.: 0821 34567{n}</p></div>"),
    "person before the firm": ("Member Directory", ["Harbor Freightways", "Tidewater Cranes", "Northlight Insurance", "Juniper Packing", "Okafor Law"],
        "<div><b>{person}</b><br>Owner<br><a href='https://{slug}.example'>{name}</a><br>{n}2 Elm Street<br>Saco, ME 04072<br>(207) 555-010{n}</div>"),
    "Chinese shops": ("上海美食_点评", ["老王面馆", "小杨生煎(南京路店)", "蜀香园", "海底人家", "阿婆茶楼"],
        "<li><div><a href='/shop/88{n}'><h4>{name}</h4></a></div><div><a href='/shop/88{n}#c'><b>{n}23</b>条点评</a><a href='/shop/88{n}'>人均<b>￥{n}8</b></a></div><div><a href='/ch10/g1'><span>本帮菜</span></a><span class=addr>南京东路{n}8号</span></div></li>"),
    "Korean table": ("회원사 현황", ["(주)한빛정밀", "대성산업", "(주)미래테크", "우진화학", "삼호기계"],
        "<tr><td>{n}<td>{name}<td>김철{n}<td>자동차 부품<td>031-345-678{n}"),
    "Arabic": ("دليل المصانع", ["مصنع النور للبلاستيك", "الأمل للصناعات الغذائية", "مصنع الفجر", "الرواد للتعبئة", "النيل للأثاث"],
        "<div><h3><a href='/c/{n}'>{name}</a></h3><p>{n}5 ش التحرير، الدقي، الجيزة</p><a href='/c/{n}'>المزيد</a></div>"),
    "register": ("Licence search results", ["HARBOR FREIGHTWAYS INC", "BLUE HERON LLC", "OKAFOR, JOHN", "REDGUM", "NORTHLIGHT CORP"],
        "<tr><td><a href='/d?id={n}'>C-1023{n}</a><td>{name}<td>{TOWN}<td>Active<td>0{n}/12/2021"),
    "Finnish": ("Hakutulokset", ["Rakennus Virta", "Kuusamon Puu", "Lumo", "Sähkö-Aho", "Pohjolan Kone"],
        "<div><a href='/y/{slug}'>{name}</a><div>Myllytie {n}, 9010{n} Oulu</div><button>Näytä numero</button></div>"),
    "exhibitors with stands": ("Ausstellerliste 2024", PLAIN,
        "<div><div class=a>Halle {n} | Stand B{n}2</div><div class=b><a href='/vis/{slug}'>{name}</a></div><div class=c>{town}, Großbritannien</div></div>"),
    "schools": ("Schools in Suffolk", ["St Mary's Primary", "Oak Hill", "Kesgrave High", "The Ashley", "Orwell Park"],
        "<li><h2><a href='/provider/21/{n}'>{name}</a></h2><ul><li>Category: Primary</ul><address>Church Lane, {town}, IP{n} 2AB</address><ul><li>Rating: Good<li>Latest report: {n} March 2022<li>URN: 12345{n}</ul></li>"),
    "tradesmen with reviews": ("Electricians in Leeds", ["JB Sparks", "Wired Right", "A. Marsh", "Volt", "Brightway"],
        "<div><a href='/trades/{slug}'><h2>{name}</h2></a><p>Operates in Leeds</p><p>9.{n}/10 ({n}4 reviews)</p><p>Rewires and fuse boards for homes, with {n}0 years behind us.</p><p>Posted {n} days ago</p><a href='/q/{n}'>Request a quote</a></div>"),
    "freelance agencies": ("Find a partner", PLAIN,
        "<div><h3><a href='/partners/{slug}'>{name}</a></h3><span>4.{n} ({n}2)</span><span>{town}, United Kingdom</span><p>Price range for selected services</p><p>Starting from ${n}00</p><p>Store build, Theme customization</p></div>"),
    "charities": ("Local support groups", ["Age Well", "Carers Together", "The Lantern", "Open Door", "Mind the Gap"],
        "<h3>{name}</h3><p>Offers advice and a drop-in every week for {n}0 people in the area.</p><p><a href='https://{slug}.example'>Visit their website</a></p>"),
    "wineries": ("Les vignerons", ["Château Bel Air", "Clos des Roses", "Mas Janeil", "La Tour Vieille", "Vignobles Roux"],
        "<article><a href='/vigneron/{slug}'><img src=x.jpg alt=''><h2>{name}</h2><span>3{n}210 Sauternes</span></a></article>"),
    "job board's employers": ("Browse companies", PLAIN,
        "<div><a href='/cmp/{slug}'><h2>{name}</h2></a><span>3.{n}</span><a href='/cmp/{slug}/reviews'>{n}k Reviews</a><a href='/cmp/{slug}/salaries'>Salaries</a><a href='/cmp/{slug}/jobs'>{n}2 Jobs</a><p>{n}000+ Employees</p><p>{town}</p></div>"),
    "estate agents": ("Estate agents in Suffolk", ["Fenn Wright", "Haart & Co", "Palmer Partners", "Keystone", "Marks Mann"],
        "<div><h2><a href='/agents/{slug}'>{name}</a></h2><p>{n} Buttermarket, {town}, IP{n} 1BH</p><p>{n}2 properties for sale</p><p>Avg. asking price £3{n}0,000</p><p>01473 60012{n}</p></div>"),
    "markets with dates": ("Farmers markets directory", ["Elm Park Market", "Riverside Growers", "Old Town Market", "Northside", "Depot Market"],
        "<div><h3>{name}</h3><p>{n}2 Elm Street, Saco, ME 04072</p><p>May {n} - October 2{n}, Saturdays 8am - 1pm</p><a href='https://{slug}.example'>Website</a></div>"),
    "named by their domains": ("Best in Moving Service", ["heronmove.net", "Northlight", "shiply.com", "Redgum Removals", "AnyVan"],
        "<div><a href='/review/{slug}.com'><p class=h>{name}</p><p>TrustScore 4.{n} | {n},203 reviews</p><span>{town}, United Kingdom</span></a><span>Moving Service</span></div>"),
    "Russian": ("Автосервисы в Перми", ["Гараж 59", "АвтоДок", "Мотор", "Пит-стоп", "Кузовной двор"],
        "<div><a href='/perm/firm/7000{n}'><span>{name}</span></a><div>Автосервис</div><div>4.{n}</div><div>{n}2 оценки</div><div><span>Ленина, {n}4</span></div><div>Закрыто</div></div>"),
    "Turkish": ("Üyelerimiz", ["ÖZKAN MAKİNA SAN. VE TİC. LTD. ŞTİ.", "EGE DÖKÜM A.Ş.", "YILMAZ TEKSTİL İTHALAT İHRACAT SANAYİ VE TİCARET LİMİTED ŞİRKETİ", "AK PLASTİK", "DEMİR GIDA"],
        "<tr><td>{name}<td>Metal<td><a href='/f/{n}'>İncele</a>"),
    "long names in lower case": ("Annuaire des associations", ["Les amis du vieux moulin", "Comité des fêtes de la vallée", "Club de tennis de table", "Amicale des anciens pompiers", "Atelier de peinture sur soie"],
        "<div><h3><a href='/annuaire/{slug}'>{name}</a></h3><p>Président : {person}</p><p>02 99 12 34 5{n}</p></div>"),
    "shopping centre": ("Our stores", ["Zara", "H&M", "Lush", "Boots", "Five Guys"],
        "<div><a href='/stores/{slug}'><img src=x alt='{name}'><h4>{name}</h4></a><p>Level {n}</p><p>Open today 10am - 9pm</p></div>"),
    "select a dealer": ("Händlersuche", ["Autohaus Brandt", "Vogt Automobile", "Auto Huber", "Zweirad Lang", "Motor Nord"],
        "<div><span>{n},4 km</span><div class=x>{name}</div><div class=y>Am Anger {n}</div><div class=y>Augsburg</div><div>Verkauf</div><div>Service</div></div>"),
    "wiki list": ("List of companies of Estonia", PLAIN,
        "<tr><td><a href='/wiki/{slug}'>{name}</a><td>Industrials<td>Delivery services<td><a href='/wiki/{town}'>{town}</a><td>19{n}1<td>Parcel delivery"),
    "campsites": ("Campings in Zeeland", ["De Zandput", "Duinrand", "Olmenduin", "'t Veerse Meer", "Ons Buiten"],
        "<div><h2><a href='/nederland/zeeland/{slug}'>{name}</a></h2><p>Nederland / Zeeland / Renesse</p><ul><li>Direct aan het strand<li>Zwembad</ul><span>8,{n}</span><span>Vanaf € {n}2,50</span></div>"),
}  # fmt: skip


def directory(kind, count=5):
    """Return a page, and the names on it."""
    title, names, card = DIRECTORIES[kind]
    cards = "".join(
        card.format(
            n=n, name=name, slug=_slug(name, n), town=town, TOWN=town.upper(), person=person
        )
        for n, (name, town, person) in enumerate(zip(names[:count], TOWNS, PEOPLE, strict=False), 1)
    )
    around = {"<tr": "table", "<li": "ul"}.get(card[:3], "div")
    return f"<title>{title}</title><h1>{title}</h1><{around}>{cards}</{around}>", names[:count]


def _slug(name, n):
    return "".join(c for c in name.lower() if c.isascii() and c.isalpha()) or f"n{n}"
