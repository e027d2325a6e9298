"""The screen of `explain`. The page shows the same table and cautions, at greater length."""

import re
from collections.abc import Iterator, Sequence

from pegasus.reporting.study import (
    INTERVAL,
    format_change_interval,
    format_interval,
    format_signed,
    format_value,
    heading,
    paragraph,
    section,
    shorten,
    wrapped_paragraph,
)
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import plural
from pegasus.tools.explain.effects import ExplanationData, KnobEffect, Nudge
from pegasus.tools.study.players import expert_notes
from pegasus.world.in_play import Role
from pegasus.world.names import join_some

_MAX_ROWS, _MAX_LONE_FOES = 20, 10
_MAX_NAMED = 12  # paths in one note
_FORMULA_WIDTH = 18
_NUDGED_FORMULA = re.compile(r"\) ([-+*]) ([0-9.]+)(?:, 1\))?$")  # the end of `(2d6) + 1` or `min((x) * 1.1, 1)`


def lines(explanation: ExplanationData) -> Iterator[str]:
    yield heading(explanation.sample)
    yield from paragraph(headline(explanation))
    numbers, foes = ([each for each in kind if each.clear] for kind in (explanation.numbers, explanation.lone_foes))
    if numbers:
        yield from section(effect_table(explanation, numbers[:_MAX_ROWS]), names=(0, 1))
    if foes:
        yield from section(lone_foe_table(explanation, foes[:_MAX_LONE_FOES]))
    more = len(numbers[_MAX_ROWS:]) + len(foes[_MAX_LONE_FOES:])
    rest = [f"The page has {plural(more, 'more clear effect')}."] if more else []
    yield from wrapped_paragraph(*rest, *cautions(explanation, _MAX_NAMED), *_notes_on_the_rest(explanation))


def headline(explanation: ExplanationData) -> str:
    measure, present = explanation.measure, explanation.present
    figure = f"{format_value(measure, present.value)} ({format_interval(measure, present)})"
    now = f"{explanation.places.beside(measure.name)} is {figure}"
    unit = "; changes are in points" if measure.is_share else ""
    foes = f" and {plural(len(explanation.lone_foes), 'lone foe')}" if explanation.lone_foes else ""
    return f"{now}. Nudged {plural(len(explanation.numbers), 'number')}{foes}{unit}."


def effect_table(explanation: ExplanationData, effects: Sequence[KnobEffect]) -> list[Row]:
    measure = explanation.measure

    def row(effect: KnobEffect) -> Row:
        def side(nudge: Nudge) -> str:
            return "" if nudge.setting == effect.now else format_signed(measure, nudge.change.value)

        down_to_up = format_signed(measure, effect.change.value), format_change_interval(measure, effect.change)
        return (
            explanation.places.beside(effect.path),
            describe_nudges(effect),
            side(effect.down),
            side(effect.up),
            *down_to_up,
        )

    return [("Number", "Nudge", "Down", "Up", "Down to up", INTERVAL), *map(row, effects)]


def lone_foe_table(explanation: ExplanationData, effects: Sequence[KnobEffect]) -> list[Row]:
    measure = explanation.measure

    def cells(effect: KnobEffect, nudge: Nudge) -> tuple[str, str]:
        if nudge.setting == effect.now:
            return "", ""
        return format_signed(measure, nudge.change.value), format_change_interval(measure, nudge.change)

    rows = ((explanation.places.beside(it.path), *cells(it, it.down), *cells(it, it.up)) for it in effects)
    return [("Lone foe", "Removed", INTERVAL, "Doubled", INTERVAL), *rows]


def describe_nudges(effect: KnobEffect) -> str:
    """`6 < 7 < 8` for a number. For a formula, its start and what was done to it: `2d6 (-1, +1)`."""
    down, now, up = map(str, (effect.down.setting, effect.now, effect.up.setting))
    steps = [f"{match[1]}{match[2]}" for text in (down, up) if text != now and (match := _NUDGED_FORMULA.search(text))]
    if not steps:
        return " < ".join(dict.fromkeys((down, now, up)))
    return f"{shorten(now, _FORMULA_WIDTH)} ({', '.join(steps)})"


def cautions(explanation: ExplanationData, max_named: int) -> Iterator[str]:
    measure = explanation.measure
    if same_way := [effect for effect in explanation.effects if effect.same_way]:
        entries = []
        for effect in sorted(same_way, key=lambda effect: -effect.largest_change):
            down, up = (format_signed(measure, nudge.change.value) for nudge in (effect.down, effect.up))
            entries.append(f"{effect.path} ({down}, {up})")
        yield f"Down and up go the same way, so down to up understates these: {join_some(entries, max_named)}."
    if not explanation.paired:
        yield "A percentile, a deviation or a danger is not paired, so its intervals are wider."
    yield from expert_notes(explanation.policy, [measure], "The intervals of the changes allow for that.")


def left_out(explanation: ExplanationData) -> dict[str, list[str]]:
    """The paths that were not tried, by what they are."""
    kinds = {"habits": Role.HABIT, "bookkeeping": Role.BOOKKEEPING}
    paths = {kind: [knob.path for knob in explanation.left_out if knob.role is role] for kind, role in kinds.items()}
    return {kind: each for kind, each in paths.items() if each}


def _notes_on_the_rest(explanation: ExplanationData) -> Iterator[str]:
    """Names the knobs that are not in the table, and the nudges that were left out."""
    if noisy := [effect.path for effect in explanation.effects if not (effect.clear or effect.inert)]:
        yield f"Cannot be told from noise, allowing for how many were tried: {join_some(noisy, _MAX_NAMED)}."
    if inert := [effect.path for effect in explanation.effects if effect.inert]:
        yield f"Changed {explanation.measure.name} in no run: {join_some(inert, _MAX_NAMED)}."
    for kind, paths in left_out(explanation).items():
        yield f"Left out as {kind}, unless --only names them: {join_some(paths, _MAX_NAMED)}."
    for override, cause in list(explanation.skipped.items())[:_MAX_NAMED]:
        yield f"Left out {override}: {cause}."
    if len(explanation.skipped) > _MAX_NAMED:
        yield f"Left out {len(explanation.skipped) - _MAX_NAMED:,} more; the page has them."
