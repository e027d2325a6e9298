import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from pegasus.strategies.registry import STRATEGIES

settings.register_profile("quick", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("long", settings.get_profile("quick"), derandomize=False, max_examples=5000)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--update-golden", action="store_true", help="Write the golden playthroughs anew.")


def pytest_configure(config):
    gc.set_threshold(100_000)  # as the command does; Numba's heap is slow to search
    # In this process a bad index raises. `support.commands.start` runs the engine as users get it.
    os.environ["NUMBA_BOUNDSCHECK"] = "1"
    os.environ["PEGASUS_CACHE_DIR"] = str(config.rootpath / ".engine_cache")


def pytest_collection_modifyitems(items):
    """One process compiles engines of its own, rather than wait while another compiles the one that they share."""
    items.sort(key=lambda test: "compiles_once" not in test.name)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _no_plugins(monkeypatch):
    """Plugins load for the whole process."""
    for kind, named in STRATEGIES.items():
        monkeypatch.setitem(STRATEGIES, kind, dict(named))


@pytest.fixture(autouse=True)
def _no_charts_unless_named(monkeypatch):
    monkeypatch.setattr("pegasus.reporting.charts.choice.DEFAULT", ())
    monkeypatch.setattr("pegasus.cli.options.cores", lambda: 1)  # a second process for them would be slow to start


@pytest.fixture
def quick_learning(monkeypatch, tmp_path):
    """A tenth of the practice, which is plenty for a tiny world. What it learns stays out of the shared cache."""
    monkeypatch.setattr("pegasus.players.learner._CHOICES_PER_CHOICE", 5_000)
    monkeypatch.setattr("pegasus.players.learner._FEWEST_CHOICES", 80_000)
    monkeypatch.setattr("pegasus.players.learner._MOST_WORK", 20_000_000)
    monkeypatch.setattr("pegasus.players.learner._ENOUGH_RUNS", 500)
    monkeypatch.setattr("pegasus.runner.policies.cache_folder", lambda: tmp_path / "cache")
