"""Addresses as directories in many countries write them, and the places where they put them."""

# ruff: noqa: E501

# Three addresses of each form. A bar stands where a site may start a new line.
FORMS = {
    "de": ["Am Alten Markt 3|24103 Kiel", "Im Grund 12 a|79539 Lörrach-Stetten", "Zur Mühle 7-9|D-33098 Paderborn"],
    "de, no number": ["Gewerbepark Ost|94469 Deggendorf", "Hinterm Deich|25761 Büsum", "Gut Ahrensfelde|22926 Ahrensburg"],
    "de, no postcode": ["Am Anger 4|Bad Tölz", "Markt 11|Pirna", "Unter den Eichen 2|Celle"],
    "at": ["Oberdorf 15/2|6951 Lingenau", "Mariahilfer Straße 12/3/14|1070 Wien", "Au 3|4822 Bad Goisern am Hallstättersee"],
    "fr": ["12 bis, rue du général de Gaulle|29200 Brest", "Zone artisanale de la grande prairie|16000 Angoulême", "Le Bourg|24250 Saint-Martial-de-Nabirat"],
    "fr, towns": ["Vannes (56)", "Saint-Brieuc (22)", "Dol-de-Bretagne (35)"],
    "es": ["C/ Mayor, 14, 2º izq.|28801 Alcalá de Henares (Madrid)", "Pol. Ind. Los Olivos, nave 7|29500 Álora|Málaga", "Pza. de la Constitución s/n|47300 Peñafiel"],
    "mx": ["Morelos No. 215 Col. Centro|C.P. 37000 León, Gto.", "Km 4.5 Carretera a Tesistán|Zapopan, Jalisco", "Hidalgo #33 Int. 4|Celaya, Guanajuato"],
    "ar": ["San Martín 1450|Rafaela, Santa Fe", "Belgrano 332|Tandil, Buenos Aires", "25 de Mayo 87|Trelew, Chubut"],
    "co": ["Cl. 45 # 23-10|Manizales", "Cra 7 No. 71-21 Of. 502|Tunja", "Dg 25G # 95A-55|Pasto"],
    "it": ["Via G. Verdi, 12|25015 Desenzano del Garda (BS)", "Loc. Pian di Rona|50066 Reggello (FI)", "C.so Italia 5/A|70026 Modugno BA"],
    "nl": ["De Hoek 4|5431 NS Cuijk", "Markt 12a|4811XZ Breda", "Het Sterrenbeeld 9|5215 MK 's-Hertogenbosch"],
    "se": ["Box 114|826 23 Söderhamn", "Storgatan 4 B|931 31 Skellefteå", "Norra Hamnen 2|453 30 Lysekil"],
    "no": ["Postboks 44 Sentrum|0101 Oslo", "Øvre Torg 3|2000 Lillestrøm", "Sjøsiden 18|8006 Bodø"],
    "pl": ["os. Piastowskie 12/4|61-148 Poznań", "Rynek 5|38-400 Krosno|woj. podkarpackie", "Wola Mała 114|37-100 Łańcut"],
    "hu": ["6720 Szeged,|Kárász u. 5.", "9021 Győr,|Baross Gábor út 12.", "8200 Veszprém,|Kossuth L. u. 21. fszt. 2."],
    "ro": ["Str. Mihai Viteazu nr. 12, bl. A3|Sibiu, jud. Sibiu", "B-dul Unirii nr. 4|Buzău", "Șos. Nicolina nr. 33|Iași"],
    "tr": ["Atatürk Mah. 1203 Sok. No:5/A|Bornova / İzmir", "OSB 3. Cadde No: 14|Nilüfer/BURSA", "Fevzi Çakmak Mh. 10644 Sk. No:8|Karatay - Konya"],
    "ru": ["420111, Казань,|ул. Баумана, д. 5, оф. 12", "Пермь,|Комсомольский пр-т, 34", "Московская обл., г. Химки,|мкр. Сходня, 7"],
    "in": ["Shop No. 4, Opp. Bus Stand, Near Hanuman Mandir|Karad - 415110, Maharashtra", "B-12, MIDC, Ambad|Nashik-422010", "2nd Floor, Sai Complex, Behind City Hospital|Hubli, Karnataka 580 020"],
    "in, areas": ["Andheri East, Mumbai", "Peelamedu, Coimbatore", "Gomti Nagar, Lucknow"],
    "cn": ["浙江省义乌市稠州北路699号", "佛山市南海区狮山镇工业园", "苏州工业园区星湖街328号"],
    "jp": ["〒390-0811|松本市中央2-1-24", "〒939-1364|富山県砺波市豊町1丁目", "〒020-0024|盛岡市菜園1-4-10"],
    "kr": ["경기도 화성시 동탄대로 635", "부산 해운대구 센텀중앙로 97", "충남 아산시 둔포면 석곡리 12"],
    "th": ["99/1 หมู่ 4 ต.บางพลีใหญ่|อ.บางพลี จ.สมุทรปราการ 10540", "12 ถ.นิมมานเหมินท์ ต.สุเทพ|อ.เมือง จ.เชียงใหม่ 50200", "55 ซ.ลาดพร้าว 71|กรุงเทพฯ 10230"],
    "arabic": ["شارع الملك فهد، حي العليا|الرياض", "15 ش التحرير، الدقي|الجيزة", "المنطقة الصناعية الثانية|الشارقة"],
    "gulf": ["Office 204, Al Khaleej Centre, Bur Dubai|Dubai", "Warehouse 7, Al Quoz 3|Dubai", "Near Clock Tower, Al Nuaimiya|Ajman"],
    "africa": ["Off Mombasa Road, behind Total petrol station|Athi River", "Opposite Central Mosque, Sabon Gari|Kano", "Stand 114, Light Industrial Area|Kitwe"],
    "id": ["Jl. Raya Bogor Km. 28 No. 5, RT 01/RW 02|Depok, Jawa Barat 16451", "Ruko Mega Legenda Blok A2 No. 8|Batam", "Ds. Sukamaju, Kec. Cikupa|Kab. Tangerang"],
    "uk": ["The Old Forge|Little Snoring|Fakenham|Norfolk|NR21 0AB", "Rose Cottage|Church End|Thaxted|CM6 2PY", "Bridge House|Ludlow|Shropshire|SY8 1PJ"],
    "ie": ["Ballinacurra|Midleton|Co. Cork", "Main Street|Adare|Co. Limerick", "Knockroe|Castlerea|Co. Roscommon"],
    "nz": ["14 The Strand|Whakatane 3120", "RD 2|Kaiapoi 7692", "220 Marine Parade|Napier"],
    "us": ["One Market Center|Dayton|OH|45402", "1200 N Main|Moab|UT|84532", "N64 W23760 Main|Sussex|WI|53089"],
    "us, no postcode": ["310 W 5th|Ely", "77 Pearl|Hays", "4100 El Camino Real|Atascadero"],
    "town and state": ["Ely, Nevada", "Hays, KS", "St. Cloud, MN"],
    "town and country": ["Tartu, Estonia", "Arusha, Tanzania", "Cochabamba, Bolivia"],
    "town and country, local": ["Ede, Pays-Bas", "Aalst, Bélgica", "Lahti, Finnland"],
    "countries": ["Tunisia", "Kazakhstan", "Costa Rica"],
    "postcode and town": ["4600 Wels", "3500 Krems an der Donau", "2020 Hollabrunn"],
    "towns": ["Ipswich", "Swindon", "Kettering"],
}  # fmt: skip

