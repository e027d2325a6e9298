"""`sweep`: how the metrics depend on some values, found by playing every combination of them."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from pegasus.reporting.escaping import as_csv
from pegasus.results.summary import Summary
from pegasus.runner import Progress
from pegasus.tools import PathLike, as_list, study
from pegasus.tools.load import open_world
from pegasus.tools.study.vary import Vary
from pegasus.tools.sweep import screen
from pegasus.tools.sweep.grid import SweepData, VariantGrid
from pegasus.version import FORMAT
from pegasus.world.model import World
from pegasus.world.values import Setting, as_setting

if TYPE_CHECKING:
    import pandas as pd


def sweep(
    world: World | PathLike,
    vary: Vary,
    *,
    metrics: Iterable[str] = ("victory",),
    scenarios: Iterable[str] = (),
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Sweep":
    """Plays every combination of some values, all on the same dice.

    Args:
        world: A loaded world, or what `load` takes.
        vary: Texts as for `--vary`, such as `["boss.life=200..260:20"]`, or a mapping from each path to its values,
            given as such a text or as a list.
        metrics: The metrics for the table, the screen, the charts and the CSV file. The JSON has every metric.
        scenarios: The scenarios in which to play each combination. By default, the one that the world was loaded with.
        runs: The runs of each variant. By default, the world's setting.
        seed: The seed of the dice. By default, the world's setting.
        out: A folder for the page, its charts, the CSV file and the JSON. Without one, nothing is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        A `Sweep` with the figures of every variant.

    Raises:
        PegasusError: A path, metric or scenario is unknown, a variant does not load, there are over 10,000 variants, a
            run fails, or `out` holds other files.

    Example:
        >>> table = pegasus.sweep("example:tutorial", "ogre.life=80..120:20", runs=100).table
        >>> table["ogre.life"].tolist()
        [80, 100, 120]
    """
    grid = VariantGrid(open_world(world, runs, seed), as_list(scenarios), vary, as_list(metrics) or ["victory"])
    with study.output_folder(out, "sweep") as folder, ExitStack() as on_failure:
        # Every metric of every variant may not fit in memory, so the JSON goes to a file as each variant ends.
        json_file = on_failure.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
        prefixes = chain([f'{{"format": {FORMAT}, "results": [\n'], repeat(",\n"))

        def append_result(settings: dict[str, Setting], summary: Summary) -> None:
            json_file.write(next(prefixes) + json.dumps(summary.to_json() | {"set": settings}))

        with study.open_sampler(workers, scheduler, progress) as sampler:
            data = grid.play(sampler, append_result)
        json_file.write("\n]}\n")
        result = Sweep(data, None if out is None else Path(out), json_file)
        on_failure.pop_all()  # the result closes the file from now on
        if folder:
            from pegasus.tools.sweep import page

            with (folder / "sweep.json").open("w", encoding="ascii") as stream:
                write_json(result, stream)
            (folder / "sweep.csv").write_bytes(as_csv(_csv_rows(data)))
            study.save_page(folder, page.render(data))
    return result


class Sweep:
    """What `sweep` returns: the figures of a grid of variants. `str()` gives the command's screen.

    Attributes:
        table: A frame with the rows of `sweep.csv`.
        folder: Where the page was written, or `None`.

    Example:
        >>> sweep = pegasus.sweep("example:tutorial", {"ogre.attack": [8, 12]}, runs=100)
        >>> list(sweep.table)
        ['ogre.attack', 'metric', 'value', 'low', 'high', 'runs']
        >>> [result["set"] for result in sweep.to_json()["results"]]
        [{'ogre.attack': 8}, {'ogre.attack': 12}]
    """

    def __init__(self, data: SweepData, folder: Path | None, json_file: TextIO) -> None:
        self._data, self.folder, self._json_file = data, folder, json_file
        weakref.finalize(self, json_file.close)

    @property
    def table(self) -> "pd.DataFrame":
        """The rows of `sweep.csv`: one for each variant and chosen metric."""
        import pandas as pd

        header, *rows = _csv_rows(self._data)
        return pd.DataFrame(rows, columns=header).astype(dict.fromkeys(("value", "low", "high"), float))

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus sweep --json` prints. It has every metric, and stays on disk until asked for."""
        self._json_file.seek(0)
        document: dict[str, Any] = json.load(self._json_file)
        return document

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))


def write_json(result: Sweep, stream: TextIO) -> None:
    """Copies a sweep's JSON to a stream, without holding it all in memory as `to_json` must."""
    result._json_file.seek(0)
    shutil.copyfileobj(result._json_file, stream)


def _csv_rows(data: SweepData) -> Iterator[list[Any]]:
    """The column for several scenarios comes last, so that the others stay where a program expects them."""
    paths = len(data.axes)
    headings = [heading for heading, _ in data.columns]
    yield [*headings[-paths:], "metric", "value", "low", "high", "runs", *headings[:-paths]]
    for variant, values in enumerate(data.combinations()):
        for metric, measure in enumerate(data.measures):
            figures = *data.estimate(variant, metric), data.sample.runs
            yield [*map(as_setting, values[-paths:]), measure.name, *figures, *values[:-paths]]
