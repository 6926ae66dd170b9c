"""Which elements of OpenStreetMap are businesses, and what their tags say that they do."""

from collections.abc import Mapping

_ALWAYS = {"shop": "{} shop", "craft": "{}", "office": "{} office", "healthcare": "{}"}
"""Keys that mark a business whatever their value, with how the value is worded."""
_VALUES = {
    "amenity": """animal_boarding animal_breeding animal_shelter animal_training arts_centre bank
        bar biergarten bicycle_rental boat_rental boat_storage brothel bureau_de_change cafe
        car_rental car_wash casino childcare cinema clinic college
        conference_centre coworking_space
        crematorium dancing_school dentist dive_centre doctors driving_school events_venue
        exhibition_centre fast_food food_court fuel funeral_hall gambling hookah_lounge hospital
        ice_cream internet_cafe karaoke_box kindergarten language_school love_hotel marketplace
        money_transfer motorcycle_rental music_school music_venue nightclub nursing_home
        payment_centre pharmacy post_depot post_office prep_school pub public_bath
        research_institute restaurant school ski_rental ski_school social_facility spa stripclub
        studio surf_school theatre training university vehicle_inspection veterinary""",
    "tourism": """alpine_hut apartment aquarium camp_site caravan_site chalet gallery guest_house
        hostel hotel motel museum theme_park zoo""",
    "leisure": """adult_gaming_centre amusement_arcade beach_resort bowling_alley dance escape_game
        fitness_centre golf_course horse_riding ice_rink indoor_play marina miniature_golf resort
        sauna spa sports_centre tanning_salon trampoline_park water_park""",
    "man_made": "works",
    "industrial": """auto_wrecker bakery brewery brickyard chemical concrete_plant depot
        distributor factory food_industry furniture grinding_mill logistics machine_shop
        manufacturing metal_processing mine refinery sawmill scrap_yard shipyard slaughterhouse
        warehouse""",
}
_SOMETIMES = {key: frozenset(values.split()) for key, values in _VALUES.items()}
_ENDED = ("disused:", "abandoned:", "was:", "closed:", "demolished:", "removed:")
_DETAILS = ("healthcare:speciality", "product", "trade", "social_facility", "rental")
_WORDING = {"fuel": "fuel station", "works": "factory", "it office": "IT company"}

_BUSINESS_KEYS = (*_ALWAYS, *_SOMETIMES)
_FORMER_KEYS = frozenset(prefix + key for prefix in _ENDED for key in _BUSINESS_KEYS)
KEYS = frozenset({*_BUSINESS_KEYS, *_FORMER_KEYS})
"""A business has at least one of these."""


def name_of(tags: Mapping[str, str]) -> str | None:
    return next(filter(None, map(tags.get, ("name", "name:en", "official_name"))), None)


def kinds_of(tags: Mapping[str, str]) -> list[str]:
    """Return what an element does or did, in words. Nothing means that it is no business."""
    kinds = _kinds(tags) or _kinds(_former(tags))
    if kinds:
        kinds += [f"{value} cuisine" for value in _values(tags.get("cuisine", ""))]
        kinds += [value for key in _DETAILS for value in _values(tags.get(key, ""))]
    return [kind for kind in kinds if kind not in ("yes", "no")]


def is_closed(tags: Mapping[str, str]) -> bool:
    is_marked = "yes" in (tags.get("disused"), tags.get("abandoned"))
    is_empty = "vacant" in (tags.get("shop"), tags.get("office"))
    return is_marked or is_empty or not _kinds(tags)


def _kinds(tags: Mapping[str, str]) -> list[str]:
    kinds = [
        key if value == "yes" else wording.format(value)
        for key, wording in _ALWAYS.items()
        if key in tags
        for value in _values(tags[key])
        if value != "no"
    ]
    for key, known in _SOMETIMES.items():
        kinds += [x.replace("_", " ") for x in tags.get(key, "").split(";") if x in known]
    return [_WORDING.get(kind, kind) for kind in kinds]


def _former(tags: Mapping[str, str]) -> dict[str, str]:
    return {key.partition(":")[2]: tags[key] for key in sorted(_FORMER_KEYS.intersection(tags))}


def _values(text: str) -> list[str]:
    return [value.strip().replace("_", " ") for value in text.split(";") if value.strip()]
