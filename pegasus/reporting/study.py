"""Wording and layout that the screens and pages of `compare`, `sweep`, `explain` and `tune` share."""

import textwrap
from collections.abc import Iterator, Sequence
from decimal import Decimal

from pegasus.reporting import tables
from pegasus.reporting.escaping import printable
from pegasus.reporting.wording import NO_FIGURE, average, other_overrides, percent, player_name, plural, share_interval
from pegasus.results.metrics import Measure
from pegasus.results.summary import SampleInfo
from pegasus.stats import Estimate
from pegasus.world.model import BASE

INTERVAL = "95% interval"
_WRAP_WIDTH = 110


def format_value(measure: Measure, value: float | None) -> str:
    return percent(value) if measure.is_share else average(value)


def format_interval(measure: Measure, estimate: Estimate) -> str:
    if estimate.low is None or estimate.high is None:
        return NO_FIGURE
    return share_interval(estimate) if measure.is_share else f"{average(estimate.low)} to {average(estimate.high)}"


def format_signed(measure: Measure, value: float | None) -> str:
    """A change with its sign but no unit. A share's change is in percentage points."""
    if value is None:
        return NO_FIGURE
    if not value:
        return "0"
    # Rounding a decimal, and not a float, sends halves to the even digit, as `percent` does.
    size = Decimal(f"{abs(value) * (100 if measure.is_share else 1):.12g}")
    decimals = 1 if measure.is_share and size >= Decimal("0.1") else 2
    shown = float(round(size, decimals) if Decimal("0.01") <= size < 10**15 else size)
    return f"{'+' if value > 0 else '-'}{average(shown, decimals)}"


def format_change(measure: Measure, value: float | None) -> str:
    """A change with its sign and, for a share, its unit: `+3.5 points`."""
    unit = " points" if measure.is_share and value is not None else ""
    return format_signed(measure, value) + unit


def format_change_interval(measure: Measure, difference: Estimate) -> str:
    if difference.low is None or difference.high is None:
        return NO_FIGURE
    return f"{format_signed(measure, difference.low)} to {format_signed(measure, difference.high)}"


def shorten(formula: str, width: int) -> str:
    line = " ".join(formula.split())
    return line if len(line) <= width else line[: width - 3] + "..."


def describe_sample(sample: SampleInfo, with_runs: bool = True, with_player: bool = True) -> str:
    """What was played, as in `level.xml, scenario easy, player script, 500 runs each, seed 0`."""
    scenario = [] if sample.scenario == BASE else [f"scenario {sample.scenario}"]
    runs = [f"{plural(sample.runs, 'run')} each"] if with_runs else []
    player = [f"player {player_name(sample.player, sample.skill)}"] if with_player else []
    return ", ".join(
        [sample.file, *scenario, *other_overrides(sample.overrides), *player, *runs, f"seed {sample.seed}"]
    )


def heading(sample: SampleInfo, with_runs: bool = True, with_player: bool = True) -> str:
    return printable(f"{sample.world} ({describe_sample(sample, with_runs, with_player)})")


def section(rows: Sequence[tables.Row], names: Sequence[int] = (0,)) -> Iterator[str]:
    """A blank line and then a table. The columns in `names` are aligned to the left."""
    yield ""
    yield from tables.aligned(rows, names)


def paragraph(*lines: str) -> Iterator[str]:
    """A blank line and then these lines, or nothing if there are none."""
    if lines:
        yield ""
        yield from map(printable, lines)


def wrapped_paragraph(*notes: str) -> Iterator[str]:
    wrapper = textwrap.TextWrapper(_WRAP_WIDTH, subsequent_indent="  ", break_on_hyphens=False, break_long_words=False)
    return paragraph(*(line for note in notes for line in wrapper.wrap(note)))
