"""`compare`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.results.manifest import is_result
from pegasus.results.metrics import metrics_of, spelling
from pegasus.stats import UNKNOWN
from pegasus.tools import study
from pegasus.tools.compare import screen, variants
from pegasus.tools.compare.variants import Compared, Entrant
from pegasus.tools.load import Overrides, as_texts, load, worlds_in
from pegasus.tools.result import PathLike, Result
from pegasus.tools.study.sampler import Progress, variant
from pegasus.version import FORMAT, VERSION
from pegasus.world.load import with_sample
from pegasus.world.model import BASE, World
from pegasus.world.names import key

if TYPE_CHECKING:
    import pandas as pd


class Comparison:
    """What each variant changes from the first. `str()` gives the command's screen."""

    def __init__(self, found: Compared, folder: Path | None) -> None:
        self._found, self.folder = found, folder
        self.verdicts = {each.label: each.verdict for each in found.variants[1:]}

    @property
    def differences(self) -> "pd.DataFrame":
        """By variant and metric: `before`, `after`, and the difference's `value`, `low` and `high`."""
        import pandas as pd

        first, *others = self._found.variants
        rows = {
            (each.label, name): (first.summary.metrics[name].value, each.summary.metrics[name].value, *difference)
            for each in others
            for name, difference in each.differences.items()
        }
        index = pd.MultiIndex.from_tuples(list(rows), names=["variant", "metric"])
        return pd.DataFrame(list(rows.values()), index, ["before", "after", *UNKNOWN._fields], dtype=float)

    def to_json(self) -> dict[str, Any]:
        results = [each.summary.to_json() | {"label": each.label} for each in self._found.variants]
        for result, each in zip(results[1:], self._found.variants[1:], strict=True):
            differences = {name: difference._asdict() for name, difference in each.differences.items()}
            result |= {"differences": differences, "paired": each.unpaired is None, "verdict": each.verdict}
        return {"format": FORMAT, "results": results}

    def __str__(self) -> str:
        return "\n".join(screen.screen(self._found))


def compare(
    *sources: World | Result | PathLike,
    scenarios: Iterable[str] = (),
    overrides: Overrides = (),
    metrics: Iterable[str] = (),
    runs: int | None = None,
    seed: int | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Compares worlds, stored results or one world's scenarios with the first of them, on the same dice.

    `overrides` apply to every world; if there is only one variant, they are the change to compare. `metrics` are shown
    on the screen and the page whether they moved or not. With `out`, it writes a page there.
    """
    entrants, shared = _entrants(list(_opened(sources)), _listed(scenarios), as_texts(overrides))
    _share_dice(entrants, runs, seed)
    first = entrants[0]
    known = first.summary.metrics if first.summary else metrics_of(first.world) if first.world else {}
    asked = tuple(dict.fromkeys(spelling(metric, known) for metric in _listed(metrics)))
    with study.staged(out, "compare") as folder:
        with study.sampling(workers, scheduler, progress) as sampler:
            found = replace(variants.compare(entrants, asked, sampler), overrides=shared)
        comparison = Comparison(found, None if out is None else Path(out))
        if folder:
            from pegasus.tools.compare import page

            study.save_json(folder, "compare", comparison.to_json())
            study.save_page(folder, page.of_comparison(found))
    return comparison


def _listed(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _opened(sources: Iterable[World | Result | PathLike]) -> Iterator[World | Result | str]:
    for source in sources:
        if isinstance(source, World | Result):
            yield source
        else:
            yield from [Result(source)] if is_result(Path(source)) else worlds_in(os.fspath(source))


def _entrants(
    sources: Sequence[World | Result | str], scenarios: list[str], overrides: tuple[str, ...]
) -> tuple[list[Entrant], tuple[str, ...]]:
    """The variants, and the overrides that they share."""
    alone = len(sources) == 1
    if scenarios and not any(isinstance(source, str) for source in sources):
        raise PegasusError("a scenario can be chosen only for a world's file, and these are played or loaded already")
    if alone and isinstance(sources[0], str) and len(scenarios) < 2 and BASE not in map(key, scenarios):
        scenarios = [BASE, *(scenarios or load(sources[0]).scenarios)]
    entrants = [entrant for source in sources for entrant in _variants(source, scenarios or [BASE], alone)]
    if len(entrants) == 1 and overrides:
        [before] = entrants
        world = sources[0].world if isinstance(sources[0], Result) else before.world
        return [before, Entrant(", ".join(overrides), world and variant(world, overrides))], ()
    if len(entrants) < 2:
        raise PegasusError("there is nothing to compare with; name a second world or result, a --scenario or a --set")
    if overrides and all(entrant.summary for entrant in entrants):
        raise PegasusError("--set cannot change a stored result; name its world.xml instead")
    labels: set[str] = set()
    for position, entrant in enumerate(entrants, 1):
        if overrides and entrant.world and not entrant.summary:
            entrant.world = variant(entrant.world, overrides)
        entrant.label += f" ({position})" * (entrant.label in labels)
        labels.add(entrant.label)
    return entrants, overrides


def _variants(source: World | Result | str, scenarios: Sequence[str], alone: bool) -> Iterator[Entrant]:
    if isinstance(source, Result):
        yield _stored(source)
        return
    for world in [source] if isinstance(source, World) else (load(source, scenario=name) for name in scenarios):
        origin = world.origin
        changes = ", ".join([*[origin.scenario] * (origin.scenario != BASE), *origin.overrides])
        yield Entrant((changes or BASE) if alone else origin.file + f" ({changes})" * bool(changes), world)


def _stored(result: Result) -> Entrant:
    label, summary = str(result.folder), result._summary
    try:
        world = with_sample(result.world, summary.runs, summary.seed)
    except PegasusError as error:
        return Entrant(label, None, summary, f"{label} cannot be played again ({error})")
    older = f"{label} was made by Pegasus {summary.pegasus}" if summary.pegasus != VERSION else None
    return Entrant(label, world, summary, older)


def _share_dice(entrants: Sequence[Entrant], runs: int | None, seed: int | None) -> None:
    """Worlds take the runs and seed of the first stored result, or else of the first world."""
    stored = (each.summary for each in entrants if each.summary)
    sample = next(stored, None) or next(each.world.settings for each in entrants if each.world)
    for entrant in entrants:
        if entrant.world and not entrant.summary:
            own = entrant.world.settings.seed
            wanted = sample.seed if seed is None else seed
            entrant.world = with_sample(
                entrant.world, sample.runs if runs is None else runs, None if wanted == own else wanted
            )
