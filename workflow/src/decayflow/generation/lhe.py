"""The little of the Les Houches format that we touch, handled as text."""

import re
from collections.abc import Iterable, Iterator

from decayflow.errors import InputError

EVENT = re.compile(r"<event\b.*?</event>\n?", flags=re.DOTALL)
INIT = re.compile(r"(<init\b[^>]*>\s*)(.*?)\n(.*?)(?=<|#)", flags=re.DOTALL)
MERGED = re.compile(
    r"(?im)^\s*(?:[1-9]\s*=\s*ickkw|0*\.?0*[1-9][\d.]*\s*=\s*(?:ktdurham|ptlund))\b"
)
FROM_EVENT_SCALE = ["SpaceShower:pTmaxMatch = 1", "TimeShower:pTmaxMatch = 1"]
SPECIAL_SHOWERS = [
    (
        "MC@NLO",
        re.compile(r"(?i)<MonteCarloMasses>|=\s*parton_shower\b|#aMCatNLO"),
        [
            *FROM_EVENT_SCALE,
            "SpaceShower:MEcorrections = off",
            "TimeShower:MEcorrections = off",
            "TimeShower:globalRecoil = on",
            "TimeShower:globalRecoilMode = 2",
            "TimeShower:nMaxGlobalRecoil = 1",
            "TimeShower:nMaxGlobalBranch = 1",
            "TimeShower:limitPTmaxGlobal = on",
            "TimeShower:weightGluonToQuark = 1",
        ],
    ),
    ("POWHEG", re.compile("(?i)powheg"), FROM_EVENT_SCALE),
]


def with_weight(event: str, weight: float) -> str:
    tag, particles, process, _, rest = event.split(maxsplit=4)
    return f"{tag}\n {particles} {process} {weight:.8e} {rest}"


def header_with_cross_section(header: str, sigma: float) -> str:
    """Declare one process, whose weights may have any size and either sign."""

    def replace(init: re.Match[str]) -> str:
        beams = " ".join(init[2].split()[:8])
        return f"{init[1]}{beams} -4 1\n{sigma:.8e} 0 {sigma:.8e} 1\n"

    return INIT.sub(replace, header, count=1)


def cross_section(header: str) -> float:
    """In pb: the sum over the processes that the header declares."""
    init = INIT.search(header)
    try:
        processes = int(init[2].split()[9])  # type: ignore[index]
        lines = init[3].upper().replace("D", "E").split("\n")  # type: ignore[index]
        return sum(float(line.split()[0]) for line in lines[:processes])
    except (TypeError, ValueError, IndexError):
        raise InputError("has no readable <init> block") from None


def split(text: str) -> tuple[str, list[str]]:
    """The header, and the events."""
    return text.partition("<event")[0], EVENT.findall(text)


def join(header: str, events: Iterable[str]) -> str:
    return "".join([header, *events, "</LesHouchesEvents>\n"])


def read_pieces(lines: Iterable[str], size: int) -> Iterator[tuple[str, list[str]]]:
    """The header with up to `size` events at a time."""
    header, closed, seen, inside = "", False, 0, False
    events: list[str] = []
    pending: list[str] = []
    for line in lines:
        if opening := re.match(r"\s*<event(\s[^>]*)?>", line):
            if inside:
                raise InputError(f"event {seen + 1:,} has no closing </event>")
            header, pending, inside = header or "".join(pending), ["<event>\n"], True
            line = line[opening.end() :].lstrip()
            if len(events) == size:
                yield header, events
                events = []
        closed = closed or "</LesHouchesEvents" in line
        before, closing, after = line.partition("</event>")
        pending.append(before)
        if inside and closing:
            if "<event" in after:
                raise InputError(f"event {seen + 2:,} must start on a line of its own")
            events.append("".join(pending).rstrip() + "\n</event>\n")
            seen, inside = seen + 1, False
    if inside or not closed:
        raise InputError(f"is truncated: it breaks off after {seen:,} events")
    if not events:
        raise InputError("holds no events")
    yield header, events


def refuse_special_showers(header: str, first_event: str, settings: list[str]) -> None:
    """Pythia's default shower would double-count these samples' radiation."""
    if MERGED.search(header):
        raise InputError(
            "is a merged sample (MLM, FxFx, CKKW-L or UNLOPS). It needs Pythia's JetMatching: or "
            "Merging: settings and their hooks; shower it with those, and give the HepMC file"
        )
    given = set(map(_plain, settings))
    for name, mark, needed in SPECIAL_SHOWERS:
        missing = [setting for setting in needed if _plain(setting) not in given]
        if mark.search(header + first_event) and missing:
            raise InputError(
                f"was made with {name}. Give the process a pythia card with {', '.join(missing)}; "
                "or shower it yourself, and give the HepMC file"
            )


def _plain(setting: str) -> str:
    return setting.lower().replace(" ", "").replace("=true", "=on").replace("=false", "=off")
