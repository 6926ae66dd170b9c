"""Opening hours, from text or schema.org, in OpenStreetMap's notation: "Mo-Fr 08:00-17:00"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, takewhile
from typing import Any, NamedTuple

from whodoes.extract.qualifying.keywords import late_pattern

Span = tuple[int, int]
"""Opening and closing, in minutes after midnight."""
Week = dict[int, list[Span]]

ALWAYS = "24/7"
MAX_TEXT = 255

_CODES = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
_NAMES = (
    "monday mondays mon mo m montag montags lundi lun lunes segunda seg lunedì lunedi maandag ma"
    " poniedziałek pon pn pondělí po måndag mandag mån man понедельник понеділок пн",
    "tuesday tuesdays tues tue tu dienstag dienstags di mardi mar martes terça ter martedì martedi"
    " dinsdag wtorek wt úterý út tisdag tirsdag вторник вівторок вт",
    "wednesday wednesdays weds wed we w mittwoch mittwochs mi mercredi mer miércoles miercoles mié"
    " quarta qua mercoledì mercoledi woensdag wo środa śr středa st onsdag ons среда середа ср",
    "thursday thursdays thurs thur thu th donnerstag donnerstags do jeudi jeu jueves jue quinta qui"
    " giovedì giovedi gio donderdag czwartek czw čtvrtek čt torsdag tors четверг четвер чт",
    "friday fridays fri fr f freitag freitags vendredi ven viernes vie sexta sex venerdì venerdi"
    " vrijdag vr piątek pt pátek pá fredag fre пятница пятниця пт",
    "saturday saturdays sat sa samstag samstags sonnabend samedi sam sábado sábados sabado sáb sab"
    " sabato zaterdag za sobota sob sb lördag lørdag lör суббота субота сб",
    "sunday sundays sun su sonntag sonntags so dimanche dim domingo domingos dom domenica zondag zo"
    " niedziela niedz nd neděle söndag søndag sön воскресенье неділя вс нд",
)
_DAYS: dict[str, Sequence[int]] = {
    **{name: (day,) for day, names in enumerate(_NAMES) for name in names.split()},
    **dict.fromkeys(("weekdays", "werktags"), range(5)),
    **dict.fromkeys(("weekend", "weekends", "wochenende"), (5, 6)),
    **dict.fromkeys(("daily", "everyday", "täglich", "ежедневно", "щодня"), range(7)),
}
_THROUGH = frozenset("- – — to through thru bis au à a al tot t/m till até по".split())  # noqa: SIM905
_CLOSED = frozenset(
    "closed off geschlossen ruhetag fermé cerrado fechado chiuso gesloten nieczynne zamknięte"  # noqa: SIM905
    " zavřeno stängt lukket выходной вихідний appointment vereinbarung rendez".split()
)
_EXCEPT = frozenset(
    {"except", "excluding", "außer", "sauf", "excepto", "exceto", "tranne", "behalve"}
)
_IDLE = frozenset(
    "and und et y e en i from von de du das da dalle van od с з feira uhr h am pm &"  # noqa: SIM905
    " by nach sur vous only".split()
)
KEYWORDS = (
    *(
        "monday",
        "mondays",
        "mon",
        "mo",
        "m-f",
        "m-th",
        "M - F",
        "montag",
        "montags",
        "lundi",
        "lun",
    ),
    *("lunes", "segunda", "seg", "lunedì", "lunedi", "maandag", "ma", "poniedziałek", "pon", "pn"),
    *("pondělí", "måndag", "mandag", "понедельник", "понеділок", "пн", "tuesday", "tue", "tues"),
    *("dienstag", "mardi", "martes", "martedì", "dinsdag", "weekdays", "daily", "täglich"),
    *("ежедневно", "open"),
)

_TIME = (
    r"(\d\d?)(?:[:.h](\d\d)(?::00)?)?(?!\d) ?(?:([ap])\.? ?m\b\.?|uhr|h(?:rs|s|oras)?\b\.?|uur)?"
)
_TOKEN = late_pattern(
    rf"(?<![\d:./+-]){_TIME} ?(?:[-–—~]|to|till|until|bis|[àa]s?|a las|alle|tot|do|до) ?{_TIME}"
    r"|(24 ?(?:hours|hrs|h\b|horas|stunden))|(t/m|[^\W\d_]+|[-–—&])|(\d+)"
)
_NAMED_TIME = late_pattern(r"(?:\b12(?:[:.]00)? ?|\b)(?:(noon|midday)|midnight)\b")
_OPEN_ALWAYS = late_pattern(r"(?i)\bopen:? (?:24 ?[/x] ?7|24 hours(?: a day)?,? (?:7|seven) days)")
_LABEL = late_pattern(
    r"(?i)hours|\bopen|timing|ffnungszeit|geöffnet|sprechzeit|sprechstunde|bürozeit|geschäftszeit"
    r"|horaire|ouvert|hor[aá]rio|atendimento|orari|godziny|otevírací|öppet|работы|роботи"
)
_NOT_OPENING = late_pattern(
    r"(?i)emergenc|notdienst|notfall|happy hour|deliver|depart|class|course|kurs|lunch|holiday"
    r"|christmas|visiting|shift"
)
_DECLARED_TIME = late_pattern(r"(?i)(\d\d?:\d\d)(?::\d\d)?( ?[ap]\.?m\b)?")
_DIGIT = late_pattern(r"\d")
_MAX_LINES, _MAX_LINE, _DAY = 30, 300, 24 * 60


class Hours(NamedTuple):
    text: str
    days: int
    lines: int
    """How many of the lines they took."""


class _Token(NamedTuple):
    line: int
    days: Sequence[int] = ()
    span: Span | None = None
    """With no days either, the token says "closed"."""
    is_exception: bool = False


def is_label(text: str) -> bool:
    """Whether a text announces opening hours."""
    return bool(_LABEL.search(text[:_MAX_LINE])) and not _NOT_OPENING.search(text[:_MAX_LINE])


def read_hours(lines: Sequence[str]) -> Hours | None:
    """Read the hours that begin in the first line, and may go on in the next."""
    if not _DIGIT.search("".join(lines[:3])) or _NOT_OPENING.search(lines[0][:_MAX_LINE]):
        return None
    if _OPEN_ALWAYS.search(lines[0]) and len(lines[0]) < 80:
        return Hours(ALWAYS, 7, 1)
    tokens: list[_Token] = []
    for at, line in enumerate(lines[:_MAX_LINES]):
        found, unknown = _tokens(line[:_MAX_LINE].lower(), at)
        allowed = 1 if at else 14 if is_label(line) else 5
        if unknown > allowed or (unknown and not found) or (at and _NOT_OPENING.search(line)):
            break
        if not (found or tokens) or line.endswith(("...", "…")):  # the rest would seem closed
            return None
        tokens += found
    week, last = _week(tokens)
    return Hours(written(week), len(week), last + 1) if week else None


def _tokens(text: str, line: int) -> tuple[list[_Token], int]:
    """Return a line's days and times, and the number of its other words."""
    tokens: list[_Token] = []
    unknown, is_range, previous = 0, False, ""
    text = _NAMED_TIME.sub(lambda found: "12pm" if found[1] else "12am", text)
    for found in _TOKEN.finditer(text):
        word = found[8] or ""
        is_after_day = bool(tokens and tokens[-1].days) and (
            previous in _DAYS or previous == "feira"
        )
        if found[1] and (span := _span(found.groups()[:6])):
            tokens.append(_Token(line, span=span))
        elif found[7] and tokens and tokens[-1].days:
            tokens.append(_Token(line, span=(0, _DAY)))
        elif is_after_day and (word in _THROUGH or (word == "do" and previous.startswith("pon"))):
            is_range = True
            continue
        elif word in _DAYS and is_range:
            first = tokens.pop().days[-1]
            count = (_DAYS[word][-1] - first) % 7 + 1
            tokens.append(_Token(line, [(first + step) % 7 for step in range(count)]))
        elif word in _DAYS and (len(word) > 2 or _is_abbreviation(text, found)):
            tokens.append(_Token(line, _DAYS[word]))
        elif word in _CLOSED or word in _EXCEPT:
            tokens.append(_Token(line, is_exception=word in _EXCEPT))
        elif word not in _IDLE and word not in _THROUGH:
            unknown += 3 if found[9] and len(found[9]) < 3 else 1  # a date makes it an event
        is_range, previous = False, word
    return _closed_days_first(tokens), unknown


