"""Today's code offers all that each release offered, and gives its figures. record.py makes the records."""

import json
import math

import pytest
from release.figures import figures
from release.record import HERE, describe


def each(pattern):
    paths = sorted(HERE.glob(pattern))
    return pytest.mark.parametrize("path", paths, ids=[f"{path.parts[-3]}-{path.stem}" for path in paths])


def agree(released, today):
    """SciPy's versions differ in the last bits. A count that is out by one moves a figure by far more."""
    if released is None or today is None:
        return released is today
    return math.isclose(released, today, rel_tol=1e-12, abs_tol=1e-13)


def test_the_first_record_is_whole():
    first = HERE / "format-1"
    assert {path.stem for path in first.glob("surface/*.json")} == {
        "names",
        "objects",
        "strategies",
        "flags",
        "outputs",
    }
    assert len(list(first.glob("figures/*.json"))) == 7


@each("*/surface/*.json")
def test_all_that_a_release_offered_is_still_offered(path):
    today, lost = describe(path.stem), []
    for subject, traits in json.loads(path.read_bytes()).items():
        if subject not in today:
            lost.append(f"{subject} is gone")
        elif missing := [trait for trait in traits if trait not in today[subject]]:
            lost.append(f"{subject} has lost {missing}, and is now {today[subject]}")
    if lost:
        pytest.fail("\n".join(lost), pytrace=False)


@each("*/figures/*.json")
def test_a_released_world_keeps_its_figures(path):
    today, moved = dict(figures(path.parents[1] / "worlds" / path.stem / "world.xml")), []
    for name, released in json.loads(path.read_bytes()).items():
        if name not in today:
            moved.append(f"{name} is gone")
        elif isinstance(released, dict):
            moved += [f"{name}: {column} differs" for column in released if today[name].get(column) != released[column]]
        elif not all(map(agree, released, today[name])):
            moved.append(f"{name} was {released}, and is now {today[name]}")
    if moved:
        pytest.fail("\n".join(moved), pytrace=False)
