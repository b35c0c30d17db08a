"""CONFIG=minimal and console, and the switches that they are made of."""
import json
import re

import pytest

from harness import ROOT, Machine, outline, tool
from test_triggers import save_ram

SUBJECTS = "small.c:leaf small.c:branch small.c:jump_out"
CALLS = {"branch": 10, "leaf": 20, "jump_out": 1}
EUNSUPPORTED = -7
# The architecture sets those that come before the presets, and gates have tests of their own.
SWITCHES = re.findall(r"^#ifndef (CW_(?!CONFIG|GATED)\w+)", (
    ROOT / "core/include/callwake/config.h").read_text().split("CW_CONFIG_minimal 1")[1], re.M)

small_configs = pytest.mark.parametrize("config", ["minimal", "console"])


def small(board, config, *lines, **options):
    """Runs tests/target/small. In a line, SUBJECTS stands for the numbers of their sites."""
    image = board.build("small", CONFIG=config)
    return image.run(input=script(image, *lines) + "\x04", **options)


def script(image, *lines):
    numbers = tool("sites", image.path, *SUBJECTS.split()).stdout.strip()
    return "".join(line.replace("SUBJECTS", numbers) + "\n" for line in lines)


@small_configs
def test_threads_marks_and_the_dump(board, config):
    run = small(board, config, ".selftest", ".graph SUBJECTS", ".threads", ".dump")
    assert ", 1 CPU\n" in run.text and run.calls == CALLS
    assert run.report["lost"] == 0
    for name in ("left", "right"):
        lines = [line for line in run.graph() if line.thread == name]
        assert outline(lines) == ["branch() {", "  leaf();", "  leaf();", "}"] * 5
        assert sum("round" in line.text for line in lines) == 5


def test_minimal_counts_what_a_full_buffer_lost(board):
    report = small(board, "minimal", ".graph SUBJECTS", ".wrap", ".dump").report
    assert report["made"] == 6000 and 100 < report["events"] < 128
    assert report["events"] + report["lost"] == 6000


@small_configs
def test_a_crash_is_dumped(board, config):
    run = small(board, config, ".graph SUBJECTS", ".threads", ".on purpose", status=None)
    assert run.status != 0 and run.calls == CALLS
    assert "panic" in run.decode("show").stdout


def test_minimal_can_be_pulled(board, tmp_path):
    image = board.build("small", CONFIG="minimal")
    with Machine(image, tmp_path) as machine:
        machine.type(script(image, ".graph SUBJECTS", ".threads", ".stop"))
        machine.wait_for("stopped")
        save_ram(machine, board, tmp_path / "ram.bin")
    dump = tool("pull", image.path, "--ram", tmp_path / "ram.bin").stdout
    report = json.loads(tool("report", image.path, "-", "--json", input=dump).stdout)
    assert {row["name"]: row["calls"] for row in report["functions"]} == CALLS


@pytest.mark.arch("riscv64")
def test_numbers_choose_the_same_with_and_without_names(board):
    expected = {"*": "all but 0", "  *  !#2-4 ": "all but 3", "#3": "1", "#1,3-5,9": "5",
                "#1-9 !#2,4\t#4": "8", "* !* #7": "1", "": "nothing", "#": "nothing",
                "#0": "nothing", "#5-3": "nothing", "#1,": "1", "#1,#3": "2", "#1-": "nothing",
                "#1x": "nothing", "#1#2": "nothing", "#1-2-3": "nothing", "#999999": "nothing",
                "#18446744073709551617": "nothing", "!": "nothing", "no_such_name": "nothing"}
    for config in ("minimal", "console"):
        chosen = re.findall(r"chose: (.*)", small(board, config, *expected).text)
        assert dict(zip(expected, chosen)) == expected, config


@pytest.mark.arch("riscv64")
@small_configs
def test_calls_of_what_is_left_out_say_so(board, config):
    text = small(board, config, ".left-out").text
    results = dict(re.findall(r"^(?!exit)(\w+): (-?\d+)$", text, re.M))
    held = {"command", "profile", "options", "trigger"} if config == "console" else set()
    assert len(results) == 10
    assert {name: int(result) for name, result in results.items()} == {
        name: 0 if name in held else EUNSUPPORTED for name in results}


def test_console_has_options_triggers_and_the_profile(board):
    """Each tick can put one thread a round ahead, so the host's delays are kept off the clock."""
    run = small(board, "console",
                ".command graph small.c:leaf --args 1 --ret --thread left; profile small.c:branch",
                ".command trigger small.c:leaf ret == 4 pause", ".threads",
                ".command trigger; top; status; show; dump", cpus=1, icount=True)
    assert "(fired 1)" in run.text and re.search(r"^ +\d+ .* branch$", run.text, re.M)
    for text in (run.text, run.decode("show").stdout):
        assert re.search(r"leaf\((value=)?2\).* = 2", text, re.S) and "leaf returned 4" in text


@pytest.mark.full
@pytest.mark.arch("x86_64")
@pytest.mark.parametrize("switch", SWITCHES)
@pytest.mark.parametrize("config, value", [("minimal", 1), ("full", 0)])
def test_one_switch_by_itself_works_or_is_refused(board, config, value, switch, tmp_path):
    image = tmp_path / "small.elf"
    done = board.make("image", APP="tests/target/small", OUT=image, CONFIG=config, check=False,
                      SWITCHES=f"{switch}={value}")
    if done.returncode:
        assert re.search(r"#error .* needs? ", done.stderr), done.stderr[-2000:]
        return
    numbers = tool("sites", image, *SUBJECTS.split()).stdout.strip()
    console = tool("run", image, "--cpus", 1, "--timeout", 60,
                   input=f".graph {numbers}\n.threads\n.dump\n\x04").stdout
    report = json.loads(tool("report", image, "-", "--json", input=console).stdout)
    assert {row["name"]: row["calls"] for row in report["functions"]} == CALLS


@pytest.mark.arch("x86_64")
@pytest.mark.parametrize("options", [
    {"CONFIG": "minimal"}, pytest.param({"CONFIG": "console"}, marks=pytest.mark.full),
    pytest.param({"TRACE": SUBJECTS}, marks=pytest.mark.full)], ids=["minimal", "console", "gated"])
def test_links_though_nothing_unused_is_dropped(board, options):
    image = board.build("small", OPT="-O0", GC_SECTIONS="no", **options)
    assert image.run(input=script(image, ".graph SUBJECTS", ".threads", ".dump") + "\x04",
                     cpus=1).calls == CALLS
