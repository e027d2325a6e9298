"""What `pegasus check` prints. The reports in exports.py use the same rows and sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from pegasus.reporting.alignment import Row, aligned
from pegasus.reporting.escaping import printable
from pegasus.reporting.wording import NO_FIGURE, number, percent, plural, title_of
from pegasus.tools.check.verdicts import BORDERLINE, FAIL, PASS, Check, CheckResults

Failures = dict[Check, list[Check]]  # each check that heads a failure, with the others that are reported under it

COLUMNS = ("Verdict", "Metric", "Value", "Interval", "Band", "Runs")
_FAILS_TOO = "also fails"  # in a table, the verdict of a failed check that is reported under another
_STYLES = {PASS: "green", FAIL: "bold red", _FAILS_TOO: "red", BORDERLINE: "yellow"}


def screen(results: CheckResults) -> Iterator[Text]:
    """A table for each scenario, and then the failures, where the end of a log shows them."""
    grouped = failures(results)
    for (file, scenario), checks in results.by_scenario().items():
        yield Text(printable(title_of(file, scenario) + checks[0].played_by), "bold")
        yield from _table(list(rows(checks, grouped)))
        yield Text()
    for check, others in grouped.items():
        title = printable(f" {title_of(check.file, check.scenario)}: {headline(check)}")
        yield Text.assemble((check.verdict.upper(), _STYLES[check.verdict]), title)
        yield from (Text(printable(f"  {line}")) for line in failure_lines(check, others))
        yield Text()
    yield from (Text(printable(f"Note: {note}")) for note in results.notes)
    yield from (Text(printable(f"Wrote {file}")) for file in results.updated)
    yield Text(conclusion(results), "bold")


def failures(results: CheckResults) -> Failures:
    """One edit often fails many checks of a world, so they are reported together. Borderline ones are grouped alike.

    Each metric that misses an `<expect>` is a failure, in however many scenarios. A move from the baseline goes with
    the failure of its own metric, or else with the world's first.
    """
    grouped: Failures = {}
    for check in sorted(results.checks, key=lambda check: check.against != "expect"):
        if check.verdict != PASS:
            alike = [first for first in grouped if (first.file, first.verdict) == (check.file, check.verdict)]
            leaders = [first for first in alike if first.metric == check.metric]
            if leaders := leaders or (alike if check.against == "baseline" else []):
                grouped[leaders[0]].append(check)
            else:
                grouped[check] = []
    return {check: grouped[check] for check in results.checks if check in grouped}


def failure_lines(check: Check, others: Sequence[Check]) -> Iterator[str]:
    """What goes below a failure's headline: its explanation, and a line for each check that is reported with it."""
    yield from (f"{label + ':':<10} {words}" for label, words in explanation(check))
    for at, other in enumerate(others):
        scenario = "" if other.scenario == check.scenario else f"in {other.scenario}, "
        if other.against == "expect":
            band = f"expected {_edges(other)}, at {other.source}"
        else:
            band = f"baseline {_figure(other, other.baseline)}"
        yield f"{'' if at else 'Also:':<10} {scenario}{headline(other)} ({band})"


def _table(table: Sequence[Row]) -> Iterator[Text]:
    header, *lines = aligned([COLUMNS, *table], names=(0, 1, 3, 4))
    yield Text.assemble("  ", (header, "dim"))
    for (verdict, *_), line in zip(table, lines, strict=True):
        yield Text.assemble("  ", (verdict, _STYLES[verdict.lower()]), line.removeprefix(verdict))


def rows(checks: Sequence[Check], grouped: Failures) -> Iterator[Row]:
    """A row for each check, except that all those that keep to their baseline share one."""
    steady = [check for check in checks if check.against == "baseline" and check.verdict == PASS]
    for check in checks:
        if check.against != "baseline" or check.verdict != PASS:
            verdict = check.verdict if check.verdict != FAIL else FAIL.upper() if check in grouped else _FAILS_TOO
            yield verdict, check.metric, _figure(check, check.value), _interval(check), _band(check), f"{check.runs:,}"
    if steady:
        yield PASS, plural(len(steady), "metric"), "", "", "baseline", f"{max(check.runs for check in steady):,}"