def _closed_days_first(tokens: Sequence[_Token]) -> list[_Token]:
    """Reorder "closed Wed" as "Wed closed", and apply the exception in "Mon-Sat except Wed"."""
    ordered: list[_Token] = []
    rest = list(tokens)
    while rest:
        token = rest.pop(0)
        days = [] if token.days or token.span else list(takewhile(lambda x: x.days, rest))
        is_after_days = bool(ordered and ordered[-1].days)
        if days and token.is_exception and is_after_days:
            closed = {day for each in days for day in each.days}
            ordered[-1] = ordered[-1]._replace(days=sorted({*ordered[-1].days} - closed))
            del rest[: len(days)]
        elif days and not is_after_days:
            # In "closed Sat, Sun 10-2", the last day is the one that has the times.
            count = len(days) - any(each.span for each in rest[len(days) :][:1])
            ordered += [*rest[:count], token]
            del rest[:count]
        elif not token.is_exception:
            ordered.append(token)
    return ordered


def _is_abbreviation(text: str, found: re.Match[str]) -> bool:
    """Whether "we", "do" or "m" is a day here: no ordinary word follows it."""
    following = re.match(r"[ .,:]*([^\W\d_]*)", text[found.end() :])
    word = following[1] if following else ""
    is_joined = text[max(found.start() - 1, 0)] in ".'’"
    known = word in _DAYS or word in _THROUGH or word in _CLOSED or word in _IDLE or word == "t"
    return not is_joined and (not word or known)


