"""How a metric's figure, and a change in it, are written."""

import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pegasus.reporting import tables
from pegasus.reporting.escaping import printable
from pegasus.reporting.wording import UNSEEN, average, percent, plural, share_interval
from pegasus.results.metrics import Measure
from pegasus.results.summary import SampleInfo
from pegasus.stats import Estimate
from pegasus.world.model import BASE

INTERVAL = "95% interval"
_WIDTH = 110  # of a note on the screen


def figure(measure: Measure, value: float | None) -> str:
    return percent(value) if measure.is_share else average(value)


def interval(measure: Measure, estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return UNSEEN
    return share_interval(estimate) if measure.is_share else f"{average(estimate.low)} to {average(estimate.high)}"


def signed(measure: Measure, value: float | None) -> str:
    """A change; in a share, it is in points."""
    if value is None:
        return UNSEEN
    size = Decimal(
        f"{abs(value) * (100 if measure.is_share else 1):.12g}"
    )  # so that halves go to even, as in `percent`
    decimals = 1 if measure.is_share and size >= Decimal("0.1") else 2
    shown = float(round(size, decimals) if Decimal("0.01") <= size < 10**15 else size)
    return f"{'+' if value > 0 else '-'}{average(shown, decimals)}" if value else "0"


def change(measure: Measure, value: float | None) -> str:
    return signed(measure, value) + " points" * (measure.is_share and value is not None)


def change_interval(measure: Measure, difference: Estimate) -> str:
    if difference.low is None or difference.high is None:
        return UNSEEN
    return f"{signed(measure, difference.low)} to {signed(measure, difference.high)}"


def shortened(formula: str, most: int) -> str:
    line = " ".join(formula.split())
    return line if len(line) <= most else line[: most - 3] + "..."


def how_played(played: SampleInfo, runs: str = "{} each") -> str:
    scenario = [f"scenario {played.scenario}"] * (played.scenario != BASE)
    sample = [runs.format(plural(played.runs, "run"))] * bool(runs)
    return ", ".join([played.file, *scenario, *played.overrides, *sample, f"seed {played.seed}"])


def heading(played: SampleInfo, runs: str = "{} each") -> str:
    return printable(f"{played.world} ({how_played(played, runs)})")


def section(rows: Sequence[tables.Row], names: Sequence[int] = (0,)) -> Iterator[str]:
    yield ""
    yield from tables.aligned(rows, names)


def wrapped(*notes: str) -> Iterator[str]:
    wrapper = textwrap.TextWrapper(_WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
    return paragraph(*(line for note in notes for line in wrapper.wrap(note)))


def paragraph(*lines: str) -> Iterator[str]:
    if lines:
        yield ""
        yield from map(printable, lines)
