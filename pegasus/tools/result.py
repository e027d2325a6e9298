"""Opens a result folder. Users get a `Result`; the other tools read what it holds with `contents_of(result)`."""

import copy
import json
import os
import shutil
import tempfile
import weakref
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.results import folder as folders
from pegasus.results import store
from pegasus.results.manifest import MANIFEST
from pegasus.results.summary import Summary
from pegasus.stats import Estimate
from pegasus.strategies.registry import vocabulary
from pegasus.tools import PathLike
from pegasus.world import load
from pegasus.world.model import BASE, Origin, World
from pegasus.world.names import key, suggest
from pegasus.world.policy import Policy

if TYPE_CHECKING:
    import pandas as pd

    from pegasus.reporting.screen import Earlier


class Result:
    """The figures and tables of a result folder. `run` returns one, and `Result(folder)` opens a stored one.

    `result["victory"]` is one metric. The tables are pandas frames, each read when you first use it.

    Args:
        folder: A folder that `run` wrote.

    Attributes:
        folder: That folder, as a `Path`.

    Raises:
        PegasusError: The folder is not a result, or is unfinished or damaged.

    Example:
        >>> _ = pegasus.run("example:paper", runs=50, out="paper", reports=False)
        >>> result = pegasus.Result("paper")
        >>> result["victory"]
        Estimate(value=..., low=..., high=...)
        >>> len(result.runs)
        50
    """

    def __init__(self, folder: PathLike) -> None:
        self.folder = Path(folder)
        self._contents = ResultContents(self.folder)
        self._summary = self._contents.summary

    def __getitem__(self, metric: str) -> Estimate:
        """A metric's value and 95% interval. An unknown name raises `KeyError`."""
        metrics = self._summary.metrics
        alike = (estimate for name, estimate in metrics.items() if key(name) == key(metric))
        found = metrics.get(metric) or next(alike, None)
        if found is None:
            raise KeyError(f"there is no metric '{metric}'{suggest(metric, metrics)}")
        return found

    def to_json(self) -> dict[str, Any]:
        """What `summary.json` holds."""
        return self._summary.to_json()

    @cached_property
    def world(self) -> World:
        """The world as it was played."""
        return self._contents.load_world()

    @property
    def metrics(self) -> "pd.DataFrame":
        """A row for each metric, with its `value` and the `low` and `high` ends of its interval."""
        import pandas as pd

        metrics = self._summary.metrics
        return pd.DataFrame(list(metrics.values()), pd.Index(list(metrics), name="metric"), dtype=float)

    @property
    def routes(self) -> "pd.DataFrame":
        """A row for each of the commonest routes, with its `places`, and the number and `share` of `runs` on it."""
        import pandas as pd

        return pd.DataFrame(self.to_json()["routes"])

    @cached_property
    def runs(self) -> "pd.DataFrame":
        """A row for every run."""
        return self._contents.read_table("runs")

    @cached_property
    def visits(self) -> "pd.DataFrame":
        """A row for each entry into a place, in the recorded runs."""
        return self._contents.read_table("visits")

    @cached_property
    def heroes(self) -> "pd.DataFrame":
        """A row for each hero as each visit's conflict ends, in the recorded runs."""
        return self._contents.read_table("heroes")

    @cached_property
    def events(self) -> "pd.DataFrame":
        """Everything that happened in the recorded runs, in order."""
        return self._contents.read_table("events")

    def __getstate__(self) -> dict[str, Any]:
        """A temporary folder goes with its result, so a copy, as for another process, must bring the files along."""
        contents = self._contents
        names = [*contents.manifest.files, MANIFEST] if contents.is_temporary else []
        return vars(self) | {"files": {name: (contents.absolute_folder / name).read_bytes() for name in names}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = state.pop("files", None)
        vars(self).update(state)
        if files:
            self._contents = copy.copy(self._contents)
            self.folder = self._contents.folder = Path(tempfile.mkdtemp(prefix="pegasus-"))
            self._contents.absolute_folder = self.folder.absolute()
            remove_with(self)
            for name, content in files.items():
                (self.folder / name).parent.mkdir(exist_ok=True)
                (self.folder / name).write_bytes(content)

    def __repr__(self) -> str:
        summary = self._summary
        return f"<Result {summary.world!r}: victory {summary.value('victory'):.1%} of {summary.runs:,} runs>"


def contents_of(result: Result) -> "ResultContents":
    """Gives Pegasus's own code what a result holds. It is a function so that `Result` need not offer it to users."""
    return result._contents


def remove_with(result: Result) -> None:
    """Makes the result's folder a temporary one, which lasts as long as the `Result` does in this process."""
    folder, owner = result._contents.absolute_folder, os.getpid()

    def remove() -> None:
        if os.getpid() == owner:  # a forked process has a copy of the `Result`, but not of its folder
            shutil.rmtree(folder, ignore_errors=True)

    result._contents.is_temporary = True
    weakref.finalize(result, remove)


class ResultContents:
    """An opened result folder. The manifest and summary are read at once, and the world and tables on request."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder  # as the user wrote it, for messages
        self.absolute_folder = folder.absolute()  # for reading, even after the working directory has changed
        self.is_temporary = False
        self.earlier: Earlier | None = None  # the result that this one replaced, for the screen's "was 10%"
        self.manifest = folders.open_result(folder)
        try:
            self.summary = Summary.from_json(json.loads((folder / folders.SUMMARY).read_bytes()))
        except (FileNotFoundError, ValueError, LookupError, TypeError, AttributeError) as error:
            raise PegasusError(f"{folder}: its summary.json is missing or damaged ({error})") from None

    def load_world(self) -> World:
        self.refuse_if_replaced()
        path = self.absolute_folder / folders.WORLD
        if not path.is_file() or folders.is_edited(self.absolute_folder, self.manifest):
            raise PegasusError(f"{self.folder / folders.WORLD}: this is no longer the world that was played")
        # A world's plugins are needed only to play it again. If it has any, its strategies' names go unchecked.
        world = load.load(path, Origin(str(path), BASE, ()), None if self.manifest.plugins else vocabulary())
        return replace(world, policy=self.load_policy())

    def load_policy(self) -> Policy | None:
        if folders.POLICY not in self.manifest.files:
            return None
        path, shown = self.absolute_folder / folders.POLICY, self.folder / folders.POLICY
        if not path.is_file():
            raise PegasusError(f"{shown}: this is missing, and the expert's runs cannot be played again without it")
        policy = Policy.from_bytes(path.read_bytes(), str(shown))
        if policy.digest != self.manifest.policy_digest:
            raise PegasusError(f"{shown}: this is no longer the policy that the expert played by")
        return policy

    def read_table(self, table: str) -> "pd.DataFrame":
        self.refuse_if_replaced()
        frame: pd.DataFrame = store.read_table(self.manifest.parts(self.absolute_folder, table)).to_pandas()
        return frame

    def refuse_if_replaced(self) -> None:
        if folders.open_result(self.absolute_folder).id != self.manifest.id:
            raise PegasusError(f"{self.folder}: a later result has taken this one's place")
