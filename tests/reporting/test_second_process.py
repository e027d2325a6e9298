"""The charts that `run` shares with a second process, and the figures that it prints before them."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support.commands import command, start

import pegasus
from pegasus.reporting import page
from pegasus.reporting.charts import gallery, orders, second_process

RUN = "run example:paper -n 60 --charts map,outcomes,box,gold --attributes life"


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr("pegasus.cli.options.cores", lambda: 2)


@pytest.fixture
def drawn_here(monkeypatch):
    """The names of the charts that this process draws. It leaves them all to a second process, if there is one."""
    names, draw, finish = [], gallery.draw, orders.ChartOrders.finish

    def noted(result, order):
        names.append(order.name)
        return draw(result, order)

    def patiently(self):
        self._feeder.join()
        return finish(self)

    monkeypatch.setattr(gallery, "draw", noted)
    monkeypatch.setattr(orders.ChartOrders, "finish", patiently)
    return names


def pictures_and_page(folder):
    return {path.name: path.read_bytes() for path in [*Path(folder, "charts").iterdir(), Path(folder, "report.html")]}


def test_the_second_process_draws_the_same_files_for_each_world_of_a_batch(two_cores, drawn_here):
    before = psutil.Process().children()
    command(f"{RUN} --scenario base --scenario refined --out shared")
    assert (drawn_here, psutil.Process().children()) == ([], before)
    command(f"{RUN} --scenario base --scenario refined --out alone --workers 1")
    assert len(drawn_here) == 8
    assert len(pictures_and_page("alone/paper")) == 4
    for name in ("paper", "paper-refined"):
        assert pictures_and_page(f"shared/{name}") == pictures_and_page(f"alone/{name}")


def test_what_a_dead_second_process_leaves_is_drawn_here(two_cores, drawn_here, monkeypatch):
    receive = second_process.SecondProcess.receive

    def and_then_die(self):
        answer = receive(self)
        self.kill()
        return answer

    monkeypatch.setattr(second_process.SecondProcess, "receive", and_then_die)
    assert command(RUN).stderr == ""
    assert sorted(drawn_here) == ["box-life", "gold", "outcomes"]
    assert sorted(pictures_and_page("reports/paper")) == ["box-life.png", "map.png", "outcomes.png", "report.html"]


def test_the_second_process_passes_on_its_warning(two_cores, drawn_here):
    world = pegasus.init("level")
    world.write_text(world.read_text().replace("The cellar", "The \U00018b00 cellar"), "utf-8")
    assert command(f"run {world} -n 20 --charts outcomes,length").stderr.count("No font") == 1
    assert drawn_here == []


def test_the_figures_come_before_the_charts_and_only_once(monkeypatch):
    write = page.write
    monkeypatch.setattr(page, "write", lambda *arguments: (print("CHARTS"), write(*arguments)))
    figures, files = command(RUN).stdout.split("CHARTS\n")
    assert figures + files == command("report reports/paper --no-charts").stdout.removeprefix("CHARTS\n")
    assert "Commonest routes" in figures
    assert files.startswith("\nReplay: ")


@pytest.mark.slow
def test_ctrl_c_among_the_charts_leaves_no_process_and_no_result():
    with start("run example:paper -n 2000 --attributes all") as job:
        next(line for line in job.stdout if line.startswith("Victory"))
        children = psutil.Process(job.pid).children()
        time.sleep(0.3)
        job.send_signal(signal.SIGINT)
        assert (job.wait(60), job.stderr.read().splitlines()[-1]) == (130, "Interrupted.")
    assert not any(child.is_running() for child in children)
    assert not Path("reports/paper/report.html").exists()


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once():
    Path("script.py").write_text(
        "import pegasus\nprint('started')\npegasus.run('example:paper', runs=20, out='paper', charts='map')\n"
    )
    assert subprocess.run([sys.executable, "script.py"], capture_output=True, text=True).stdout == "started\n"
    assert Path("paper/charts/map.png").is_file()
