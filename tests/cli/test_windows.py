"""What differs on Windows, simulated: its shells' quotes, and files that cannot be replaced while they are open."""

import os
from pathlib import Path

import pytest
from support.commands import command
from support.jobs import coin
from support.worlds import contents

from pegasus import shell
from pegasus.cli.group import pegasus as commands
from pegasus.saving import hidden_folder
from pegasus.tools import study


@pytest.fixture(autouse=True)
def _on_windows(monkeypatch):
    monkeypatch.setattr("pegasus.shell.ON_WINDOWS", True)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\levels\forêt.xml", r"C:\levels\forêt.xml"),
        ("foe.*.life*=2", '"foe.*.life*=2"'),
        ("a.if=has('key') & more", "\"a.if=has('key') & more\""),
        ('say "hi" & bye', '"say ""hi"" & bye"'),
        ("my levels\\", '"my levels\\\\"'),
        ("$(calc).xml", '"`$(calc).xml"'),
        ("a,b", '"a,b"'),
        ("", '""'),
    ],
)
def test_a_word_is_quoted_for_both_cmd_and_powershell(word, quoted):
    assert shell.join(["pegasus", word]) == f"pegasus {quoted}"


def test_printed_commands_have_double_quotes():
    assert 'pegasus run "my game/world.xml"' in command("init 'my game'").stdout
    assert 'pegasus replay "my result" --run' in command(f"run {coin()} -n 1 --no-reports --out 'my result'").stdout
    assert '--set "rat.life=1 / 0" --run 1' in command("run level.xml --set 'rat.life=1 / 0'", 2).stderr


def test_so_do_the_examples_in_the_help():
    helps = "".join(command(f"{name} --help").stdout for name in commands.commands)
    assert '--set "foe.*.life*=1.2"' in helps
    assert [line for line in helps.splitlines() if line.strip().startswith("pegasus ") and " '" in line] == []


def hold_open(monkeypatch, name):
    """Windows neither moves nor replaces a file that Excel has open."""
    real = os.replace

    def replace(source, target):
        if Path("out", name) in (Path(source), Path(target)):
            raise PermissionError(13, "Access is denied", str(source))
        real(source, target)

    monkeypatch.setattr(os, "replace", replace)


def save_study(text, *names):
    with study.output_folder("out", "sweep") as folder:
        for name in names:
            (folder / name).write_text(text)


def test_an_open_table_leaves_a_study_as_it_was(monkeypatch):
    save_study("old", "report.html", "sweep.csv", "sweep.json", "old.png")
    hold_open(monkeypatch, "sweep.csv")
    with pytest.raises(PermissionError, match=r"open in another program.*sweep\.csv"):
        save_study("new", "report.html", "sweep.csv", "sweep.json", "new.png")
    shown = {name: data for name, data in contents("out").items() if not name.startswith(".")}
    assert shown == dict.fromkeys(["report.html", "sweep.csv", "sweep.json", "old.png"], b"old")


def test_files_are_prepared_in_an_ordinary_folder():
    """On Windows a file takes the permissions of the folder that it is made in, and keeps them when it is moved."""
    Path("ordinary").mkdir()
    with hidden_folder(Path()) as hidden, study.output_folder("out", "sweep") as staging:
        assert hidden.stat().st_mode == staging.stat().st_mode == Path("ordinary").stat().st_mode
