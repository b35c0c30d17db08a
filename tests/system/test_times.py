"""Times are the program's own, whatever the tracer costs, and no number is wrong."""
import collections
import functools
import json
import random
import re

import pytest

from harness import ALL_ARCHES, Board, tool
from viewers import export, own_times, read_folded, read_perfetto, trace_cmd_report

pytestmark = pytest.mark.arch(*ALL_ARCHES)
portable = pytest.mark.arch("aarch64")
with_fine_clock = pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))

SUBJECTS = "tiny loop fibonacci recursion heavy"
RECORDERS = ["graph", "profile"]
MODES = {
    "graph": f"graph {SUBJECTS}",
    "values": f"graph {SUBJECTS} --args 2 --ret",
    "min": f"graph {SUBJECTS} --min 20us",
    "min-values": f"graph {SUBJECTS} --min 20us --args 2 --ret",
    "depth": f"graph {SUBJECTS} --depth 1",
    "root": f"graph {SUBJECTS} --root 'loop recursion heavy'",
    "no-callees": f"graph {SUBJECTS} --no-callees loop,recursion",
    "function": "graph loop recursion heavy; function tiny fibonacci",
    "stacks": "graph loop recursion heavy; function tiny fibonacci --stack",
    "duration-trigger": f"graph {SUBJECTS}; trigger tiny > 1s stack",
    "argument-trigger": f"graph {SUBJECTS}; trigger fibonacci arg1 == 99 stack",
    "profile": f"profile {SUBJECTS}",
    "both": f"graph {SUBJECTS}; profile {SUBJECTS}",
}
IN_C = {"stacks", "argument-trigger", "both"}
WITH_1_MHZ_CLOCK = {"hifive-unleashed", "icicle"}


@functools.cache
def run_on(name, program, number, commands, cpus):
    return Board(name).build("times", CHECKED="no").run(
        cpus=cpus, icount=True, input=f"{program}\n{number}\n", commands=commands)


def run(board, program, number, commands=None, cpus=1):
    return run_on(board.name, program, number, commands, cpus)


def rows(done, *options):
    report = json.loads(done.decode("report", "--json", *options).stdout)
    return {row["name"]: row for row in report["functions"]}


def about(value, percent):
    return pytest.approx(value, rel=percent / 100)


@pytest.mark.parametrize("mode", MODES)
def test_totals_are_those_of_the_untraced_program(board, mode):
    untraced = run(board, "mostly_tiny_calls", 0)
    traced = run(board, "mostly_tiny_calls", 0, "buffer 8M; " + MODES[mode])
    assert traced.number("loop") > 1.5 * untraced.number("loop")
    warns = "can be far off" in traced.decode("report").stderr
    assert warns == (mode in IN_C and board.name in WITH_1_MHZ_CLOCK)
    for name in () if warns else ("loop", "recursion", "heavy"):
        # A path in C times itself, which on a coarse clock is good to a few instructions.
        noise = 0.004 * traced.number(name) * (mode in IN_C)
        assert traced.functions[name]["total_ns"] == \
            pytest.approx(untraced.number(name), rel=0.1, abs=noise)


@portable
@pytest.mark.parametrize("mode", RECORDERS)
def test_raw_times_are_those_of_the_traced_program(board, mode):
    untraced = run(board, "mostly_tiny_calls", 0)
    traced = run(board, "mostly_tiny_calls", 0, "buffer 8M; " + MODES[mode])
    assert rows(traced, "--raw")["loop"]["total_ns"] == about(traced.number("loop"), 1)
    added = sum(traced.number(name) - untraced.number(name) for name in ("loop", "recursion"))
    remark = re.search("the tracer's own .*", traced.decode("report").stdout)[0]
    if mode == "graph":
        assert traced.report["overhead_ns"] == about(added, 10) and "or more" not in remark
    else:
        assert 0.7 * added < traced.report["overhead_ns"] <= added and "or more" in remark


@portable
def test_show_keeps_true_instants_and_names_the_cost(board):
    traced = run(board, "mostly_tiny_calls", 0, "buffer 8M; " + MODES["graph"])
    text = traced.decode("show", "--returns", "--function", "loop").stdout
    assert 1000 * float(re.search(r"loop <-\S+ ([\d.]+) us", text)[1]) == \
        about(traced.number("loop"), 1)
    assert re.search(r"^# .*\b3\d(\.\d+)? ns", text, re.M)


