"""Draws one of a result's charts, or says why it cannot be drawn. `serve` does that in the second process."""

import logging
import pickle
import sys
from collections.abc import Callable
from logging.handlers import BufferingHandler

import numpy as np

from pegasus.reporting.charts import canvas, heroes, level_map, pace, routes, runs
from pegasus.reporting.charts.parts import Drawing, NothingToDraw
from pegasus.reporting.charts.pictures import Chart, Order, Undrawn
from pegasus.reporting.reader import ResultReader, cached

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


def draw(result: ResultReader, order: Order) -> Chart | Undrawn:
    with canvas.style(_designers_text(result)), np.errstate(over="raise"):
        try:
            figure, alt, caption = draw_chart(result, order.kind, order.attribute)
            return Chart(order.kind, order.attribute, canvas.to_picture(figure, order.name, alt, order.svg), caption)
        except NothingToDraw as nothing:
            return Undrawn(str(nothing))
        except (ArithmeticError, ValueError) as error:
            # Values near 1e308 overflow, for example. A chart that fails must not cost the user the result.
            return Undrawn("these figures could not be plotted", str(error))


def serve() -> None:
    """Reads a result and then its orders, again and again, and answers each order with its chart and any notices."""
    notices = BufferingHandler(sys.maxsize)
    logging.getLogger("pegasus").addHandler(notices)
    while True:
        message = pickle.load(sys.stdin.buffer)
        if not isinstance(message, Order):
            result = ResultReader(*message)
            continue
        sys.stdout.buffer.write(pickle.dumps((draw(result, message), [each.getMessage() for each in notices.buffer])))
        sys.stdout.buffer.flush()
        notices.flush()


def draw_chart(result: ResultReader, kind: str, attribute: str | None = None) -> Drawing:
    return RESULT_CHARTS[kind](result) if attribute is None else ATTRIBUTE_CHARTS[kind](result, attribute)


@cached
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