def _span(parts: Sequence[str | None]) -> Span | None:
    (opens, opens_minute, opens_half), (closes, closes_minute, closes_half) = parts[:3], parts[3:]
    opens, closes = opens or "0", closes or "0"
    start, end = int(opens), int(closes)
    if closes_half:
        end = end % 12 + 12 * (closes_half == "p")
    elif end <= start <= 12 and closes[0] != "0":  # "8:30 - 5:00"
        end += 12
    if opens_half:
        start = start % 12 + 12 * (opens_half == "p")
        if not closes_half and end < 12 <= start < end + 12:  # "5pm - 11"
            end += 12
    elif start < 6 and opens[0] != "0" and (end < 12 or start + 12 < end):  # "1 - 5"
        start, end = start + 12, end + 12 * (end < 12 and not closes_half)
    elif start < 8 and opens[0] != "0" and closes_half == "p" and start + 13 < end:  # "6 - 10pm"
        start += 12
    minutes = int(opens_minute or 0), int(closes_minute or 0)
    if max(start, end) > 24 or max(minutes) > 59 or (start, minutes[0]) == (end, minutes[1]):
        return None
    return start * 60 + minutes[0], (end * 60 + minutes[1]) or _DAY


def _week(tokens: Sequence[_Token]) -> tuple[Week, int]:
    """Return the times of each day, and the last line used. They end at another branch's."""
    runs = [list(run) for _, run in groupby(tokens, lambda token: bool(token.days))]
    is_time_first = bool(runs and runs[0][0].span)
    week: Week = {}
    last = 0
    for pair in zip(runs[::2], runs[1::2], strict=False):
        days, times = pair[::-1] if is_time_first else pair
        if len({token.line for token in days}) > 2:  # a column of days, then one of times
            return {}, 0
        chosen = {day for token in days for day in token.days}
        spans = [token.span for token in times if token.span]
        if spans and times[0].span is None:  # "closed 12-1"
            continue
        # "Mon-Sat 9-5, Wed 9-1" makes an exception. Another branch would begin the week again.
        is_exception = len(chosen) < 3 and min(week, default=7) < min(chosen)
        for day in chosen & week.keys():
            if not spans or (is_exception and _overlaps(spans[0], week[day])):
                del week[day]
        if not spans:
            continue
        for span in spans:
            if any(_overlaps(span, week.get(day, ())) for day in chosen):
                return week, last
            for day in chosen:
                week.setdefault(day, []).append(span)
        last = pair[1][-1].line
    return week, last


def _overlaps(span: Span, others: Iterable[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def written(week: Mapping[int, Iterable[Span]]) -> str:
    """Days with the same times share a rule. A day that is left out is closed."""
    rules = defaultdict(list)
    for day in sorted(week):
        spans = sorted(set(week[day]))
        rules[",".join("-".join(f"{x // 60:02}:{x % 60:02}" for x in s) for s in spans)].append(day)
    if len(week) == 7 and rules.keys() <= {"00:00-24:00", "00:00-23:59"}:
        return ALWAYS
    return "; ".join(f"{','.join(_ranges(days))} {times}" for times, days in rules.items())


def _ranges(days: Sequence[int]) -> Iterator[str]:
    for _, pairs in groupby(enumerate(days), lambda pair: pair[1] - pair[0]):
        codes = [_CODES[day] for _, day in pairs]
        yield f"{codes[0]}-{codes[-1]}" if codes[2:] else ",".join(codes)


def declared_hours(values: Iterable[Any]) -> str | None:
    """Read schema.org's `openingHours` and `openingHoursSpecification`, or a cell."""
    lines = []
    for value in values:
        if isinstance(value, dict) and not value.keys() & {"validFrom", "validThrough"}:
            days = re.findall(r"(\w+day)\b", str(value.get("dayOfWeek")))
            opens, closes = (_DECLARED_TIME.search(str(value.get(x))) for x in ("opens", "closes"))
            if days and opens and closes and opens[0] != closes[0]:
                times = (f"{time[1]:0>5}{time[2] or ''}" for time in (opens, closes))
                lines.append(f"{' '.join(days)} {'-'.join(times)}")
        elif isinstance(value, str) and value.strip():
            lines.append(value)
    if lines == [ALWAYS]:
        return ALWAYS
    hours = read_hours(lines) if lines else None
    return hours.text if hours else None
