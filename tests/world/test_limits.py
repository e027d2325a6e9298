"""Past each limit comes a refusal, and not a long wait or a machine out of memory."""

import os
import re
import sys
from collections import Counter

import pytest
from support.commands import start
from support.manual import PAGES
from support.tables import bestiary, repacked, workbook
from support.worlds import ADA, ARENA, problems, tag, world, write

import pegasus
from pegasus.world import limits

MEMORY, CPU_SECONDS = 2**30, 30  # caps that a runaway would meet; `make bench` has the targets
HEADER = ["name", "life"]
LAUGHS = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(12))


def many(count, text, joint=""):
    """`@` is 0, 1, 2 and so on, and `#` the next number."""
    return joint.join(text.replace("@", str(at)).replace("#", str(at + 1)) for at in range(count))


def level(*content):
    return world(ADA, ARENA, *content)


def huge_file():
    os.truncate(path := level(), 2**32)
    return path


def large_files():
    for at in range(4):
        write(f"{at}.xml", f"<library>{('<!--' + ' ' * 2**20 + '-->') * 9}</library>")
    return level(many(4, '<include file="@.xml"/>'))


def nested_includes(depth):
    for at in range(depth):
        write(f"{at}.xml", tag("library", tag("include", file=f"{at + 1}.xml") if at + 1 < depth else ""))
    return level('<include file="0.xml"/>')


def tables(count, rows=1, columns=0):
    for at in range(count):
        write(f"{at}.csv", f"id{',x' * columns}\n" + many(rows, f"t{at}-@{',1' * columns}\n"))
    return level(many(count, '<include file="@.csv" as="item"/>'))


def book(*replacements):
    return bestiary(repacked(workbook(Beasts=[HEADER, ["rat", 1]]), *replacements), file="beasts.xlsx")


def likes(depth, kind="item"):
    return level(many(depth, f'<{kind} id="x@" like="x#"/>'), f'<{kind} id="x{depth}"/>')


def attributes(count):
    return many(count, '<attribute id="a@"/>')


def lets(count):
    return level(tag("action", many(count, '<let name="n@" value="turn"/>'), id="a"))


def doubling(times):
    """The param p0 has about 2^(times + 2) terms."""
    return many(times, '<param id="p@" value="p# + p#"/>') + f'<param id="p{times}" value="d6"/>'


def in_utf_7(content):
    """No `<` is to be seen in its bytes."""
    return write("level.xml", '<?xml version="1.0" encoding="UTF-7"?>' + content.replace("<", "+ADw-"))