@portable
def test_top_takes_the_cost_out_too(board):
    untraced = run(board, "mostly_tiny_calls", 0)
    traced = run(board, "top", 0, MODES["profile"])
    corrected, raw = re.findall(r"^ +1 +([\d.]+) .* loop$", traced.text, re.M)
    assert 1000 * float(corrected) == about(untraced.number("loop"), 10)
    assert 1000 * float(raw) == about(traced.number("loop"), 1)


def gate(board, tmp_path, program, commands):
    for name, rounds in (("old", 100000), ("new", 1000000)):
        done = run(board, program, rounds, commands)
        (tmp_path / name).write_text(done.console)
    return tool("diff", done.image.path, tmp_path / "old", tmp_path / "new", "--fail-over", "5%",
                check=False)


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_the_gate_passes_a_whole_run_that_is_no_slower(board, recorder, tmp_path):
    done = run(board, "never_returns", 100000, f"{recorder} heavy job")
    (tmp_path / "log").write_text(done.console)
    assert tool("diff", done.image.path, tmp_path / "log", tmp_path / "log", "--fail-over",
                "5%").stderr == ""


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_the_gate_sees_time_in_open_calls(board, recorder, tmp_path):
    done = gate(board, tmp_path, "never_returns", f"{recorder} heavy job")
    assert done.returncode == 1 and re.search("! job", done.stdout)


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
@pytest.mark.parametrize("program, cause", [("pauses", "paused"), ("freezes", "frozen")])
def test_the_gate_passes_no_part_of_a_run(board, recorder, program, cause, tmp_path):
    done = gate(board, tmp_path, program, f"{recorder} heavy")
    assert done.returncode == 3 and cause in done.stderr


@pytest.mark.parametrize("recorder", RECORDERS)
def test_means_are_finer_than_ticks(board, recorder):
    row = run(board, "short_calls", 12, f"{recorder} heavy").functions["heavy"]
    assert row["calls"] == 5000 and 1 < row["mean_ns"] == row["total_ns"] // 5000


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_recursion_counts_once_in_totals_and_for_each_call_in_means(board, recorder):
    row = rows(run(board, "descend", 9, f"{recorder} descend"), "--callers")["descend"]
    assert row["mean_ns"] == about(row["total_ns"] * 5.5 / 10, 1)
    assert row["self_ns"] == about(row["total_ns"], 1) == row["max_ns"]
    if recorder == "graph":
        assert sum(caller["total_ns"] or 0 for caller in row["callers"]) == row["total_ns"]


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_time_in_a_call_left_by_longjmp_is_its_own(board, recorder, tmp_path):
    done = run(board, "jumps", 100000, f"{recorder} try_parse parse")
    assert done.functions["parse"]["self_ns"] == about(done.number("try_parse"), 1)
    assert done.functions["try_parse"]["self_ns"] < 2000
    if recorder == "graph":
        assert read_folded(export(done, "folded", tmp_path))["main;try_parse;parse"] == \
            about(done.number("try_parse"), 1)


def test_a_profiles_columns_add_up(board):
    found = [run(board, "shares_a_cpu", slice_ns, "profile tiny").functions["tiny"]
             for slice_ns in (100003, 70001, 53017, 41011)]
    assert any(row["switched_ns"] for row in found)
    for row in found:
        assert row["calls"] == 150000
        assert row["total_ns"] == pytest.approx(row["self_ns"] + row["irq_ns"] + row["switched_ns"],
                                                abs=3)


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_a_call_that_is_open_at_off_counts_until_then(board, recorder):
    found = run(board, "turn_off", 300000, f"{recorder} turn_off heavy").functions
    row, callee = found["turn_off"], found["heavy"]
    assert (row["calls"], row["timed"], row["open_ns"]) == (1, 0, row["total_ns"])
    assert row["self_ns"] == about(callee["self_ns"], 10)
    assert row["total_ns"] == pytest.approx(
        row["self_ns"] + row["irq_ns"] + row["switched_ns"] + callee["total_ns"], abs=4)


