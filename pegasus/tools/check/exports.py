"""The gate's findings as JUnit XML: a suite for each scenario of each world, and a case for each check.

The gate's findings as Markdown, for a job summary or a comment on a pull request.

All that may hold a designer's text is written as code, which keeps it from becoming markup, a link or a mention.
"""

import re
from collections import Counter
from collections.abc import Iterator

from lxml import etree

from pegasus.reporting.escaping import printable
from pegasus.tools.check import screen
from pegasus.tools.check.findings import FAIL, PASS, Check, Findings
from pegasus.world.xml import as_xml_text

_COUNTED = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(findings: Findings) -> str:
    root = etree.Element("testsuites", name="pegasus check")
    for (file, scenario), checks in findings.by_level().items():
        level, names = screen.level(file, scenario), Counter[str]()
        suite = _add(root, "testsuite", name=level)
        for check in checks:
            # Readers follow a case from job to job by its name, and drop a second case of the same name.
            names[name := f"{check.metric} ({check.against})"] += 1
            name += f" {names[name]}" * (names[name] > 1)
            line = {} if check.source.line is None else {"line": str(check.source.line)}
            case = _add(suite, "testcase", classname=level, name=name, file=check.source.file, **line)
            told = "\n".join([screen.headline(check), *(": ".join(part) for part in screen.explanation(check))])
            if check.verdict == PASS:
                _add(case, "system-out", told)
            else:
                _add(case, "failure" if findings.fails(check) else "skipped", told, message=screen.headline(check))
    for error in findings.errors:
        level = screen.level(error.file, error.scenario)
        case = _add(_add(root, "testsuite", name=level), "testcase", classname=level, name="world", file=error.file)
        _add(case, "error", error.error, message=error.error.partition("\n")[0])
    for element in (root, *root):
        for count, tag in _COUNTED.items():
            element.set(count, str(len(list(element.iter(tag)))))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def _add(parent: etree._Element, tag: str, text: str = "", **values: str) -> etree._Element:
    element = etree.SubElement(parent, tag, {name: as_xml_text(printable(value)) for name, value in values.items()})
    element.text = as_xml_text(printable(text)) or None
    return element


_LONGEST = 60_000  # characters; GitHub refuses a comment of more than 65,536


def as_markdown(findings: Findings) -> str:
    text = ""
    for block in _blocks(findings):
        if len(text) + len(block) > _LONGEST:
            return text + "The rest is too long for this page; the job's log has it all.\n"
        text += block + "\n\n"
    return text[:-1]


def _blocks(findings: Findings) -> Iterator[str]:
    yield f"## Difficulty check {'passed' if findings.passed else 'failed'}"
    yield re.sub("--[a-z-]+|<expect>", r"`\g<0>`", screen.conclusion(findings))
    for error in findings.errors:
        yield f"### Not checked: {_code(screen.level(error.file, error.scenario))}"
        yield "\n".join(f"    {line}" for line in printable(error.error).splitlines())
    for check in sorted(findings.checks, key=lambda check: check.verdict != FAIL):
        if check.verdict != PASS:
            yield _explained(check)
    yield from (f"Note: {_code(note)}" for note in findings.notes)
    yield from (f"Wrote {_code(file)}." for file in findings.updated)
    if findings.checks:
        yield _table(findings)


def _explained(check: Check) -> str:
    title = f"### {check.verdict.title()}: {_code(check.metric)} in {_code(screen.level(check.file, check.scenario))}"
    lines = [screen.headline(check), *(f"{label + ':':<10} {text}" for label, text in screen.explanation(check))]
    return "\n".join([title, "", *(f"    {line}" for line in printable("\n".join(lines)).splitlines())])


def _table(findings: Findings) -> str:
    rows = [["World", *screen.COLUMNS], ["---", "---", "---", "--:", "---", "---", "--:"]]
    for (file, scenario), checks in findings.by_level().items():
        for verdict, metric, *figures in screen.rows(checks):
            verdict = verdict if verdict == PASS else f"**{verdict}**"
            rows.append([_code(screen.level(file, scenario)), verdict, _code(metric), *figures])
    table = "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows)
    return f"<details><summary>All checks</summary>\n\n{table}\n\n</details>"


def _code(text: str) -> str:
    text = " ".join(printable(text).split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