PAST = {
    "file": (huge_file, "larger than 32 MB"),
    "files": (large_files, "(32 MB) in all its files"),
    "includes": (lambda: level('<include file="level.csv" as="item"/>' * 10_001), "at most 10,000 includes"),
    "nested-includes": (lambda: nested_includes(51), "nested at most 50 deep"),
    "tags": (lambda: level("<a/>" * 7_000_000), "at most 300,000 tags"),
    "tags-in-disguise": (lambda: in_utf_7(f"<world>{'<party/>' * 400_000}</world>"), "at most 300,000 tags"),
    "nested-tags": (lambda: level("<a>" * 100_000 + "</a>" * 100_000), "nested too deep"),
    "values-of-a-tag": (lambda: level("<item" + many(200_000, ' a@=""') + "/>"), "at most 500 attributes"),
    "value": (lambda: level(tag("item", id="a", note="x" * 100_001)), "at most 100,000 characters"),
    "vast-value": (lambda: level(tag("item", id="a", note="x" * 20_000_000)), "at most 100,000 characters"),
    "id": (lambda: level(tag("item", id="x" * 201)), "at most 200 characters"),
    "places": (lambda: level(many(50_000, '<place id="p@"/>')), "at most 50,000 places"),
    "attributes": (lambda: level(attributes(196)), "at most 200 attributes"),
    "place-metrics": (
        lambda: world(ADA.replace('ref="ada"', 'ref="ada" count="1000"'), many(201, '<place id="p@"/>')),
        "places times party members times attributes may be at most 1,000,000",
    ),
    "statuses": (lambda: level(many(1001, '<status id="s@"/>')), "at most 1,000 statuses"),
    "slots": (lambda: level(many(101, '<item id="i@" slot="s@"/>')), "at most 100 slots"),
    "lets": (lambda: lets(30_000), "at most 100 of <let>"),
    "scenarios": (lambda: level(many(1001, '<scenario id="s@"/>')), "at most 1,000 scenarios"),
    "like": (lambda: likes(5000), "at most 50 deep"),
    "like-of-scenarios": (lambda: likes(900, "scenario"), "at most 50 deep"),
    "inherited": (
        lambda: level(tag("item", '<heal amount="1"/>' * 5000, id="a"), many(5000, '<item id="i@" like="a"/>')),
        "at most 1,000,000 tags and values",
    ),
    "characters-times-attributes": (
        lambda: level(attributes(190), many(10_000, '<character id="c@"/>')),
        "at most 1,000,000 tags and values",
    ),
    "formula-length": (lambda: level(tag("param", id="p", value="1" * 10_001)), "at most 10,000 characters"),
    "formula-depth": (lambda: level(tag("param", id="p", value="-" * 9000 + "1")), "at most 100 deep"),
    "formula-terms": (lambda: level(doubling(40)), "10,000 terms at most"),
    "all-terms": (lambda: level(doubling(10), many(5000, '<metric id="m@" value="p0"/>')), "terms in its formulas"),
    "changes": (
        lambda: level(
            many(2000, '<character id="c@" life="1"/>'),
            tag("scenario", '<set path="foe.*.life" value="2"/>' * 2000, id="s"),
        ),
        "that its scenarios and overrides go through",
    ),
    "mistakes": (lambda: level(many(9000, '<item id="i@" like="j@"/>')), "after 1,000 mistakes"),
    "mistaken-names": (lambda: level(many(20_000, '<param id="p@" value="q@"/>')), "after 1,000 mistakes"),
    "tables": (lambda: tables(101), "at most 100 tables"),
    "rows": (lambda: tables(1, rows=1_000_000), "at most 20,000 rows"),
    "rows-of-all-tables": (lambda: tables(2, rows=10_000), "at most 20,000 rows"),
    "cells": (lambda: tables(1, rows=1000, columns=1000), "500,000 cells"),
    "empty-rows": (lambda: bestiary("\n" * 2**21), "1,048,576 rows"),
    "empty-columns": (lambda: bestiary("name,life" + "," * 2**20), "16,384 columns"),
    "titles": (lambda: bestiary("title\n" * 101 + "name,life\nrat,1"), "in its first 101"),
    "zip-bomb": (lambda: book((b"<sheetData>", b" " * 2**26 + b"<sheetData>")), "over 64 MB"),
    "workbook-tags": (lambda: book((b"<sheetData>", b"<sheetData>" + b"<row/>" * 10**6)), "1,000,000 XML tags"),
    "merged-cells": (
        lambda: book(
            (b"</sheetData>", b"</sheetData><mergeCells>%s</mergeCells>" % (b'<mergeCell ref="A1:XFD1048576"/>' * 99))
        ),
        "500,000 cells",
    ),
    "entities": (lambda: write("level.xml", f'<!DOCTYPE world [{LAUGHS}]><world name="&e12;"/>'), "a DOCTYPE"),
    "entities-in-a-workbook": (
        lambda: book((b"<worksheet", f"<!DOCTYPE worksheet [{LAUGHS}]><worksheet".encode())),
        "may not declare XML entities",
    ),
}


def cap():
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on memory")
@pytest.mark.parametrize("case", PAST)
def test_past_a_limit_a_world_is_refused(case):
    made, cause = PAST[case]
    with start(f"run {made()}", {"preexec_fn": cap}, OPENBLAS_NUM_THREADS="1") as job:
        _, said = job.communicate()
    assert job.returncode == 2, said[-1000:]
    assert cause in said


@pytest.mark.parametrize(
    "made",
    [
        lambda: nested_includes(50),
        lambda: level(tag("item", id="x" * 200, note="x" * 100_000), attributes(195)),
        lambda: level(many(1000, '<status id="s@"/><scenario id="s@"/>'), many(100, '<item id="i@" slot="s@"/>')),
        lambda: level(tag("param", id="p", value="-" * 99 + " " * 9900 + "1")),
        lambda: lets(100),
        lambda: likes(50),
        lambda: likes(50, "scenario"),
        lambda: tables(100),
        lambda: bestiary("title\n" * 100 + "name,life\nrat,1"),
    ],
)
def test_at_a_limit_it_loads(made):
    assert list(pegasus.load(made()).places) == ["arena"]


def test_a_mistake_is_named_briefly_whatever_it_quotes():
    (problem,) = problems(level(tag("item", id="a", like="x" * 50_000)))
    assert len(problem.message) < 1100


def test_the_manual_has_each_limit_as_the_code_does():
    rows = "".join(line for line in PAGES["docs/limits.md"].splitlines() if line.startswith("|"))
    written = re.findall(r"(\d[\d,]*)( MB)?", rows.replace("2^53 - 1", str(2**53 - 1)))
    listed = Counter(int(digits.replace(",", "")) * (2**20 if megabytes else 1) for digits, megabytes in written)
    in_code = (getattr(value, "most", value) for name, value in vars(limits).items() if name.isupper())
    assert listed == Counter(most for most in in_code if isinstance(most, int))