@portable
@pytest.mark.parametrize("naps", [4094, 4095, 4096])
def test_a_wrap_of_the_run_count_pairs_no_calls(board, naps):
    row = run(board, "comes_back_unseen", naps, cpus=2).functions["move_to"]
    assert row["calls"] and not row["timed"]


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_a_full_shadow_stack_is_reported_with_its_cause(board, recorder):
    done = run(board, "descend", 1000, f"{recorder} descend")
    row = done.functions["descend"]
    assert done.report["unhooked"] == row["calls"] - row["timed"] > 0
    assert re.search(rf"{done.report['unhooked']} calls .* shadow stack .*descend fills it",
                     done.decode("report").stderr)


CALL, RETURN, WORK, JUMP = range(4)


class Program:
    """A random one for tests/target/random, and its true times in units of work."""

    def __init__(self, seed, jumps):
        self.random, self.jumps = random.Random(seed), jumps
        self.steps, self.stacks = [], collections.Counter()
        self.calls, self.whole = collections.Counter(), collections.defaultdict(list)
        self.now = 0
        for _ in range(6):
            self.call([])
        self.steps.append(RETURN)

    def work(self, stack):
        units = self.random.randint(1, 5)
        self.steps += [WORK, units]
        self.stacks[tuple(stack)] += units
        self.now += units

    def call(self, outer):
        """Returns how many more calls a jump leaves."""
        number = self.random.randrange(5)
        stack, began = [*outer, f"f{number}"], self.now
        self.steps += [CALL, number]
        self.calls[stack[-1]] += 1
        self.work(stack)
        while len(stack) < 7 and self.random.random() < 0.55:
            if left := self.call(stack):
                return left - 1
            self.work(stack)
        if self.jumps and len(stack) > 1 and self.random.random() < 0.15:
            left = self.random.randint(1, len(stack) - 1)
            self.steps += [JUMP, left]
            return left - 1
        self.steps.append(RETURN)
        self.whole[stack[-1]].append(self.now - began)
        return 0

    def units(self, name, innermost):
        return sum(units for stack, units in self.stacks.items()
                   if name in stack[-1 if innermost else 0:])

    def run(self, board, commands):
        return board.build("random", CHECKED="no").run(
            cpus=1, icount=True, commands=commands,
            input="".join(f"{step}\n" for step in self.steps) + "\x04")


SEEDS = [1, 2, *(pytest.param(seed, marks=pytest.mark.full) for seed in range(3, 23))]


@with_fine_clock
@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("recorder", RECORDERS)
def test_reports_of_random_programs_are_true(board, recorder, seed):
    program = Program(seed, jumps=seed % 2)
    done = program.run(board, f"{recorder} f?")
    unit = done.number("unit")
    assert done.calls == program.calls
    for name, row in done.functions.items():
        whole = program.whole[name]
        assert row["timed"] == len(whole)
        assert row["self_ns"] == about(unit * program.units(name, innermost=True), 2)
        assert row["total_ns"] == about(unit * program.units(name, innermost=False), 2)
        assert not whole or [row["min_ns"], row["max_ns"], row["mean_ns"]] == \
            about([unit * min(whole), unit * max(whole), unit * sum(whole) / len(whole)], 2)


@with_fine_clock
@pytest.mark.parametrize("seed", SEEDS)
def test_exports_of_random_programs_are_true(board, seed, tmp_path):
    program = Program(seed, jumps=seed % 2)
    done = program.run(board, "graph f?")
    truth = {";".join(["main", *stack]): done.number("unit") * units
             for stack, units in program.stacks.items()}
    assert read_folded(export(done, "folded", tmp_path)) == about(truth, 3)
    assert own_times(read_perfetto(export(done, "perfetto", tmp_path)), "main") == about(truth, 4)
    entered = re.findall(r"funcgraph_entry:.*\b(f\d)\(",
                         trace_cmd_report(export(done, "trace-dat", tmp_path)).stdout)
    assert collections.Counter(entered) == program.calls


@portable
@pytest.mark.parametrize("recorder", RECORDERS)
def test_correction_can_be_left_out(board, recorder):
    image = board.build("times", CHECKED="no", CONFIG="console", SWITCHES="CW_CORRECTION=0")
    done = image.run(cpus=1, icount=True, input="mostly_tiny_calls\n0\n", commands=MODES[recorder])
    assert done.functions["loop"]["total_ns"] == about(done.number("loop"), 1)
    assert not [name for name in image.symbols if re.match("cw_(rig|slow_path|budget)_", name)]
