"""`compare`: what a change did, run for run.

This module decides which variants the user means. `variants.py` plays them and measures their differences, and
`screen.py` and `page.py` show those.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pegasus.errors import PegasusError
from pegasus.reporting.wording import other_overrides
from pegasus.results.manifest import is_result
from pegasus.results.metrics import match_metric_name, metrics_of
from pegasus.runner import Progress
from pegasus.stats import Estimate
from pegasus.tools import PathLike, as_list, study
from pegasus.tools.compare import screen
from pegasus.tools.compare.variants import ComparisonData, Variant, compare_variants
from pegasus.tools.load import Overrides, as_texts, is_folder, load, worlds_in
from pegasus.tools.result import Result, contents_of
from pegasus.tools.study.sampler import make_variant
from pegasus.version import FORMAT, VERSION
from pegasus.world.importers.table import is_table
from pegasus.world.load import with_sample
from pegasus.world.model import BASE, World
from pegasus.world.names import key
from pegasus.world.xml import outline

if TYPE_CHECKING:
    import pandas as pd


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
) -> "Comparison":
    """Compares worlds, stored results or one world's scenarios with the first of them, on the same dice.

    Args:
        *sources: Worlds and results, loaded or as paths. A world's file by itself stands for all its scenarios.
        scenarios: The scenarios to play of each world's file. With one file, a single scenario is set against `base`.
        overrides: Changes to every world, as for `load`. If there is only one variant, they are the change to compare.
        metrics: Metrics to show on the screen and the page, whether they moved or not.
        runs: The runs of each world. By default, those of the first stored result, or else of the first world.
        seed: The seed of each world, with the same default.
        out: A folder for the page, its charts and the JSON. Without one, nothing is written.
        workers: How many threads play. By default, one for each core.
        scheduler: The address of a Dask scheduler, to play on its cluster.
        progress: A function that is called with the runs done and the runs expected.

    Returns:
        A `Comparison` of each later variant with the first.

    Raises:
        PegasusError: There is nothing to compare, a variant does not load, a metric is unknown, a run fails, or `out`
            holds other files.

    Example:
        >>> pegasus.compare("example:tutorial", overrides={"ogre.life": 50}, scenarios="base", runs=200).verdicts
        {'ogre.life=50': 'easier'}
    """
    variants, shared_overrides = _choose_variants(list(_expand(sources)), as_list(scenarios), as_texts(overrides))
    _share_dice(variants, runs, seed)
    first = variants[0]
    known = first.stored.metrics if first.stored else metrics_of(first.world) if first.world else {}
    requested = tuple(dict.fromkeys(match_metric_name(metric, known) for metric in as_list(metrics)))
    with study.output_folder(out, "compare") as folder:
        with study.open_sampler(workers, scheduler, progress) as sampler:
            data = compare_variants(variants, requested, shared_overrides, sampler)
        comparison = Comparison(data, None if out is None else Path(out))
        if folder:
            from pegasus.tools.compare import page

            study.save_json(folder, "compare", comparison.to_json())
            study.save_page(folder, page.render(data))
    return comparison


class Comparison:
    """What `compare` returns: how each variant differs from the first. `str()` gives the command's screen.

    Attributes:
        verdicts: `"easier"`, `"harder"` or `"no clear change"`, by the label of each variant after the first.
        differences: A frame of the change in every metric.
        folder: Where the page was written, or `None`.

    Example:
        >>> comparison = pegasus.compare("example:tutorial", runs=200)
        >>> comparison.verdicts
        {'easy': 'easier'}
        >>> print(comparison.differences.loc[("easy", "victory"), "low"] > 0)
        True
    """

    def __init__(self, data: ComparisonData, folder: Path | None) -> None:
        self._data, self.folder = data, folder
        self.verdicts = {variant.label: variant.verdict for variant in data.variants[1:]}

    @property
    def differences(self) -> "pd.DataFrame":
        """A row for each variant and metric: `before`, `after`, and the difference's `value`, `low` and `high`."""
        import pandas as pd

        first, *others = self._data.variants
        rows = {
            (other.label, name): (first.summary.metrics[name].value, other.summary.metrics[name].value, *difference)
            for other in others
            for name, difference in other.differences.items()
        }
        index = pd.MultiIndex.from_tuples(list(rows), names=["variant", "metric"])
        return pd.DataFrame(list(rows.values()), index, ["before", "after", *Estimate._fields], dtype=float)

    def to_json(self) -> dict[str, Any]:
        """The document that `pegasus compare --json` prints."""
        results = [variant.summary.to_json() | {"label": variant.label} for variant in self._data.variants]
        for result, variant in zip(results[1:], self._data.variants[1:], strict=True):
            differences = {name: difference._asdict() for name, difference in variant.differences.items()}
            result |= {"differences": differences, "paired": variant.why_unpaired is None, "verdict": variant.verdict}
        return {"format": FORMAT, "results": results}

    def __str__(self) -> str:
        return "\n".join(screen.lines(self._data))


