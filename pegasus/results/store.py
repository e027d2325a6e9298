"""A result's Parquet tables: writes them, reads them, and makes their rows from the engine's records.

Each chunk of runs writes its own file, or *part*, of each table, so workers share nothing.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pyarrow as pa

from pegasus.engine.layout.codes import NONE, OUTCOMES, LogEvent, words
from pegasus.engine.layout.names import Names
from pegasus.engine.layout.rows import Array
from pegasus.errors import PegasusError
from pegasus.world.names import key

if TYPE_CHECKING:
    import pyarrow.parquet as pq

TABLES = ("runs", "visits", "heroes", "events")
_FIGHTER_COLUMNS = ("actor", "target")
_UNSTORED_COLUMNS = ("route",)


class Sink(Protocol):
    """Takes the next rows of each table."""

    def __call__(self, tables: Mapping[str, pa.Table], /) -> None: ...


@contextmanager
def chunk_writer(folder: Path, first_run: int) -> Iterator[Sink]:
    """Yields a sink for one chunk's rows. A part has a hidden name until it is whole, so pandas and DuckDB skip it."""
    name = _part_name(first_run)
    writers: dict[str, pq.ParquetWriter] = {}

    def write(tables: Mapping[str, pa.Table]) -> None:
        for table, rows in tables.items():
            # The first chunk writes even an empty part, so that a table without rows still has its columns.
            if table not in writers and (len(rows) or first_run == 1):
                (folder / table).mkdir(exist_ok=True)
                writers[table] = open_files.enter_context(_writer(folder / table / f".{name}.tmp", rows.schema))
            if len(rows):
                writers[table].write_table(rows)

    with ExitStack() as open_files:
        yield write
    for table in writers:
        (folder / table / f".{name}.tmp").replace(folder / table / name)


@contextmanager
def _writer(path: Path, schema: pa.Schema) -> Iterator["pq.ParquetWriter"]:
    import pyarrow.parquet as pq

    options = {"compression": "zstd", "write_statistics": ["run"]}
    if path.parent.name == "runs":  # there each run's number stands once, so a dictionary would only cost
        options["use_dictionary"] = [column for column in schema.names if column != "run"]
    with pa.OSFile(os.fsencode(path), "wb") as file, pq.ParquetWriter(file, schema, **options) as writer:
        yield writer


def read_table(parts: Sequence[Path]) -> pa.Table:
    """The parts as one table."""
    tables = []
    for part in parts:
        with _reading(part) as file:
            tables.append(file.read())
    return pa.concat_tables(tables)


def read_batches(parts: Sequence[Path], columns: Sequence[str] | None = None, from_run: int = 1) -> Iterator[Any]:
    """The rows in order of run, a few at a time. Parts that end before `from_run` are skipped."""
    started = sum(part.name <= _part_name(from_run) for part in parts)
    for part in parts[max(0, started - 1) :]:
        with _reading(part) as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, columns, use_threads=False)  # a group is too small to share


@contextmanager
def _reading(part: Path) -> Iterator["pq.ParquetFile"]:
    import pyarrow.parquet as pq

    try:
        with pa.OSFile(os.fsencode(part)) as file:
            yield pq.ParquetFile(file)
    except (pa.ArrowInvalid, OSError) as error:
        raise PegasusError(f"{part}: this part of the result is missing or damaged ({error})") from None


def chunk_parts(folder: Path, first_run: int) -> dict[str, Path]:
    """The parts that one chunk wrote, by table."""
    return {table: path for table in TABLES if (path := folder / table / _part_name(first_run)).is_file()}


def add_parts(folder: Path, first_run: int, parts: Mapping[str, bytes]) -> None:
    """Adds a chunk's parts that were written on another machine."""
    for table in parts.keys() & TABLES:
        (folder / table).mkdir(exist_ok=True)
        (folder / table / _part_name(first_run)).write_bytes(parts[table])


