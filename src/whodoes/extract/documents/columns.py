"""The column headings of a table of businesses, and the field that each stands for."""

import re

from whodoes.tables import HEADER_SEARCH_ROWS, name_key

# As `name_key` spells them, the best of each field first.
_NAMES = {
    "name": "businessname companyname organisationname organizationname tradingname tradename "
    "suppliername vendorname providername firmname company business organisation organization "
    "supplier vendor provider firm name legalname entityname charityname accountname membername "
    "facilityname storename exhibitorname exhibitor contractor carrier dba dbaname firma "
    "firmenname unternehmen entreprise société raisonsociale empresa azienda bedrijf "
    "bedrijfsnaam nom nombre nome naam title 公司名称 名称",
    "description": "description businessdescription companydescription servicedescription "
    "descriptionofservices servicesprovided servicesoffered services service productsandservices "
    "productsservices products activities activity businessactivity capabilities specialties "
    "specialities about summary whattheydo beschreibung leistungen descripción descrizione "
    "omschrijving 经营范围",
    "tags": "category categories businesscategory industry sector trade businesstype tags keywords "
    "naicsdescription type branche kategorie catégorie categoría",
    "phone": "phone phones telephone phonenumber telephonenumber phoneno telno tel "
    "businessphone companyphone mainphone officephone workphone contactphone contactnumber mobile "
    "mobilephone mobilenumber cell cellphone telefon téléphone tél teléfono telefono telefoon 电话",
    "fax": "fax faxes faxnumber faxno telefax",
    "email": "email emails emailaddress businessemail companyemail contactemail mail courriel",
    "website": "website websiteurl webaddress webpage web homepage companywebsite businesswebsite "
    "www internet webseite siteweb sitioweb url domain link",
    "street": "address fulladdress streetaddress businessaddress companyaddress physicaladdress "
    "postaladdress mailingaddress addressline street addr adresse anschrift strasse dirección "
    "indirizzo adres 地址",
    "locality": "locality city town suburb towncity citytown municipality ort stadt ville ciudad "
    "città plaats location",
    "region": "region state province stateprovince county territory bundesland provincia",
    "postcode": "postcode postalcode zip zipcode zippostalcode plz codepostal códigopostal",
    "country": "country countrycode land pays país",
    "area": "areaserved areasserved servicearea serviceareas coverage",
    "introduction": "introduction",
    "context": "context",
    "profile_url": "profileurl",
}
COLUMNS = {field: names.split() for field, names in _NAMES.items()}

_FIELDS = {name: field for field, names in COLUMNS.items() for name in names}
_ASIDE = re.compile(r"\([^()]*\)|\d+\W*$")


def column_key(title: str) -> str:
    """Reduce "Phone 2" and "Phone (office)" to "phone"."""
    return name_key(_ASIDE.sub("", title[:100]))


def field_of(title: str) -> str | None:
    return _FIELDS.get(column_key(title))


def has_header(text: str) -> bool:
    """Whether delimited text has a header row with a name column and a contact column."""
    for line in text[:10_000].splitlines()[:HEADER_SEARCH_ROWS]:
        fields = set(map(field_of, re.split("[\t,;|]", line)))
        if "name" in fields and fields & {"phone", "email", "street"}:
            return True
    return False
