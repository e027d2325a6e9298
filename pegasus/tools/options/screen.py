"""The screen of `options`. The page shows the same table and sentences."""

from collections.abc import Iterator

from pegasus.reporting import study
from pegasus.reporting.study import INTERVAL, format_change, format_interval, format_value
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import NO_FIGURE, rough_percent
from pegasus.tools.options import weighing
from pegasus.tools.options.weighing import OptionsData, WeighedOption

_MEANINGS = {
    weighing.ESSENTIAL: "without it, the expert wins less than half as often.",
    weighing.DOMINANT: "the expert takes it nearly whenever it can, and nothing else in that choice matters.",
    weighing.USEFUL: "without it, the expert does clearly worse.",
    weighing.REPLACEABLE: "good play may use it, but does as well without. That need not hold for two at once.",
    weighing.NEVER_WORTH_TAKING: "no good play that was found uses it, not even in place of another.",
    weighing.NOT_TAKEN: "the expert leaves it alone, but did not learn this world well enough to call it useless.",
}


def lines(data: OptionsData) -> Iterator[str]:
    yield study.heading(data.sample)
    yield from study.paragraph(headline(data))
    if data.options:
        yield from study.section(table(data, by_name=False), names=(0, 6))
        yield from study.wrapped_paragraph(*meanings(data))
    yield from study.wrapped_paragraph(*data.notes)


def headline(data: OptionsData) -> str:
    figure, interval = format_value(data.measure, data.with_all.value), format_interval(data.measure, data.with_all)
    deed = f"wins {figure}" if data.measure.name == "victory" else f"brings the aim to {figure}"
    return f"With every option, the expert {deed} ({INTERVAL}: {interval})."


def table(data: OptionsData, by_name: bool) -> list[Row]:
    def row(option: WeighedOption) -> Row:
        shares = (NO_FIGURE if share is None else rough_percent(share) for share in (option.taken, option.runs_taken))
        without = format_value(data.measure, option.without.value), format_interval(data.measure, option.without)
        name = option.name[:1].upper() + option.name[1:] if by_name else option.id
        return name, *shares, *without, format_change(data.measure, option.change.value), option.verdict

    return [("Option", "Taken", "In runs", "Without it", INTERVAL, "Change", "Verdict"), *map(row, data.options)]


def meanings(data: OptionsData) -> Iterator[str]:
    yield "Taken: the share of its chances that the expert takes. In runs: the share that take it at least once."
    given = {option.verdict for option in data.options}
    yield from (f"{verdict.capitalize()}: {meaning}" for verdict, meaning in _MEANINGS.items() if verdict in given)
    if losses := [it.change.low for it in data.options if it.verdict == weighing.REPLACEABLE]:
        known = [loss for loss in losses if loss is not None]
        if len(known) < len(losses):
            yield "So few runs cannot show whether a replaceable option is missed."
        elif min(known) < 0:
            most = format_change(data.measure, -min(known)).lstrip("+")
            yield f"A replaceable option may still be worth up to {most}, which these runs cannot tell from noise."
