"""Topics on the Wikispeedia link graph: a small ontology, and the categories that count for it."""

import gzip
import json

from benchmarks.common import data_folder
from whodoes.model import Concept
from whodoes.ontology import Ontology

# The root concept, the editors' categories, and the leaves.
_TOPICS = """
Birds | Science.Biology.Birds | Seabirds, Birds of prey, Songbirds, Waterfowl, Parrots, Flightless birds
Dinosaurs | Science.Biology.Dinosaurs | Theropods, Sauropods, Horned dinosaurs, Dinosaur fossils
Mammals | Science.Biology.Mammals | Primates, Whales and dolphins, Big cats, Rodents, Bears, Hoofed animals
Plants | Science.Biology.Plants | Trees, Flowering plants, Grasses, Ferns and mosses, Herbs, Crops
Astronomy | Science.Physics.Space_Astronomy Science.Physics.The_Planets | Planets, Stars, Galaxies, Moons, Comets and asteroids, Telescopes
Spaceflight | Science.Physics.Space_transport | Rockets, Space probes, Crewed missions, Space stations, Satellites
Chemistry | Science.Chemistry | Chemical elements, Acids and bases, Organic compounds, Chemical reactions, Salts
Mathematics | Mathematics | Algebra, Geometry, Calculus, Number theory, Probability and statistics
Computing | IT | Programming languages, Operating systems, Computer hardware, The Internet, Cryptography, Software
Music | Music | Musical instruments, Music genres, Albums and songs, Bands, Classical music
Sport | Everyday_life.Sports | Football, Cricket, Olympic Games, Athletics, Sports clubs, Tennis
Food and drink | Everyday_life.Food Everyday_life.Drink | Fruit and vegetables, Bread and cereals, Dairy products, Beverages, Cooking, Spices
Religion | Religion.Religious Religion.Divinities | Christianity, Islam, Hinduism, Buddhism, Gods and goddesses, Sacred texts
Weather | Geography.Climate Geography.Storms | Hurricanes, Clouds and rain, Climate change, Tornadoes, Wind
Economics and business | Business_Studies | Currencies, Companies, Banking, Trade, Economic theory, Markets
Architecture | Design_and_Technology.Architecture | Cathedrals, Castles and palaces, Architectural styles, Towers, Country houses
Languages | Language_and_literature.Languages Language_and_literature.Linguistics | European languages, Asian languages, Grammar, Alphabets, Dialects
War | History.Military History.Pre_1900_Military History.World_War_II | Battles, World War II, Warships, Weapons, Armies, Sieges
Aircraft and ships | Design_and_Technology.Air_and_Sea | Airliners, Military aircraft, Ships, Airports, Boats
Games | Everyday_life.Games Everyday_life.Computer_and_Video | Board games, Card games, Video games, Game consoles, Chess
"""  # noqa: E501
# No weight was fitted to these.
UNSEEN = """
Television | Everyday_life.Television Everyday_life.Cartoons | Television series, Cartoons, Sitcoms, Comic strips, Broadcasters
Literature | Language_and_literature.Novels Language_and_literature.Poetry Language_and_literature.Theatre Language_and_literature.Literature Language_and_literature.General People.Writers | Novels, Poetry, Plays, Authors, Literary genres
Insects, reptiles and fish | Science.Biology.Insects | Insects, Snakes and lizards, Sharks, Freshwater fish, Amphibians, Turtles
Ancient history | History.Ancient History.Archaeology | Ancient Egypt, Ancient Greece, Roman Empire, Mesopotamia, Mythology, Archaeological sites
Africa | Geography.African | African countries, African cities, African rivers and lakes, African deserts
Engineering | Design_and_Technology.Engineering | Bridges, Engines, Dams and canals, Machines, Electronics, Power generation
Food | Everyday_life.Food | Fruit, Vegetables, Cereals, Meat, Dishes, Farming
Natural disasters | Geography.Natural_Dis Geography.Storms | Earthquakes, Hurricanes, Floods, Volcanic eruptions, Tsunamis
British monarchs | People.Monarchs | Kings of England, Queens of England, Kings of Scotland, Royal houses
Oceania | Geography.Geography_of_Oceania | Australia, New Zealand, Pacific islands, Australian cities
"""  # noqa: E501


def read_articles() -> dict[str, dict]:
    with gzip.open(data_folder("wiki") / "articles.jsonl.gz") as file:
        return {article["title"]: article for article in map(json.loads, file)}


def topics(table: str = _TOPICS) -> list[tuple[Ontology, tuple[str, ...]]]:
    found = []
    for line in table.strip().splitlines():
        root, categories, leaves = line.split(" | ")
        concepts = [Concept(leaf, leaf, ("root",)) for leaf in leaves.split(", ")]
        found.append((Ontology(root, [Concept("root", root), *concepts]), (*categories.split(),)))
    return found
