"""Small documents of each kind, and reading them."""

from whodoes.extract import extract


def read(content, name="file", content_type=None, region=None):
    body = content.encode() if isinstance(content, str) else content
    url = f"https://files.example/{name}"
    found = extract(body, url, content_type=content_type, region=region)
    assert not found.is_web_page
    return found.records


def wsdl(name, inputs, outputs, note=""):
    """WSDL 1.1 in the RPC style, with one operation."""
    sides = ["".join(f'<part name="{n}" type="x:string"/>' for n in s) for s in (inputs, outputs)]
    return f"""<definitions xmlns="http://schemas.xmlsoap.org/wsdl/">
      <message name="In">{sides[0]}</message> <message name="Out">{sides[1]}</message>
      <portType name="Port">
        <operation name="get"><input message="t:In"/><output message="t:Out"/></operation>
      </portType>
      <service name="{name}"><documentation>{note}</documentation></service>
    </definitions>"""


OPENAPI = """\
openapi: 3.0.3
info:
  title: Cold Chain API
  description: "# Refrigerated trucking\\nBook **chilled** <b>loads</b>. See [docs](https://x.example)."
  contact: {email: API@cold.example}
servers: [{url: "https://{tenant}.cold.example"}, {url: "https://api.cold.example/v1"}]
paths:
  /loads/{id}:
    parameters: [{$ref: "#/components/parameters/Id"}]
    put:
      operationId: bookLoad
      summary: Book a load
      parameters: [{name: X-Key, in: header}, {name: no, in: query}]
      requestBody:
        content:
          application/json: {schema: {$ref: "#/components/schemas/Load"}}
      responses:
        404: {description: Missing}
        200:
          content:
            application/json:
              schema: {type: array, items: {$ref: "https://elsewhere.example/Receipt.json"}}
components:
  parameters:
    Id: {name: id, in: path}
  schemas:
    Load:
      allOf:
        - $ref: "#/components/schemas/Load"
        - properties: {mass: {type: number}, next: {$ref: "#/components/schemas/Load"}}
"""

TURTLE = """\
@prefix s: <https://schema.org/> .
<#acme> a s:MovingCompany ; s:name "Acme Umzüge"@de, "Acme Removals"@en ;
    s:telephone "(08) 9321 4567" ; s:url <https://acme.example/> ;
    s:address [ s:streetAddress "1 Hay St" ; s:addressLocality "Perth" ; s:addressCountry "AU" ] .
<#piano> a s:Service ; s:name "Piano moving" ; s:provider <#acme> ;
    s:description "Furniture removals for grand pianos" .
<#ann> a s:Person ; s:name "Ann" ; s:telephone "+61 8 9321 0000" .
"""
