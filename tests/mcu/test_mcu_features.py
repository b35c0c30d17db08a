"""What the commands and the host tool give on a microcontroller."""
import json
import re
import shutil
from collections import Counter

import pytest

from harness import (MICROCONTROLLERS, ROOT, Image, Machine, executed_entries, gcc_version,
                     make_variable, outline, tool)

APP = "tests/mcu/features"

on_boards = pytest.mark.boards("stm32f405", "microbit", "hifive1")
on_one = pytest.mark.boards("stm32f405")


def play(board, scene, commands, status=0, shift=0, **options):
    image = board.build(APP, CHECKED="no", **options)
    return image.run(input=scene + "\n", commands=commands, status=status,
                     qemu=["-icount", f"shift={shift},sleep=off"])


@pytest.mark.boards(*MICROCONTROLLERS)
def test_make_run_prints_a_call_graph(board):
    assert "read_temperature() {" in board.make("run").stdout


@on_one
@pytest.mark.parametrize("config", ["minimal", *[pytest.param(name, marks=pytest.mark.full)
                                                 for name in ("console", "full")]])
@pytest.mark.parametrize("option", [{"OPT": "-O0"}, {"GC_SECTIONS": "no"}], ids=["O0", "no-gc"])
def test_links_though_less_is_dropped(board, config, option):
    calls = board.build("tests/mcu/counted", CONFIG=config, BUFFER=8192, **option).run().calls
    assert calls["fibonacci"] > 10


@on_boards
def test_call_counts_equal_qemus_own(board, tmp_path):
    image = board.build("tests/mcu/counted", CONFIG="minimal", BUFFER=8192)
    names = {address: name for name, address in image.all_functions
             if re.match("compare|fibonacci|parse|qsort|strchr|.*strtol", name)}
    log, ranges = tmp_path / "exec.log", ",".join(f"{address:#x}+1" for address in names)
    run = image.run(qemu=["-d", "exec,nochain", "-dfilter", ranges, "-D", log])
    assert run.report["lost"] == 0
    assert run.calls == Counter(executed_entries(log, names))
    assert len(run.calls) >= 6 and sum(run.calls.values()) > 200


@on_boards
def test_values_and_marks(board):
    run = play(board, "calls", "graph step twice add --args 2 --ret")
    shown = run.decode("show").stdout
    assert "add(left=3, right=3)" in shown and "= 6" in shown and "round" in shown
    assert run.calls == {"step": 5, "twice": 5, "add": 5}


@on_boards
def test_depth_and_min(board):
    assert play(board, "calls", "graph * --depth 1").calls == {"step": 5}
    assert play(board, "calls", "graph * --min 30us").calls == {"step": 1, "slow": 1}


@on_boards
def test_function_and_profile(board):
    run = play(board, "calls", "function add; profile slow twice")
    assert run.calls == {"add": 5, "twice": 5, "slow": 1}
    assert 40e3 < run.functions["slow"]["total_ns"] < 200e3


@on_boards
def test_trigger_freezes_the_trace(board):
    run = play(board, "calls", "graph *; trigger slow > 30us freeze")
    assert run.calls["twice"] == 4 and "trigger 1: slow took" in run.decode("show").stdout


@on_boards
@pytest.mark.parametrize("command", ["graph idle add", "profile idle add"])
def test_long_idle_gap_has_its_true_time(board, command):
    run = play(board, "idle", command, shift=10)
    assert run.functions["idle"]["total_ns"] == pytest.approx(30e6 * 2**10, rel=0.015)
    assert run.calls == {"idle": 1, "add": 1} and run.report["lost"] == 0


@on_boards
def test_fault_dumps_the_trace(board):
    run = play(board, "crash", "graph *", status=1)
    assert outline(run.graph())[:4] == ["twice() {", "  add();", "}", "crash() {"]
    assert "crash" in run.decode("stacks").stdout


@on_boards
def test_longjmp(board):
    run = play(board, "longjmp", "graph *")
    assert run.number("result") == 42 and run.calls == {"survive": 1, "leap": 1, "add": 1}


@on_boards
def test_switch_does_not_return_to_a_dead_call_of_the_next_thread(board):
    run = play(board, "switch", "graph *")
    assert run.number("result") == 42 and run.functions["choose"]["timed"] == 1


