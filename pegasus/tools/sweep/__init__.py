"""`sweep`."""

import json
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from contextlib import ExitStack
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from pegasus.reporting.escaping import as_csv
from pegasus.results.summary import Setting, Summary
from pegasus.tools import study
from pegasus.tools.result import PathLike
from pegasus.tools.study.sampler import Progress
from pegasus.tools.study.vary import Vary, setting
from pegasus.tools.sweep import screen
from pegasus.tools.sweep.grid import Grid, Swept
from pegasus.version import FORMAT
from pegasus.world.model import World

if TYPE_CHECKING:
    import pandas as pd


class Sweep:
    """The figures of a grid of variants. `str()` gives the command's screen."""

    def __init__(self, found: Swept, folder: Path | None, document: TextIO) -> None:
        self._found, self.folder, self._document = found, folder, document
        weakref.finalize(self, document.close)

    @property
    def table(self) -> "pd.DataFrame":
        """A row for each variant and chosen metric: a column for each path, `metric`, `value`, `low` and `high`."""
        import pandas as pd

        header, *rows = self._rows()
        return pd.DataFrame(rows, columns=header).astype(dict.fromkeys(("value", "low", "high"), float))

    def to_json(self) -> dict[str, Any]:
        """Every metric of every variant. Until this is called they take no memory."""
        self._document.seek(0)
        document: dict[str, Any] = json.load(self._document)
        return document

    def _copy_json(self, stream: TextIO) -> None:
        self._document.seek(0)
        shutil.copyfileobj(self._document, stream)

    def _rows(self) -> Iterable[list[Any]]:
        found = self._found
        yield [*map(screen.column, found.axes), "metric", "value", "low", "high", "runs"]
        for variant, point in enumerate(found.points()):
            for at, measure in enumerate(found.measures):
                yield [*map(setting, point), measure.name, *found.estimate(variant, at), found.played.runs]

    def __str__(self) -> str:
        return "\n".join(screen.screen(self._found))


def sweep(
    world: World | PathLike,
    vary: Vary,
    *,
    metrics: Iterable[str] = ("victory",),
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Plays every combination of these values, on the same dice. With `out`, it writes a page and a CSV file there.

    `vary` is written as for `--vary` (`["boss.life=200..260:20"]`), or maps paths to such a text or to their values.
    """
    metrics = [metrics] if isinstance(metrics, str) else list(metrics)
    grid = Grid(study.sampled(world, runs, seed), vary, metrics or ["victory"])
    with study.staged(out, "sweep") as folder, ExitStack() as on_failure:
        document = on_failure.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
        before = chain([f'{{"format": {FORMAT}, "results": [\n'], repeat(",\n"))

        def keep(point: dict[str, Setting], summary: Summary) -> None:
            document.write(next(before) + json.dumps(summary.to_json() | {"set": point}))

        with study.sampling(workers, scheduler, progress) as sampler:
            found = grid.play(sampler, keep)
        document.write("\n]}\n")
        swept = Sweep(found, None if out is None else Path(out), document)
        on_failure.pop_all()
        if folder:
            from pegasus.tools.sweep import page

            with (folder / "sweep.json").open("w", encoding="ascii") as copy:
                swept._copy_json(copy)
            (folder / "sweep.csv").write_bytes(as_csv(swept._rows()))
            study.save_page(folder, page.of_sweep(found))
    return swept
