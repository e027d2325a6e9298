"""What `explain` says."""

import re
from collections.abc import Iterator, Sequence

from pegasus.reporting.study import (
    INTERVAL,
    change_interval,
    figure,
    heading,
    interval,
    paragraph,
    section,
    shortened,
    signed,
    wrapped,
)
from pegasus.reporting.tables import Row
from pegasus.reporting.wording import plural
from pegasus.tools.explain.knobs import Effect, Explained, Nudge

_ROWS, _NAMED = 20, 12  # on the screen
_FORMULA = 18
_STEP = re.compile(r"\) ([-+*]) ([0-9.]+)(?:, 1\))?$")


def screen(found: Explained) -> Iterator[str]:
    yield heading(found.played)
    yield from paragraph(headline(found))
    clear = [effect for effect in found.effects if effect.clear]
    if clear:
        yield from section(table(found, clear[:_ROWS]), names=(0, 1))
    rest = [f"The page has {plural(len(clear) - _ROWS, 'more clear effect')}."] * (len(clear) > _ROWS)
    yield from wrapped(*rest, *cautions(found, _NAMED), *_unranked(found, _NAMED))


def headline(found: Explained) -> str:
    measure = found.measure
    now = f"{measure.name} is {figure(measure, found.figure.value)} ({interval(measure, found.figure)})"
    return f"{now}. Nudged {plural(len(found.effects), 'number')}{'; changes are in points' * measure.is_share}."


def table(found: Explained, effects: Sequence[Effect]) -> list[Row]:
    measure = found.measure

    def row(effect: Effect) -> Row:
        def moved(nudge: Nudge) -> str:
            return "" if nudge.setting == effect.now else signed(measure, nudge.change.value)

        whole = signed(measure, effect.change.value), change_interval(measure, effect.change)
        return effect.path, settings(effect), moved(effect.down), moved(effect.up), *whole

    return [("Number", "Nudge", "Down", "Up", "Down to up", INTERVAL), *map(row, effects)]


def settings(effect: Effect) -> str:
    """`6 < 7 < 8`, or for a formula, its start and what was done to it: `2d6 (-1, +1)`."""
    down, now, up = map(str, (effect.down.setting, effect.now, effect.up.setting))
    steps = [f"{found[1]}{found[2]}" for text in (down, up) if text != now and (found := _STEP.search(text))]
    if not steps:
        return " < ".join(dict.fromkeys((down, now, up)))
    return f"{shortened(now, _FORMULA)} ({', '.join(steps)})"


def cautions(found: Explained, named: int) -> Iterator[str]:
    if turning := sorted((effect for effect in found.effects if effect.turning), key=lambda effect: -effect.reach):
        both = [
            f"{it.path} ({', '.join(signed(found.measure, side.change.value) for side in (it.down, it.up))})"
            for it in turning
        ]
        yield f"Down and up go the same way, so down to up understates these: {_listed(both, named)}."
    if not found.paired:
        yield "A percentile is not paired, so its intervals are wider."


def _listed(paths: Sequence[str], named: int) -> str:
    return ", ".join(paths[:named]) + f" and {len(paths) - named:,} more" * (len(paths) > named)


def _unranked(found: Explained, named: int) -> Iterator[str]:
    if noisy := [effect.path for effect in found.effects if not (effect.clear or effect.inert)]:
        yield f"Cannot be told from noise, allowing for how many were tried: {_listed(noisy, named)}."
    if inert := [effect.path for effect in found.effects if effect.inert]:
        yield f"Changed {found.measure.name} in no run: {_listed(inert, named)}."
    for override, cause in list(found.skipped.items())[:named]:
        yield f"Left out {override}: {cause}."
    if len(found.skipped) > named:
        yield f"Left out {len(found.skipped) - named:,} more; the page has them."
