"""The findings that say why runs fail: where parties are wiped out or get stuck, and what does it."""

from collections import Counter
from collections.abc import Iterator

from pegasus.reporting import analysis, danger, defeats, obstacles
from pegasus.reporting.locks import conditions_of
from pegasus.reporting.reader import ResultReader
from pegasus.reporting.wording import Finding, average, joined, plural, rough_percent

_MIN_RUNS = 20  # with fewer runs on either side, a comparison is mostly noise
_MIN_SHARE = 0.1  # a place or an obstacle with less than this share of an outcome's runs is not singled out
_MAX_PLACES = 10  # those with the most defeats are searched for an item that the fallen lacked
_MAX_LACKS, _MAX_OBSTACLES = 3, 3


def wipes(result: ResultReader) -> Iterator[Finding]:
    """Says where most defeats happen and which place is the most dangerous. In a campaign, the danger comes first."""
    if not danger.by_place(result):
        yield Finding("No party is wiped out.", "")
        return
    endings, most_dangerous = result.endings_by_place("defeat"), next(iter(danger.by_place(result)))
    most_defeats = next((id for id, count in endings.items() if count >= _MIN_SHARE * sum(endings.values())), None)
    if danger.is_campaign(result):
        yield from _danger_in_a_campaign(result)
        yield from _why_parties_fall(result, most_dangerous)
        if endings:
            yield _where_runs_end(result, endings, "defeats", "happen")
        return
    if endings:
        headline, detail = _where_runs_end(result, endings, "defeats", "happen")
        if most_defeats:
            detail = f"It {danger.by_place(result)[most_defeats].sentence}. {detail}".strip()
        yield Finding(headline, detail)
    if most_defeats:
        yield from _why_parties_fall(result, most_defeats)
    if most_dangerous != most_defeats:
        headline = f"{result.place_names[most_dangerous]} {danger.by_place(result)[most_dangerous].sentence}."
        reached = result.summary.value(f"place.{most_dangerous}.reached")
        yield Finding(headline, f"It is entered in {rough_percent(reached)} of runs.")
        if not most_defeats:
            yield from _why_parties_fall(result, most_dangerous)


def _danger_in_a_campaign(result: ResultReader) -> Iterator[Finding]:
    ranked, names = danger.by_place(result), result.place_names

    def finding(headline: str, detail: str) -> Finding:
        return Finding(headline, detail) if danger.counts_battles(result) else result.from_sample(headline, detail)

    worst, *rest = ranked
    detail = f"Next comes {names[rest[0]]}, which {ranked[rest[0]].sentence}." if rest else ""
    yield finding(f"The most dangerous place is {names[worst]}: it {ranked[worst].sentence}.", detail)
    commonest = max(ranked, key=lambda id: danger.wipes_per_run(result, id))
    if commonest != worst and ranked[commonest].per_battle:
        count, battles = danger.wipes_per_run(result, commonest), danger.battles(result)[commonest]
        yield finding(
            f"The most wipes happen in {names[commonest]}: {average(count, 1)} in a mean run.",
            f"A party that enters it fights {average(battles, 1)} battles there.",
        )


def lacking_items(result: ResultReader) -> Iterator[Finding]:
    """Names the items without which clearly more parties fall. Where they retry, a run's end does not tell."""
    if not result.sample_size or result.summary.value("retries"):
        return
    clear = [
        lack
        for lack in defeats.lacks(result, list(result.endings_by_place("defeat"))[:_MAX_PLACES])
        if lack.got_by_without.runs
        and lack.got_by_with.runs
        and lack.got_by_with.interval[0] - lack.got_by_without.interval[1] >= analysis.MIN_GAP
    ]
    for item, place, falls_in, without, having in clear[:_MAX_LACKS]:
        where = "there" if falls_in == place else f"in {result.place_names[falls_in]}"
        yield result.from_sample(
            f"Without {result.labels.items[item]}, {rough_percent(1 - without.share)} of the parties that enter "
            f"{result.place_names[place]} fall {where}.",
            f"Of those that have found it by then, {rough_percent(1 - having.share)} do.",
        )


