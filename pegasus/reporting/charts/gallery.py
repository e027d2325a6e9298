"""Draws the chosen charts of a result, and notes why any of them could not be drawn."""

import logging
from collections.abc import Callable

import numpy as np

from pegasus.reporting import pacing
from pegasus.reporting.charts import canvas, defaults, heroes, level_map, pace, routes, runs
from pegasus.reporting.charts.choice import ChartOptions
from pegasus.reporting.charts.parts import Drawing, NothingToDraw
from pegasus.reporting.charts.pictures import Chart, Gallery
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import name_list

RESULT_CHARTS: dict[str, Callable[[ResultReader], Drawing]] = {
    "map": level_map.draw_map,
    "outcomes": runs.draw_outcomes,
    "endings": runs.draw_endings,
    "endings-pie": runs.draw_endings_pie,
    "time": pace.draw_time,
    "attempts": pace.draw_attempts,
    "gold": pace.draw_gold,
    "turns": runs.draw_turns,
    "length": runs.draw_length,
    "damage": heroes.draw_damage,
    "route": routes.draw_route,
    "routes": routes.draw_routes,
    "victory-by-route": routes.draw_victory_by_route,
    "victory-by-item": routes.draw_victory_by_item,
}
# These are drawn once for each attribute.
ATTRIBUTE_CHARTS: dict[str, Callable[[ResultReader, str], Drawing]] = {
    "means": heroes.draw_means,
    "box": heroes.draw_box,
    "scatter": heroes.draw_scatter,
    "timeline": pace.draw_timeline,
}
_MAX_ATTRIBUTES = 8
_MAX_STEM = 40  # the most letters of an attribute that go into a file's name


def draw_gallery(result: ResultReader, choice: ChartOptions) -> Gallery:
    gallery = Gallery()
    pointless = {} if choice.named else defaults.pointless_charts(result)
    for kind in filter(pointless.__contains__, choice.charts):
        gallery.left_out.setdefault(pointless[kind], []).append(kind)
    kinds = [kind for kind in choice.charts if kind not in pointless]
    attributes = list(choice.attributes or ())
    if choice.attributes is None and ATTRIBUTE_CHARTS.keys() & kinds:
        attributes = list(dict.fromkeys(["life", *heroes.varying_attributes(result)]))
        if pacing.is_long_game(result):  # its heroes' growth says more than their life, which rises and falls
            attributes.insert(2, attributes.pop(0))
        if rest := attributes[_MAX_ATTRIBUTES:]:
            reason = f"only {_MAX_ATTRIBUTES} attributes are drawn unless --attributes names more"
            gallery.missing[reason] = [name_list(rest)]
            del attributes[_MAX_ATTRIBUTES:]
    wanted = [(kind, each) for kind in kinds for each in (attributes if kind in ATTRIBUTE_CHARTS else [None])]
    with canvas.style(_designers_text(result)), np.errstate(over="raise"):
        for kind, attribute in wanted:
            name = kind if attribute is None else f"{kind}-{_stem(result, attribute)}"
            try:
                figure, alt, caption = draw_chart(result, kind, attribute)
                picture = canvas.to_picture(figure, name, alt, choice.svg)
            except NothingToDraw as nothing:
                gallery.missing.setdefault(str(nothing), []).append(name)
            except (ArithmeticError, ValueError) as error:
                # Values near 1e308 overflow, for example. A chart that fails must not cost the user the result.
                logging.getLogger(__name__).warning("The chart %s could not be drawn: %s", name, error)
                gallery.missing.setdefault("these figures could not be plotted", []).append(name)
            else:
                gallery.charts.append(Chart(kind, attribute, picture, caption))
    return gallery


def draw_chart(result: ResultReader, kind: str, attribute: str | None = None) -> Drawing:
    return RESULT_CHARTS[kind](result) if attribute is None else ATTRIBUTE_CHARTS[kind](result, attribute)


def _designers_text(result: ResultReader) -> list[str]:
    """Every name that a chart may show, so that fonts can be found for its letters."""
    labels, world = result.labels, result.world
    heroes = map(labels.fighter, result.hero_ids)
    return [
        result.summary.world,
        *world.attributes,
        *heroes,
        *result.place_ids,
        *labels.places.values(),
        *labels.items.values(),
        *labels.attributes.values(),
        *labels.actions.values(),
        *labels.statuses.values(),
        *(trigger.name for trigger in world.every_trigger()),
    ]


def _stem(result: ResultReader, attribute: str) -> str:
    """The attribute's part of a file name. It holds only letters, digits and _, so only its length needs care."""
    if len(attribute) <= _MAX_STEM:
        return attribute
    return f"{attribute[:_MAX_STEM]}-{result.world.attributes.index(attribute) + 1}"