def headline(check: Check) -> str:
    value = "" if check.value is None else f" is {_figure(check, check.value)}"
    return f"{check.metric}{value}: {check.reason}"


def explanation(check: Check) -> Iterator[tuple[str, str]]:
    """The lines below a check's headline, each with its label."""
    if check.against == "expect":
        yield "Expected", f"{_edges(check)}, at {check.source}"
    else:
        allowed = "" if check.min is None else f", which allows {_edges(check)}"
        yield "Baseline", f"{_figure(check, check.baseline)}{allowed}, in {check.source}"
    if check.value is not None:
        yield "Interval", f"{_interval(check)}, after {plural(check.runs, 'run')}"
    if check.places and check.places[0].baseline is not None:
        moves = (f"{place.name} {percent(place.baseline)} -> {percent(place.value)}" for place in check.places)
        yield "Moved", f"lethality of {', '.join(moves)}"
    elif check.places:
        yield "Deadliest", ", ".join(f"{place.name} {percent(place.value)}" for place in check.places)
    if check.replay:
        yield "Replay", check.replay


def conclusion(results: CheckResults) -> str:
    """The last line: how many checks had each verdict, and what to do next."""
    counts, sentences = Counter(check.verdict for check in results.checks), []
    if (failed := sum(check.verdict == FAIL for check in failures(results))) < counts[FAIL]:
        sentences.append(f"{plural(failed, 'failure')}.")
    if counts:
        words = {FAIL: "failed", BORDERLINE: "borderline", PASS: "passed"}
        parts = [f"{counts[verdict]:,} {word}" for verdict, word in words.items() if counts[verdict]]
        sentences.append(f"{plural(len(results.checks), 'check')}: {', '.join(parts)}.")
    if broken := {error.file for error in results.errors}:
        sentences.append(f"{plural(len(broken), 'world')} could not be checked.")
    if counts[BORDERLINE]:
        sentences.append("A higher --max-runs may decide what is borderline.")
    if any(check.against == "baseline" and check.verdict == FAIL for check in results.checks):
        sentences.append("If the move from the baseline is meant, run check with --update.")
    return " ".join(sentences) or "No <expect> to check."


def _figure(check: Check, value: float | None) -> str:
    if value is None:
        return NO_FIGURE
    if not check.is_share:
        return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value + 0.0:.5g}"
    # Near an edge, one decimal would hide which side of it a figure is on.
    near = any(edge is not None and 0 < abs(value - edge) < 0.001 for edge in (check.min, check.max))
    return f"{value:.2%}" if near and 0.001 < value < 0.999 else percent(value)


def _interval(check: Check) -> str:
    if check.value is None:
        return NO_FIGURE
    low, high = _figure(check, check.low), _figure(check, check.high)
    if check.high is None:
        return f"above {low}" if check.low else "unknown"
    if check.low is None or check.low == check.value == 0 < check.high:
        return f"below {high}"
    return f"above {low}" if check.is_share and check.value == 1 else f"{low} to {high}"


def _band(check: Check) -> str:
    return _edges(check) if check.against == "expect" else f"baseline {_figure(check, check.baseline)}"


def _edges(check: Check) -> str:
    def edge(value: float) -> str:
        if check.against == "baseline":
            return _figure(check, value)
        return f"{value * 100:.6g}%" if check.is_share else number(value)

    if check.max == 0:
        return f"{edge(check.min)} to 0" if check.min else "never"
    if check.min is None:
        return f"at most {edge(check.max or 0)}"
    return f"at least {edge(check.min)}" if check.max is None else f"{edge(check.min)} to {edge(check.max)}"
