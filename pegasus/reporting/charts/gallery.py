"""Draws the chosen charts of a result."""

import logging
from collections.abc import Callable

import numpy as np

from pegasus.reporting.charts import canvas, heroes, routes, runs
from pegasus.reporting.charts import map as level_map
from pegasus.reporting.charts.choice import Choice
from pegasus.reporting.charts.parts import Drawn, NothingToDraw
from pegasus.reporting.findings import listed
from pegasus.reporting.pictures import Chart, Gallery
from pegasus.reporting.stored import Stored

OF_THE_RESULT: dict[str, Callable[[Stored], Drawn]] = {
    "map": level_map.draw,
    "outcomes": runs.outcomes,
    "endings": runs.bars,
    "endings-pie": runs.pie,
    "turns": runs.turns,
    "length": runs.length,
    "damage": heroes.damage,
    "route": routes.commonest,
    "routes": routes.frequencies,
    "victory-by-route": routes.victory_by_route,
    "victory-by-item": routes.victory_by_item,
}
OF_AN_ATTRIBUTE: dict[str, Callable[[Stored, str], Drawn]] = {
    "means": heroes.means,
    "box": heroes.box,
    "scatter": heroes.scatter,
}
_ATTRIBUTES, _STEM = 8, 40


def draw(stored: Stored, choice: Choice) -> Gallery:
    gallery = Gallery()
    attributes = list(choice.attributes or ())
    if choice.attributes is None and OF_AN_ATTRIBUTE.keys() & choice.charts:
        attributes = list(dict.fromkeys(["life", *heroes.varying(stored)]))
        if rest := attributes[_ATTRIBUTES:]:
            gallery.missing[f"only {_ATTRIBUTES} attributes are drawn unless --attributes names more"] = [listed(rest)]
            del attributes[_ATTRIBUTES:]
    wanted = [(kind, each) for kind in choice.charts for each in (attributes if kind in OF_AN_ATTRIBUTE else [None])]
    with canvas.style(names(stored)), np.errstate(over="raise"):
        for kind, attribute in wanted:
            name = kind if attribute is None else f"{kind}-{_stem(stored, attribute)}"
            try:
                figure, alt, caption = one(stored, kind, attribute)
                picture = canvas.finish(figure, name, alt, choice.svg)
            except NothingToDraw as reason:
                gallery.missing.setdefault(str(reason), []).append(name)
            except (
                ArithmeticError,
                ValueError,
            ) as error:  # as with values near 1e308; the runs must not be lost for it
                logging.getLogger(__name__).warning("The chart %s could not be drawn: %s", name, error)
                gallery.missing.setdefault("these figures could not be plotted", []).append(name)
            else:
                gallery.charts.append(Chart(kind, attribute, picture, caption))
    return gallery


def one(stored: Stored, kind: str, attribute: str | None = None) -> Drawn:
    return OF_THE_RESULT[kind](stored) if attribute is None else OF_AN_ATTRIBUTE[kind](stored, attribute)


def names(stored: Stored) -> list[str]:
    """All of the designer's text that a chart may show."""
    labels, world = stored.labels, stored.world
    heroes = map(labels.fighter, stored.heroes)
    return [
        stored.summary.world,
        *world.attributes,
        *heroes,
        *stored.places,
        *labels.places.values(),
        *labels.items.values(),
    ]


def _stem(stored: Stored, attribute: str) -> str:
    """An attribute's name holds only letters, digits and _, so only its length can spoil a file name."""
    if len(attribute) <= _STEM:
        return attribute
    return f"{attribute[:_STEM]}-{stored.world.attributes.index(attribute) + 1}"
