"""Draws LHE events from a gridpack, by running its integration channels directly.

MadGraph's own `run.sh` doubles each channel's points until it has enough, keeps only the last
round, and then parses every event four times. Here a channel's efficiency is measured once, each
channel runs one round of the right size on its frozen grid, and the events are combined as text.
"""

import gzip
import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from decayflow.files import read_json, write_json
from decayflow.generation import lhe
from decayflow.generation.seeds import MAX_SEED
from decayflow.generation.toolchain import Toolchain, failure

CALIBRATION_POINTS = 4000
FEWEST_POINTS = 500
GROWTH, FEWEST_TO_JUDGE = 4, 40
# MadEvent holds at most 100,000 candidate events, which can be several for each one that it keeps.
MOST_EVENTS_PER_ROUND = 8000


@dataclass
class Round:
    """One run of one channel: its events as text, and their weights, which sum to its estimate."""

    events: list[str]
    weights: np.ndarray


def unpack(gridpack: Path, tools: Toolchain, folder: Path) -> None:
    tools.run(["tar", "xzf", gridpack.resolve()], folder)


def run_as_shipped(events: int, seed: int, tools: Toolchain, folder: Path) -> tuple[str, list[str]]:
    """The LHE header and events that the unpacked gridpack's own script makes."""
    command = ["python", "madevent/bin/gridrun", str(events), str(seed), "1"]
    output = tools.run(command, folder, env=tools.environment_for_gridpacks)
    packed = folder / f"madevent/Events/GridRun_{seed}/unweighted_events.lhe.gz"
    if not packed.exists():
        raise failure("the gridpack made no events", output)
    return lhe.split(gzip.decompress(packed.read_bytes()).decode())


def calibrate(tools: Toolchain, folder: Path) -> None:
    """Add the LHE header, and each channel's cross section and efficiency, to a gridpack."""
    header, _ = run_as_shipped(10, 1, tools, folder)
    channels = []
    for results in sorted(folder.glob("madevent/SubProcesses/P*/G*/default_results.dat")):
        sigma = float(re.sub(r"(?<=\d)([+-]\d+)$", r"E\1", results.read_text().split()[0]))
        if sigma > 0:
            trial = _run_channel(results.parent, sigma, CALIBRATION_POINTS, 1.0, 1, tools)
            efficiency = max(len(trial.events), 1) / CALIBRATION_POINTS
            name = str(results.parent.relative_to(folder))
            channels.append({"folder": name, "sigma": sigma, "efficiency": efficiency})
    write_json(folder / "channels.json", {"header": header, "channels": channels})


def draw_events(events: int, seed: int, tools: Toolchain, folder: Path) -> tuple[str, list[str]]:
    """An LHE header and exactly `events` events, whose mean weight is the cross section in pb."""
    random = np.random.default_rng(seed)
    calibration = read_json(folder / "channels.json")
    total = sum(channel["sigma"] for channel in calibration["channels"])
    texts: list[str] = []
    weights = []
    for channel in calibration["channels"]:
        share = events * channel["sigma"] / total
        # A channel that is due less than one event runs that seldom, and then counts for more.
        if random.random() < share:
            drawn = _fill_channel(folder / channel["folder"], channel, share, random, tools)
            texts += drawn.events
            weights.append(drawn.weights / min(share, 1.0))
    if len(texts) <= events:
        raise failure(f"the gridpack made {len(texts)} of {events} events", "")
    kept, kept_weights = thin(np.concatenate(weights), events, random)
    order = random.permutation(events)
    body = [lhe.with_weight(texts[kept[n]], events * kept_weights[n]) for n in order]
    return lhe.header_with_cross_section(calibration["header"], kept_weights.sum()), body


def thin(
    weights: np.ndarray, size: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Hit-or-miss down to exactly `size` events (priority sampling): their indices and weights.

    The few events above the threshold keep their own weight, so no tail is cut off.
    """
    priority = np.abs(weights) / random.random(len(weights))
    ranked = np.argsort(-priority)
    kept = ranked[:size]
    new = np.copysign(np.maximum(np.abs(weights[kept]), priority[ranked[size]]), weights[kept])
    return kept, new * np.abs(weights).sum() / np.abs(new).sum()


def _fill_channel(
    folder: Path,
    channel: dict[str, float],
    share: float,
    random: np.random.Generator,
    tools: Toolchain,
) -> Round:
    wanted = 1.05 * share + 2
    efficiency = channel["efficiency"]
    events: list[str] = []
    weights, points_run = [], 0
    while (missing := wanted - len(events)) > 0:
        aim = min(1.05 * missing + 2 * math.sqrt(missing), MOST_EVENTS_PER_ROUND)
        # The efficiency may be far too low, until a round of about this size has confirmed it.
        most = GROWTH * max(points_run, CALIBRATION_POINTS)
        points = min(max(FEWEST_POINTS, math.ceil(aim / efficiency)), most)
        seed = int(random.integers(1, MAX_SEED))
        drawn = _run_channel(folder, channel["sigma"], points, efficiency, seed, tools)
        if not drawn.events:
            raise failure(f"channel {folder.parent.name}/{folder.name} made no events", "")
        # One freak weight became MadEvent's unit. The few events left would each weigh as much.
        if points * efficiency > max(GROWTH * len(drawn.events), FEWEST_TO_JUDGE):
            efficiency /= 2
            continue
        events += drawn.events
        weights.append(drawn.weights * points)
        points_run += points
        efficiency = len(events) / points_run
    return Round(events, np.concatenate(weights) / points_run)


def _run_channel(
    folder: Path, sigma: float, points: int, efficiency: float, seed: int, tools: Toolchain
) -> Round:
    # MadEvent writes a candidate with probability weight / (10 × this number). Set a little below
    # the weight of an unweighted event, that spares it most of its text I/O and loses nothing.
    threshold = 0.07 * sigma / (points * efficiency)
    grid = gzip.decompress((folder / "default_ftn26.gz").read_bytes()).decode()
    grid = re.sub(r"(?m)^ *\S+ +(?=-1\.0+ *$)", f" {threshold:.10e} ", grid, count=1)
    (folder / "ftn25").write_text(grid)
    (folder / "randinit").write_text(f"r={seed}\n")
    (folder / "events.lhe").write_text("")
    helicities = (folder / "input_app.txt").read_text().splitlines()[4]
    # One iteration, a luminosity goal that any run meets, a frozen grid, this channel's amplitude.
    steering = f"{points} 1 1\n-1e-30\n0\n1\n{helicities}\n{folder.name.removeprefix('G')}\n"
    (folder / "steering").write_text(steering)
    environment = tools.environment_for_gridpacks
    with (folder / "steering").open() as stdin:
        tools.run([folder.parent / "madevent"], folder, stdin=stdin, echo=False, env=environment)
    # Left here, it would override the seed of the gridpack's own script.
    (folder / "randinit").unlink()
    events = lhe.EVENT.findall((folder / "events.lhe").read_text())
    return Round(events, np.array([float(text.split(maxsplit=4)[3]) for text in events]))
