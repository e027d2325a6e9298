"""A stored result, as Python sees it."""

import json
import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.results import folder as folders
from pegasus.results import store
from pegasus.results.summary import Summary
from pegasus.stats import Estimate
from pegasus.strategies.registry import vocabulary
from pegasus.world import load
from pegasus.world.model import BASE, Origin, World
from pegasus.world.names import key, suggest

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]


class Result:
    """Opens a result folder. `result["victory"]` is one metric; the properties are pandas frames."""

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self._home = self.folder.absolute()
        self._earlier: Summary | None = None  # the one that `run` replaced
        self._manifest = folders.open_result(self.folder)
        try:
            self._summary = Summary.from_json(json.loads((self.folder / folders.SUMMARY).read_bytes()))
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise PegasusError(f"{self.folder}: its summary.json is missing or damaged ({error})") from None

    def __getitem__(self, metric: str) -> Estimate:
        metrics = self._summary.metrics
        found = metrics.get(metric) or next((each for name, each in metrics.items() if key(name) == key(metric)), None)
        if found is None:
            raise KeyError(f"there is no metric '{metric}'{suggest(metric, metrics)}")
        return found

    def to_json(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return self._summary.to_json()

    @cached_property
    def world(self) -> World:
        """The world as it was played."""
        self._check_current()
        path = self._home / folders.WORLD
        if not path.is_file() or folders.is_edited(self._home, self._manifest):
            raise PegasusError(f"{self.folder / folders.WORLD}: this is no longer the world that was played")
        # Its plugins are needed only to play it again.
        return load.load(path, Origin(str(path), BASE, ()), None if self._manifest.plugins else vocabulary())

    @property
    def metrics(self) -> "pd.DataFrame":
        """`value`, `low` and `high`, by metric."""
        import pandas as pd

        metrics = self._summary.metrics
        return pd.DataFrame(list(metrics.values()), pd.Index(list(metrics), name="metric"), dtype=float)

    @property
    def routes(self) -> "pd.DataFrame":
        """The commonest: `places`, `runs` and `share`."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["routes"])

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for every run."""
        return self._frame("runs")

    @cached_property
    def visits(self) -> "pd.DataFrame":
        """A row for each entry into a place, in the recorded runs."""
        return self._frame("visits")

    @cached_property
    def heroes(self) -> "pd.DataFrame":
        """A row for each hero as each visit's conflict ends, in the recorded runs."""
        return self._frame("heroes")

    @cached_property
    def events(self) -> "pd.DataFrame":
        """Everything that happened in the recorded runs, in order."""
        return self._frame("events")

    def _frame(self, table: str) -> "pd.DataFrame":
        self._check_current()
        frame: pd.DataFrame = store.read(self._manifest.parts(self._home, table)).to_pandas()
        return frame

    def _check_current(self) -> None:
        if folders.open_result(self._home).id != self._manifest.id:
            raise PegasusError(f"{self.folder}: a later result has taken this one's place")

    def __repr__(self) -> str:
        summary = self._summary
        return f"<Result {summary.world!r}: victory {summary.value('victory'):.1%} of {summary.runs:,} runs>"