NAMES = ["Norvik Ltd", "Altamira Group", "Kestrel Systems"]
ABOUT = "Pumps and valves for dairies, made to order in batch {n} of our works."
_CARD = "<div><h3><a href='/firm/{n}'>{name}</a></h3>%s</div>"
_TAIL = "<p>+44 1632 96012{n}</p><p>{about}</p>"

# How a card holds the address, what parts its lines, and what stands around all the cards.
PLACES = {
    "one line": (_CARD % ("<p>{address}</p>" + _TAIL), ", ", "{}"),
    "breaks": (_CARD % ("<p>{address}</p>" + _TAIL), "<br>", "{}"),
    "blocks": (_CARD % ("<div>{address}</div>" + _TAIL), "</div><div>", "{}"),
    "spans": (_CARD % ("<p>{about}</p><div><span>{address}</span></div>"), "</span> <span>", "{}"),
    "with the name": ("<p><b>{name}</b><br>{address}<br>Tel. +44 1632 96012{n}</p>", "<br>", "{}"),
    "on the name's line": ("<li><b>{name}</b>, {address}, tel. +44 1632 96012{n}", ", ", "<ul>{}</ul>"),
    "after an icon": (_CARD % ("<p><i class='bi bi-geo-alt'></i> {address}</p>" + _TAIL), "<br>", "{}"),
    "after a house": (_CARD % ("<p><i class='fa fa-home'></i> {address}</p>" + _TAIL), ", ", "{}"),
    "labelled": (_CARD % ("<p><b>Address:</b> {address}</p>" + _TAIL), "<br>", "{}"),
    "after a category": (_CARD % ("<p>Pumps · {address}</p>" + _TAIL), ", ", "{}"),
    "map link": (_CARD % ("<a href='https://www.google.com/maps/search/?api=1&query={address}'>Map</a>" + _TAIL), ", ", "{}"),
    "link to a map": (_CARD % ("<a href='https://goo.gl/maps/x{n}'>{address}</a>" + _TAIL), ", ", "{}"),
    "attribute": ("<div data-location='{address}'><h3>{name}</h3>" + _TAIL + "</div>", ", ", "{}"),
    "cells": ("<tr><td>{name}<td>{address}<td>+44 1632 96012{n}", "<td>", "<table>{}</table>"),
    "headed cell": ("<tr><td>{name}<td>{address}<td>Pumps", "<br>", "<table><tr><th>Company<th>Location<th>Sector{}</table>"),
}  # fmt: skip


def listing(form, place):
    card, between, around = PLACES[place]
    cards = (
        card.format(n=n, name=name, about=ABOUT.format(n=n), address=_written(address, between))
        for n, (name, address) in enumerate(zip(NAMES, FORMS[form], strict=True))
    )
    return f"<title>Members</title><h1>Members</h1>{around.format(''.join(cards))}"


def _written(address, between):
    return address.replace("'", "&#39;").replace("|", between).replace(",,", ",")