def folder_for(first_source: str) -> Path:
    """Where the command writes if it is given no `--out`. The name comes from the first world, result or folder."""
    if is_folder(first_source):
        return Path("reports", f"{Path(first_source).resolve().name}-compare")
    return study.folder_for(load(first_source), "compare")


def is_playtests(source: PathLike) -> bool:
    """Whether the path is a table's. The name alone does not say, since a world or a result may have any."""
    return is_table(Path(source)) and not is_folder(os.fspath(source)) and outline(Path(source))[:1] != ["world"]


def _expand(sources: Iterable[World | Result | PathLike]) -> Iterator[World | Result | str]:
    """Opens each path that is a stored result, and turns each other path into the world files that it stands for."""
    for source in sources:
        if isinstance(source, World | Result):
            yield source
        elif is_result(Path(source)):
            yield Result(source)
        elif is_playtests(source):
            raise PegasusError(f"{os.fspath(source)}: to compare a world with playtests, call compare_playtests")
        else:
            yield from worlds_in(os.fspath(source))


def _choose_variants(
    sources: Sequence[World | Result | str], scenarios: list[str], overrides: tuple[str, ...]
) -> tuple[list[Variant], tuple[str, ...]]:
    """Returns the variants, each with a label of its own, and the changes that were made to all their worlds."""
    one_source = len(sources) == 1
    if scenarios and not any(isinstance(source, str) for source in sources):
        raise PegasusError("a scenario can be chosen only for a world's file, and these are played or loaded already")
    if one_source and isinstance(sources[0], str) and len(scenarios) < 2 and BASE not in map(key, scenarios):
        scenarios = [BASE, *(scenarios or load(sources[0]).scenarios)]
    variants = [variant for source in sources for variant in _variants_of(source, scenarios or [BASE], one_source)]
    if len(variants) == 1 and overrides:
        [before] = variants
        world = sources[0].world if isinstance(sources[0], Result) else before.world
        # Beside other overrides, a player says who plays both sides. By itself, it is the change.
        changes = other_overrides(overrides) or overrides
        if before.world and not before.stored:
            before.world = make_variant(before.world, [each for each in overrides if each not in changes])
        label = ", ".join(overrides if before.stored else changes)
        return [before, Variant(label, world and make_variant(world, overrides))], ()
    if len(variants) < 2:
        raise PegasusError("there is nothing to compare with; name a second world or result, a --scenario or a --set")
    if overrides and all(variant.stored for variant in variants):
        raise PegasusError("--set cannot change a stored result; name its world.xml instead")
    labels: set[str] = set()
    for position, variant in enumerate(variants, 1):
        if overrides and variant.world and not variant.stored:
            variant.world = make_variant(variant.world, overrides)
        if variant.label in labels:
            variant.label += f" ({position})"
        labels.add(variant.label)
    return variants, tuple(other_overrides(overrides))


def _variants_of(source: World | Result | str, scenarios: Sequence[str], one_source: bool) -> Iterator[Variant]:
    """A label names the world's file only if there are other sources to tell it from."""
    if isinstance(source, Result):
        yield _stored_variant(source)
        return
    for world in [source] if isinstance(source, World) else (load(source, scenario=name) for name in scenarios):
        origin = world.origin
        changes = ", ".join(origin.overrides if origin.scenario == BASE else (origin.scenario, *origin.overrides))
        if one_source:
            yield Variant(changes or BASE, world)
        else:
            yield Variant(f"{origin.file} ({changes})" if changes else origin.file, world)


def _stored_variant(result: Result) -> Variant:
    label, summary = str(result.folder), contents_of(result).summary
    try:
        world = with_sample(result.world, summary.runs, summary.seed)
    except PegasusError as error:
        return Variant(label, None, summary, f"{label} cannot be played again ({error})")
    other_version = f"{label} was made by Pegasus {summary.pegasus}" if summary.pegasus != VERSION else None
    return Variant(label, world, summary, other_version)


def _share_dice(variants: Sequence[Variant], runs: int | None, seed: int | None) -> None:
    """Gives every world these runs and this seed: by default the first stored result's, or else the first world's."""
    stored = (variant.stored for variant in variants if variant.stored)
    default = next(stored, None) or next(variant.world.settings for variant in variants if variant.world)
    runs = default.runs if runs is None else runs
    seed = default.seed if seed is None else seed
    for variant in variants:
        if variant.world and not variant.stored:
            # A world's own seed is not set again, or the command to replay a run would gain a needless `--seed`.
            variant.world = with_sample(variant.world, runs, None if seed == variant.world.settings.seed else seed)
