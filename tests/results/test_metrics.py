"""Every metric against pandas and SciPy, over the stored tables."""

from collections import Counter

import pytest
from scipy import stats
from support.generated import ATTRIBUTES
from support.worlds import ADA, battle, places, play, world

import pegasus

RUNS = 3000


def share(flags):
    test = stats.binomtest(int(flags.sum()), len(flags))
    return test.statistic, *test.proportion_ci(method="wilson")


def mean(values, floor=0):
    spread = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return values.mean(), max(values.mean() - spread, floor), values.mean() + spread


def worked_out(result):
    runs, visits, heroes, events = result.runs.set_index("run"), result.visits, result.heroes, result.events

    def per_run(rows, column):
        return rows.groupby("run")[column].sum().reindex(runs.index, fill_value=0)

    for outcome in ("victory", "defeat", "stuck", "stalemate", "lost"):
        yield outcome, share(runs.outcome == outcome)
    for name in ("turns", "places", "items", "deaths", "retries", "minutes"):
        yield name, mean(runs[name])
    yield "turns-per-place", mean(runs.turns / runs.places)

    for place, here in visits.groupby("place", observed=True):
        entered = runs.loc[here.run.unique()]
        yield f"place.{place}.reached", share(runs.index.isin(entered.index))
        yield f"place.{place}.ended", share(runs.ended_at == place)
        yield f"place.{place}.lethality", share((entered.ended_at == place) & (entered.outcome == "defeat"))
        yield f"place.{place}.turns", mean(here.groupby("run").turns.sum())
        yield f"place.{place}.battles", mean(here.groupby("run").battle.sum())
        # No place of this level has a second battle, so its battles are independent.
        yield f"place.{place}.danger", share((entered.ended_at == place) & (entered.outcome == "defeat"))
    for (place, hero), rows in heroes.groupby(["place", "hero"], observed=True):
        for attribute in ATTRIBUTES:
            yield f"place.{place}.{hero}.{attribute}", mean(rows.groupby("run")[attribute].first())

    lives = events[events.attribute == "life"]
    blows = lives.assign(removed=-lives.groupby(["run", "target"]).value.diff()).query("event == 'damage'")
    for hero, rows in heroes.groupby("hero", observed=True):
        final = rows.groupby("run").last()
        yield f"hero.{hero}.survived", share(final.life > 0)
        yield f"hero.{hero}.dealt", mean(per_run(blows[blows.actor == hero], "removed"))
        yield f"hero.{hero}.taken", mean(per_run(blows[blows.target == hero], "removed"))
        for attribute in ATTRIBUTES:
            yield f"hero.{hero}.{attribute}", mean(final[attribute])

    yield "action.attack.used", mean(per_run(events.assign(struck=events.event == "damage"), "struck"))
    for item, rows in events.assign(used=events.event == "use").groupby("item", observed=True):
        yield f"item.{item}.found", mean(per_run(rows[rows.event == "find"], "amount"))
        yield f"item.{item}.used", mean(per_run(rows, "used"))


@pytest.fixture(scope="module")
def paper():
    return play(pegasus.load("example:paper", overrides="settings.movement=random"), RUNS)


def test_every_metric_and_interval(paper):
    expected = {name: pytest.approx(figures, rel=1e-9, abs=1e-12) for name, figures in worked_out(paper)}
    assert {name: tuple(paper[name]) for name in paper.metrics.index} == expected


def test_the_commonest_routes(paper):
    counts = Counter(tuple(rows) for _, rows in paper.visits.groupby("run").place)
    expected = [{"places": list(route), "runs": n, "share": n / RUNS} for route, n in counts.most_common(20)]
    assert paper.to_json()["routes"] == expected


def test_never_seen_in_ten_thousand_runs_is_below_four_in_ten_thousand():
    z = 1.959964
    assert play(world(ADA, places(a="")), 10_000)["defeat"] == (0, 0, pytest.approx(z**2 / (10_000 + z**2)))


def test_a_metric_that_no_run_observed_is_null():
    metrics = play(world(ADA, places(a="", b="")), 5).to_json()["metrics"]
    for name in ("lethality", "turns", "ada.life"):
        assert metrics[f"place.b.{name}"] == {"value": None, "low": None, "high": None}


def test_one_run_gives_a_mean_no_interval():
    assert play(world(ADA, places(a="")))["places"] == (1, None, None)


def test_a_large_mean_keeps_its_small_spread():
    _, low, high = play(battle({"ada": {"life": "1e12 + d2"}}, {}), 10_000)["hero.ada.life"]
    assert high - low == pytest.approx(2 * 1.96 * 0.5 / 100, rel=0.02)


def test_an_unknown_metric_gets_the_nearest(paper):
    with pytest.raises(KeyError, match="did you mean 'victory'"):
        paper["victroy"]
