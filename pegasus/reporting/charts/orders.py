"""Lists the charts that a result gets, and gathers them from this process and the second, whichever drew each."""

import logging
import pickle
import sys
import threading
from collections import deque
from contextlib import suppress

from pegasus.reporting.charts import defaults, second_process
from pegasus.reporting.charts.choice import FOR_EACH_ATTRIBUTE, ChartOptions
from pegasus.reporting.charts.pictures import Chart, Gallery, Order, Undrawn, warn_once
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import name_list

_MAX_ATTRIBUTES = 8
_MAX_STEM = 40  # the most letters of an attribute that go into a file's name
_CHARTS_PER_IMPORT = 5  # importing matplotlib takes as long as drawing this many


class ChartOrders:
    """Within its `with` block, a second process draws from the front of the list. `finish` draws from the back."""

    def __init__(self, result: ResultReader, choice: ChartOptions) -> None:
        self._result, self._gallery = result, Gallery()
        self._orders = _list_orders(result, choice, self._gallery)
        self._waiting = deque(self._orders)
        self._done: dict[Order, Chart | Undrawn] = {}
        self._notices: list[str] = []
        self._process = second_process.running.get() if self._orders else None
        # This is pickled now, since the world keeps figures that are worked out while the reports are written.
        parts = result.world, result.summary, result.manifest, result.folder.absolute()
        self._feeder = threading.Thread(target=self._feed, args=[self._process and pickle.dumps(parts)], daemon=True)

    def __enter__(self) -> "ChartOrders":
        self._feeder.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._process and self._feeder.is_alive():
            self._process.kill()  # the job has failed or was interrupted, and the tables are about to go
        self._feeder.join()

    def finish(self) -> Gallery:
        while len(self._waiting) > (0 if "matplotlib" in sys.modules else _CHARTS_PER_IMPORT):
            if order := self._take(from_back=True):
                self._draw_here(order)
        self._feeder.join()
        for notice in self._notices:
            warn_once(notice)
        for order in self._orders:
            drawn = self._done.get(order) or self._draw_here(order)
            if isinstance(drawn, Chart):
                self._gallery.charts.append(drawn)
                continue
            self._gallery.missing.setdefault(drawn.reason, []).append(order.name)
            if drawn.error:
                logging.getLogger(__name__).warning("The chart %s could not be drawn: %s", order.name, drawn.error)
        return self._gallery

    def _take(self, from_back: bool) -> Order | None:
        with suppress(IndexError):
            return self._waiting.pop() if from_back else self._waiting.popleft()
        return None

    def _draw_here(self, order: Order) -> Chart | Undrawn:
        from pegasus.reporting.charts.gallery import draw  # matplotlib is slow to import

        self._done[order] = draw(self._result, order)
        return self._done[order]

    def _feed(self, pickled_result: bytes) -> None:
        if not (process := self._process):
            return
        with suppress(ConnectionError):
            process.send(pickled_result)
            while order := self._take(from_back=False):
                process.send(pickle.dumps(order))
                self._done[order], notices = process.receive()
                self._notices += notices


def _list_orders(result: ResultReader, choice: ChartOptions, gallery: Gallery) -> list[Order]:
    """The charts to draw. The gallery gets a note of those that are left out."""
    pointless = {} if choice.named or not choice.charts else defaults.pointless_charts(result)
    for kind in filter(pointless.__contains__, choice.charts):
        gallery.left_out.setdefault(pointless[kind], []).append(kind)
    kinds = [kind for kind in choice.charts if kind not in pointless]
    attributes = list(choice.attributes or ())
    if choice.attributes is None and set(FOR_EACH_ATTRIBUTE) & set(kinds):
        attributes = defaults.attributes_to_draw(result)
        if rest := attributes[_MAX_ATTRIBUTES:]:
            reason = f"only {_MAX_ATTRIBUTES} attributes are drawn unless --attributes names more"
            gallery.missing[reason] = [name_list(rest)]
            del attributes[_MAX_ATTRIBUTES:]
    return [
        Order(kind, each, kind if each is None else f"{kind}-{_stem(result, each)}", choice.svg)
        for kind in kinds
        for each in (attributes if kind in FOR_EACH_ATTRIBUTE else [None])
    ]


def _stem(result: ResultReader, attribute: str) -> str:
    """The attribute's part of a file name. It holds only letters, digits and _, so only its length needs care."""
    if len(attribute) <= _MAX_STEM:
        return attribute
    return f"{attribute[:_MAX_STEM]}-{result.world.attributes.index(attribute) + 1}"