@on_boards
def test_stream_is_longer_than_the_buffer(board):
    run = play(board, "stream", "graph twice add; stream on", CONFIG="full", BUFFER=2560)
    assert run.calls == {"twice": 400, "add": 400} and run.report["lost"] == 0


@on_boards
def test_pull_and_stacks_from_a_hang(board, tmp_path):
    image = board.build(APP, CHECKED="no", BUFFER=2048)
    start = int(make_variable(f"boards/{board.name}/board.mk", "RAM").split()[0], 16)
    size = 128 << 10 if board.name == "stm32f405" else 16 << 10
    with Machine(image, tmp_path, "-c", "graph *", cpus=1) as machine:
        machine.type("hang")
        machine.wait_for("hanging")
        machine.ask("stop", ("memsave", {"val": start, "size": size, "filename": "ram.bin"}))
    pulled = tool("pull", image.path, "--ram", tmp_path / "ram.bin").stdout
    report = json.loads(tool("report", image.path, "-", "--json", input=pulled).stdout)
    assert report["made"] == 400 * 7 + 1 and 0 < report["lost"] < report["made"]
    shown = tool("show", image.path, "-", input=pulled).stdout
    assert "hang() {" in shown and "counter: round = 0" in shown
    assert "hang" in tool("stacks", image.path, "--ram", tmp_path / "ram.bin").stdout


@on_one
def test_function_that_is_not_gated_says_what_to_run(board, tmp_path):
    image = Image(shutil.copy(board.build(APP, CHECKED="no").path, tmp_path / "a.elf"), max_cpus=1)
    refused = image.run(input="calls\n", commands="graph play_calls", status=None)
    assert refused.status and "prepare" in refused.errors and "--trace" in refused.errors

    tool("prepare", image.path, "--trace", "play_calls add")
    assert image.run(input="calls\n", commands="graph *").calls == {"play_calls": 1, "add": 5}


@pytest.mark.boards("mps2-an505")
def test_unsafe_functions_are_withdrawn(board):
    image = board.build("tests/mcu/unsafe", CHECKED="no", APP_LDFLAGS=(
        "--section-start=.gnu.sgstubs=0x10100000"))
    assert tool("sites", image.path, "*").stdout == tool("sites", image.path, "main").stdout
    for name, reason in [("PendSV_Handler", "naked"), ("*from_outside", "non-secure"),
                         ("inner*", "nested")]:
        assert reason in tool("check", image.path, name, check=False).stdout


@pytest.mark.boards("hifive1")
def test_naked_switch_is_withdrawn_on_rv32(board, tmp_path):
    (tmp_path / "a.c").write_text("""
        __attribute__((naked)) void swap(void) { __asm__("lw sp, 0(a0); ret"); }
        int main(void) { swap(); }""")
    said = tool("check", board.build(tmp_path, CHECKED="no").path).stdout
    assert re.search(r"note: swap .* it switches stacks", said)


@pytest.mark.boards("hifive1")
@pytest.mark.full
def test_clang_builds_for_rv32(board):
    run = play(board, "calls", "graph *", TOOLCHAIN="clang")
    assert run.calls == {"step": 5, "twice": 5, "add": 5, "slow": 1}


@on_boards
def test_calls_cost_no_more_than_promised(board):
    limits = {"stm32f405": (1, 9, 30, 60), "microbit": (1, 13, 36, 75), "hifive1": (1, 5, 36, 80)}
    run = board.build("firmware/bench/gates", CHECKED="no").run(icount=True)
    figures = dict(line.split()[1:] for line in run.text.splitlines() if line.startswith("figure"))
    for key, limit in zip(("not-gated", "gated-off", "function", "graph"), limits[board.name]):
        assert 0 < round(float(figures[key])) <= limit, key


@on_boards
@pytest.mark.full
def test_bench_gives_the_documented_figures(board):
    board.make("bench")
    figures = json.loads((ROOT / "build" / board.name / "bench.json").read_text())
    section = (ROOT / "docs/cost.md").read_text().split("## Microcontrollers")[1].split("\n## ")[0]
    column = ["stm32f405", "microbit", "hifive1"].index(board.name)
    documented = {key: float(cells.replace(",", "").split("|")[column])
                  for key, cells in re.findall(r"^\|[^|]+\| `([\w-]+)` \|(.*)$", section, re.M)}
    assert figures == pytest.approx(documented, rel=0.05 if gcc_version(board) < (13, 0) else 0.3)
