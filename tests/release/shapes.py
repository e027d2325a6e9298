"""The sample world, and the shapes of the JSON, CSV and Parquet that Pegasus makes of it."""

import csv
import json
import re
import shutil
from collections import defaultdict
from pathlib import Path

import pyarrow.parquet as pq

SAMPLE = Path(__file__).parent / "sample"
DIVIDES_BY_ZERO = "bite.damage.amount=1/(d1-1)"
# The keys inside these are the user's metrics, scenarios, paths or outcomes, so `*` stands for them all.
NAMED_BY_USER = {"metrics", "differences", "scenarios", "set", "targets", "examples"}
JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "text", list: "list", dict: "object"}


def copy_sample():
    shutil.copytree(SAMPLE, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))


def json_shape(name, document):
    """Each key's path, with the type of its values. Any value may be null, so null is not a type here."""
    types = defaultdict(set)
    for path, value in _walk("", json.loads(json.dumps(document))):
        types[path] |= set() if value is None else {JSON_TYPES[type(value)]}
    for path, found in types.items():
        if "number" in found:
            found.discard("integer")
        yield f"{name} {path or '.'}", [" or ".join(sorted(found))] if found else []


def _walk(path, value):
    yield path, value
    if isinstance(value, list):
        for item in value:
            yield from _walk(f"{path}[]", item)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _walk(f"{path}.{'*' if path.rpartition('.')[2] in NAMED_BY_USER else key}", item)


def file_shape(path):
    name = path.as_posix()
    if path.suffix == ".json":
        yield from json_shape(name, json.loads(path.read_bytes()))
    elif path.suffix == ".csv":
        header = next(csv.reader(path.read_text("utf-8-sig").splitlines()))
        for position, column in enumerate(header, 1):
            yield f"{name} [{column}]", [f"column {position}"]
    elif path.suffix == ".parquet":
        for column in pq.read_schema(path):
            # How a column is encoded, and in how many bits, makes no difference to a query.
            stored_as = str(getattr(column.type, "value_type", column.type))
            yield f"{path.parent.as_posix()}/*.parquet [{column.name}]", [re.sub(r"\d+", "", stored_as)]
    else:
        yield name, []
