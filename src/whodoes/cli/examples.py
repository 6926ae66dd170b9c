"""The examples that end each command's help."""

_LINES = """
demo
demo --serve
find "cold storage" --near "Leeds, GB" --within 30km
find dentists --near 47.14,9.52 --source extract.osm.pbf --no-visit
crawl directory.example/members --ontology transport --trial
crawl sites.xlsx --ontology categories.xlsx --contact you@example.org
crawl sites.xlsx --refresh --older-than 28
enrich vendors.xlsx --ontology categories.xlsx -o enriched.xlsx
enrich vendors.csv --field website=Homepage --format jsonl
search "refrigerated freight" --place melbourne
search --concept "Household removals" --json
search "cold chain" --report -o cold.xlsx
export --report -o suppliers.xlsx
export --by provider -o suppliers.parquet
export --all --format jsonl
similar 42
similar quote.wsdl --limit 5
serve --db suppliers.db
mcp --db suppliers.db
mcp --db suppliers.db --allow-changes
status
changes
changes --since 2026-01-31 -o changes.xlsx
import saved-pages/ suppliers.xlsx --ontology transport
cluster --groups 12
cluster --duplicates
copy whodoes.db postgresql://crawler@db.example/trades
forget directory.example
provider show 17
provider merge 17 52
provider split 52
provider note 17 "Asked for a quote"
provider shortlist 17 23
user add analyst --role reviewer
user list
user role analyst administrator
user password analyst
user token analyst --label nightly --days 30
user revoke analyst
user remove analyst
explain 12
correct suppliers.xlsx --dry-run
history 17
undo 12
reclassify --ontology categories.xlsx
reclassify --llm http://localhost:11434/v1 --llm-model qwen3:8b --llm-unsure
reclassify --extract --rules rules.toml
review
review accept 12
review reject 12 cold-storage
review reassign 12 "Refrigerated trucking"
review main 12 "Refrigerated trucking"
review confirm 12
review deny 12
review correct 12 phones "+61 2 5550 1234"
review correct 12 phones "03 5550 9876" --branch Geelong
review site directory.example directory
learned preview
learned apply
learned list
learned approve 3 4
learned remove 5
learned proposals
learned export -o transport.ttl --approved
extract members.html --url https://directory.example/members
classify suppliers.xlsx --ontology transport -o classified.xlsx
ontology list
ontology show transport --depth 2
ontology check categories.xlsx
ontology convert categories.xlsx -o categories.ttl
ontology describe categories.xlsx --llm http://localhost:11434/v1 --llm-model qwen3:8b -o new.csv
ontology induce -o draft.txt
ontology history
evaluate labelled.jsonl --ontology transport --matcher all -o report.html
evaluate --harvest 500 -o harvest.html
teams --agent A1
lattice planets.cxt -o planets.svg
"""


def examples_of(words: str) -> list[str]:
    """Return the command lines for a command such as "provider merge"."""
    return [f"whodoes {line}" for line in _LINES.splitlines() if f"{line} ".startswith(f"{words} ")]