def unfinished_runs(result: ResultReader) -> Iterator[Finding]:
    """Lost runs are left out, since it says little where their moves happened to run out."""
    if endings := result.endings_by_place("stuck"):
        yield from _why_parties_are_stuck(result)
        yield _where_runs_end(result, endings, "stuck runs", "end")
    if endings := result.endings_by_place("stalemate"):
        yield _where_runs_end(result, endings, "stalemates", "happen")


def _why_parties_are_stuck(result: ResultReader) -> Iterator[Finding]:
    counts, runs = obstacles.count_obstacles(result)
    world = result.world
    for (place, exit, lacking), count in counts.most_common(_MAX_OBSTACLES):
        if count < _MIN_SHARE * runs:
            return
        start, end = (result.place_names[world.places[each].id] for each in (place, exit.to))
        who, way = f"{rough_percent(count / runs)} of stuck parties", f"the way from {start} to {end}"
        details = [f"From the first {plural(runs, 'stuck run')}."] if runs < result.summary.count("stuck") else []
        if lacking:
            headline = f"{who} lack {joined([world.items[item].name for item in lacking])}, for {way}."
        else:
            headline = f"{who} are held up by the condition on {way}."
            has_keys = "They have what its lock needs, but it" if exit.lock or world.places[exit.to].lock else "It"
            details.insert(0, f"{has_keys} depends on {conditions_of(world, exit)}.")
        yield Finding(headline, " ".join(details))


def _where_runs_end(result: ResultReader, endings: dict[str, int], noun: str, verb: str) -> Finding:
    (worst, most), *rest = endings.items()
    total, names = sum(endings.values()), result.place_names
    if most / total < _MIN_SHARE:
        headline = f"The {noun} {verb} all over: in {len(endings):,} places."
        return Finding(headline, f"The most, {rough_percent(most / total)}, are in {names[worst]}.")
    detail = ""
    if rest:
        second, count = rest[0]
        detail = f"Next comes {names[second]}, with {rough_percent(count / total)} of {noun}."
    return Finding(f"{rough_percent(most / total)} of {noun} {verb} in {names[worst]}.", detail)


def _why_parties_fall(result: ResultReader, place: str) -> Iterator[Finding]:
    if not result.sample_size:
        return
    yield from _killers(result, place)
    # Where parties retry, the last arrival need not be the one on which they were wiped out.
    life = None if result.summary.value("retries") else defeats.life_on_arrival(result, place, _MIN_RUNS)
    if life and life.fallen < 0.9 * life.others:
        headline = f"Parties that fall in {result.place_names[place]} arrive weaker."
        fallen, others = average(life.fallen, 1), average(life.others, 1)
        yield result.from_sample(headline, f"They come with {fallen} life on average, and the rest with {others}.")


def _killers(result: ResultReader, place: str) -> Iterator[Finding]:
    deaths = defeats.causes_of_death(result, place)
    if not deaths:
        return
    by_killer: Counter[str] = Counter()
    for cause, count in deaths.items():
        by_killer[cause.name] += count
    (killer, kills), *runner_up = by_killer.most_common(2)
    details = []
    by_action = Counter({cause.action: count for cause, count in deaths.items() if cause.name == killer})
    action, count = by_action.most_common(1)[0]
    if action and len(by_action) > 1:
        details.append(f"The last blow is {action} for {rough_percent(count / kills)} of those.")
    details += [f"{rough_percent(count / deaths.total())} fall to {name}." for name, count in runner_up]
    share, name = rough_percent(kills / deaths.total()), result.place_names[place]
    yield result.from_sample(f"{share} of the heroes who die in {name} fall to {killer}.", " ".join(details))