def parts_until(folder: Path, last_run: int) -> set[Path]:
    """The parts of every chunk that starts at or before that run."""
    parts = (path for table in TABLES for path in (folder / table).glob("part-*.parquet"))
    return {path for path in parts if path.name <= _part_name(last_run)}


def _part_name(first_run: int) -> str:
    return f"part-{first_run:013}.parquet"


class RecordConverter:
    """Turns the engine's records into Arrow tables, with names in place of codes."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._empty: dict[str, pa.Table] = {}  # kept for reuse, since most chunks of a long job record nothing
        places = _texts(names.places)
        self._dictionaries = {
            **dict.fromkeys(("place", "ended_at", "to"), places),
            "outcome": _texts(OUTCOMES),
            "event": _texts(words(LogEvent)),
            "hero": _texts(names.heroes),
            "action": _texts(names.actions),
            "status": _texts(names.statuses),
            "trigger": _texts(names.triggers),
            "option": _texts(names.option_ids),
            "item": _texts(names.items),
            "attribute": _texts(names.attributes),
        }

    def tables(self, records: Mapping[str, Array]) -> dict[str, pa.Table]:
        """The tables hold copies, so the engine may reuse its records at once."""
        return {table: self._table(table, records) for table in TABLES}

    def _table(self, table: str, records: Mapping[str, Array]) -> pa.Table:
        rows = records[table]
        if not len(rows) and table in self._empty:
            return self._empty[table]
        # A world's own attribute called `minutes` takes the place of the clock's column.
        left_out = (*_UNSTORED_COLUMNS, *(map(key, self._names.attributes) if table == "heroes" else ()))
        columns = {name: self._column(name, rows[name]) for name in rows.dtype.names or () if name not in left_out}
        if table == "events":
            of_quiet_trigger = rows["trigger"] >= len(self._names.triggers)
            columns["quiet"] = boolean_array(
                of_quiet_trigger
                | np.isin(rows["attribute"], self._names.quiet_attributes)
                | np.isin(rows["status"], self._names.quiet_statuses)
            )
        if table == "heroes":
            columns |= zip(self._names.attributes, map(_numbers, records["hero_values"].T), strict=True)
        return pa.table(columns) if len(rows) else self._empty.setdefault(table, pa.table(columns))

    def _column(self, name: str, values: Array) -> Any:
        if name in self._dictionaries:
            codes = values.astype(np.int32)
            if name == "trigger":
                codes[codes >= len(self._names.triggers)] -= len(self._names.triggers)  # see `Names.trigger`
            return pa.DictionaryArray.from_arrays(_numbers(codes, codes != NONE), self._dictionaries[name])
        if name in _FIGHTER_COLUMNS and not len(values):  # encoding would import `pyarrow.compute` for nothing
            return pa.DictionaryArray.from_arrays(_numbers(values.astype(np.int32)), _texts([]))
        if name in _FIGHTER_COLUMNS:
            codes = values.copy()
            coded = _numbers(codes, codes != NONE).dictionary_encode()
            fighters = _texts([self._names.fighter(code) for code in coded.dictionary.to_pylist()])
            return pa.DictionaryArray.from_arrays(coded.indices, fighters)
        if values.dtype == bool:
            return boolean_array(values)
        return _numbers(values, ~np.isnan(values) if values.dtype.kind == "f" else None)


# These make Arrow arrays from buffers because `pyarrow.array` imports pandas, which a run has no other use for.


def boolean_array(flags: Array) -> Any:
    return pa.Array.from_buffers(pa.bool_(), len(flags), [None, _bits(flags)])


def _numbers(values: Array, present: Array | None = None) -> Any:
    buffers = [None if present is None else _bits(present), pa.py_buffer(values.copy())]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _texts(texts: Sequence[str]) -> Any:
    encoded = [text.encode() for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(ends), pa.py_buffer(b"".join(encoded)))


def _bits(flags: Array) -> Any:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
