"""The gate's findings in words, and on the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich.text import Text

from pegasus.reporting import tables
from pegasus.reporting.escaping import printable
from pegasus.reporting.wording import UNSEEN, number, percent, plural
from pegasus.tools.check.findings import BORDERLINE, FAIL, PASS, Check, Findings
from pegasus.world.model import BASE

COLUMNS = ("Verdict", "Metric", "Value", "Interval", "Band", "Runs")
_CLUES = ("Moved", "Deadliest", "Replay")
_STYLES = {PASS: "green", FAIL: "bold red", BORDERLINE: "yellow"}


def screen(findings: Findings) -> Iterator[Text]:
    """The failures come last, where the end of a log shows them."""
    for (file, scenario), checks in findings.by_level().items():
        yield Text(printable(level(file, scenario)), "bold")
        for line in tables.aligned([COLUMNS, *rows(checks)], names=(0, 1, 3, 4)):
            text, verdict = Text(f"  {line}"), line.split()[0]
            text.stylize(_STYLES.get(verdict.lower(), "dim"), 2, 2 + len(verdict) if verdict != COLUMNS[0] else None)
            yield text
        yield Text()
    said: set[tuple[str, ...]] = set()  # one edit fails several checks of a level, with the same clues
    for check in findings.checks:
        if check.verdict != PASS:
            title = printable(f" {level(check.file, check.scenario)}: {headline(check)}")
            yield Text.assemble((check.verdict.upper(), _STYLES[check.verdict]), title)
            for label, words in explanation(check):
                if label not in _CLUES or (check.file, check.scenario, words) not in said:
                    yield Text(printable(f"  {label + ':':<10} {words}"))
                said.add((check.file, check.scenario, words))
            yield Text()
    yield from (Text(printable(f"Note: {note}")) for note in findings.notes)
    yield from (Text(printable(f"Wrote {file}")) for file in findings.updated)
    yield Text(conclusion(findings), "bold")


def level(file: str, scenario: str) -> str:
    return file if scenario == BASE else f"{file} ({scenario})"


def rows(checks: Sequence[Check]) -> Iterator[tables.Row]:
    """Whatever keeps to its baseline shares one row."""
    steady = [check for check in checks if check.against == "baseline" and check.verdict == PASS]
    for check in checks:
        if check.against != "baseline" or check.verdict != PASS:
            verdict = FAIL.upper() if check.verdict == FAIL else check.verdict
            yield verdict, check.metric, _figure(check, check.value), _interval(check), _band(check), f"{check.runs:,}"
    if steady:
        yield PASS, plural(len(steady), "metric"), "", "", "baseline", f"{max(check.runs for check in steady):,}"


def headline(check: Check) -> str:
    value = "" if check.value is None else f" is {_figure(check, check.value)}"
    return f"{check.metric}{value}: {check.reason}"


def explanation(check: Check) -> Iterator[tuple[str, str]]:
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


def conclusion(findings: Findings) -> str:
    counts = Counter(check.verdict for check in findings.checks)
    parts = [f"{counts[FAIL]:,} failed"] * bool(counts[FAIL])
    parts += [f"{counts[BORDERLINE]:,} borderline"] * bool(counts[BORDERLINE])
    parts += [f"{counts[PASS]:,} passed"] * bool(counts[PASS])
    said = [f"{plural(len(findings.checks), 'check')}: {', '.join(parts)}."] if parts else []
    if broken := {error.file for error in findings.errors}:
        said.append(f"{plural(len(broken), 'world')} could not be checked.")
    if counts[BORDERLINE]:
        said.append("A higher --max-runs may decide what is borderline.")
    if any(check.against == "baseline" and check.verdict == FAIL for check in findings.checks):
        said.append("If the move from the baseline is meant, run check with --update.")
    return " ".join(said) or "No <expect> to check."


def _figure(check: Check, value: float | None) -> str:
    if value is None:
        return UNSEEN
    if not check.is_share:
        return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value + 0.0:.5g}"
    # Near an edge, one decimal would hide which side of it a figure is on.
    near = any(edge is not None and 0 < abs(value - edge) < 0.001 for edge in (check.min, check.max))
    return f"{value:.2%}" if near and 0.001 < value < 0.999 else percent(value)


def _interval(check: Check) -> str:
    if check.value is None:
        return UNSEEN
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
