"""The reports that `check` writes for a CI service: JUnit XML and Markdown."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from pegasus.reporting.escaping import printable
from pegasus.reporting.wording import title_of
from pegasus.saving import is_inside, seems_inside
from pegasus.tools.check.baseline import SUFFIX
from pegasus.tools.check.screen import (
    COLUMNS,
    Failures,
    conclusion,
    explanation,
    failure_lines,
    failures,
    headline,
    rows,
)
from pegasus.tools.check.verdicts import FAIL, PASS, Check, CheckResults
from pegasus.world.schema import LIBRARIES
from pegasus.world.xml import as_xml_text, root_tag

# Each of these attributes of a JUnit suite counts the elements with that tag.
_JUNIT_COUNTS = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
_LONGEST_MARKDOWN = 60_000  # characters; GitHub refuses a comment of more than 65,536


def belongs_to_a_world(path: Path) -> bool:
    """Whether the file is a world, a library or a baseline, which a report must not replace."""
    return (path.is_file() and root_tag(path) in ("world", *LIBRARIES)) or path.name.endswith(SUFFIX)


def passes_a_link(path: Path) -> bool:
    """Whether a report would be written through a link in the project, which a pull request could have put there.

    Links elsewhere, such as /dev/stdout, are the machine's own. So are all links, for a command that is run from /.
    """
    project = Path.cwd()
    if project == project.parent or not seems_inside(path, project):
        return False
    return path.is_symlink() or not is_inside(path, project)


def write_report(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", errors="backslashreplace")


def as_junit(results: CheckResults) -> str:
    """A suite for each scenario of each world, and a case for each check. One reported under another is skipped."""
    grouped = failures(results)
    heads = {other: check for check, others in grouped.items() for other in others if other not in grouped}
    root = etree.Element("testsuites", name="pegasus check")
    for (file, scenario), checks in results.by_scenario().items():
        title, times_used = title_of(file, scenario), Counter[str]()
        suite = _add_element(root, "testsuite", name=title)
        for check in checks:
            # Readers follow a case from job to job by its name, and drop a second case of the same name.
            name = f"{check.metric} ({check.against})"
            times_used[name] += 1
            if times_used[name] > 1:
                name += f" {times_used[name]}"
            line = {} if check.source.line is None else {"line": str(check.source.line)}
            case = _add_element(suite, "testcase", classname=title, name=name, file=check.source.file, **line)
            details = "\n".join([headline(check), *(f"{label}: {text}" for label, text in explanation(check))])
            if check.verdict == PASS:
                _add_element(case, "system-out", details)
            elif head := heads.get(check):
                under = f"{head.metric} in {title_of(head.file, head.scenario)}"
                _add_element(case, "skipped", details, message=f"{headline(check)}; reported under {under}")
            else:
                details = "\n".join([headline(check), *failure_lines(check, grouped[check])])
                tag = "failure" if results.is_failure(check) else "skipped"
                _add_element(case, tag, details, message=headline(check))
    for error in results.errors:
        title = title_of(error.file, error.scenario)
        suite = _add_element(root, "testsuite", name=title)
        case = _add_element(suite, "testcase", classname=title, name="world", file=error.file)
        _add_element(case, "error", error.error, message=error.error.partition("\n")[0])
    for element in (root, *root):
        for attribute, tag in _JUNIT_COUNTS.items():
            element.set(attribute, str(len(list(element.iter(tag)))))
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True).decode()


def _add_element(parent: etree._Element, tag: str, text: str = "", **values: str) -> etree._Element:
    element = etree.SubElement(parent, tag, {name: as_xml_text(printable(value)) for name, value in values.items()})
    element.text = as_xml_text(printable(text)) or None
    return element


def as_markdown(results: CheckResults) -> str:
    """All that may hold a designer's text is written as code, so it cannot become markup, a link or a mention."""
    text = ""
    for block in _markdown_blocks(results):
        if len(text) + len(block) > _LONGEST_MARKDOWN:
            return text + "The rest is too long for this page; the job's log has it all.\n"
        text += block + "\n\n"
    return text[:-1]


def _markdown_blocks(results: CheckResults) -> Iterator[str]:
    yield f"## Difficulty check {'passed' if results.passed else 'failed'}"
    yield re.sub("--[a-z-]+|<expect>", r"`\g<0>`", conclusion(results))
    for error in results.errors:
        yield f"### Not checked: {_code(title_of(error.file, error.scenario))}"
        yield "\n".join(f"    {line}" for line in printable(error.error).splitlines())
    grouped = failures(results)
    for check in sorted(grouped, key=lambda check: check.verdict != FAIL):
        yield _markdown_failure(check, grouped[check])
    yield from (f"Note: {_code(note)}" for note in results.notes)
    yield from (f"Wrote {_code(file)}." for file in results.updated)
    if results.checks:
        yield _markdown_table(results, grouped)


def _markdown_failure(check: Check, others: list[Check]) -> str:
    title = f"### {check.verdict.title()}: {_code(check.metric)} in {_code(title_of(check.file, check.scenario))}"
    lines = [headline(check), *failure_lines(check, others)]
    return "\n".join([title, "", *(f"    {line}" for line in printable("\n".join(lines)).splitlines())])


def _markdown_table(results: CheckResults, grouped: Failures) -> str:
    lines = [["World", *COLUMNS], ["---", "---", "---", "--:", "---", "---", "--:"]]
    for (file, scenario), checks in results.by_scenario().items():
        for verdict, metric, *figures in rows(checks, grouped):
            verdict = verdict if verdict == PASS else f"**{verdict}**"
            lines.append([_code(title_of(file, scenario)) + checks[0].played_by, verdict, _code(metric), *figures])
    table = "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |" for cells in lines)
    return f"<details><summary>All checks</summary>\n\n{table}\n\n</details>"


def _code(text: str) -> str:
    """The text as inline code, fenced by more backticks in a row than it holds."""
    text = " ".join(printable(text).split())
    ticks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"
