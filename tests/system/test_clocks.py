"""Clocks that step back, wrap, change their rate or differ between CPUs."""
import re

import pytest

from harness import parse_graph

pytestmark = pytest.mark.arch("aarch64", "riscv64")
MILLISECOND = 1000000
MODES = ["graph step disturb", "graph step disturb --min 500us", "profile step disturb"]


def run_with(board, fault, commands=MODES[0]):
    return board.build("tests/ports/clocks", APP_CFLAGS=f"-DFAULT={fault}").run(
        cpus=1, commands=commands)


def times(row):
    return row["calls"], row["timed"], row["min_ns"], row["max_ns"]


def durations(text):
    return [line.duration for line in parse_graph(text) if line.duration is not None]


@pytest.mark.parametrize("commands", MODES)
@pytest.mark.parametrize("fault", ["RESTARTS", "WRAPS"])
def test_only_the_call_across_a_step_back_is_not_timed(board, fault, commands):
    run = run_with(board, fault, commands)
    # An entry that was held back is the first record after the step, so its start is in doubt.
    timed = 5 if "--min" in commands else 6
    assert times(run.functions["step"]) == (6, timed, MILLISECOND, MILLISECOND)
    assert not run.functions.get("disturb", {}).get("timed")
    assert "clock" in run.decode("report").stderr
    if "graph" in commands:
        assert durations(run.decode("show").stdout) == [1000] * timed
        assert set(durations(run.text)) == {1000}


@pytest.mark.parametrize("commands", MODES)
def test_a_narrow_counter_may_wrap(board, commands):
    run = run_with(board, "IS_NARROW", commands)
    assert times(run.functions["step"]) == (6, 6, MILLISECOND, MILLISECOND)
    assert times(run.functions["disturb"]) == (1, 1, MILLISECOND, MILLISECOND)
    assert not run.decode("report").stderr
    assert durations(run.text) == [1000] * 7 * ("graph" in commands)


@pytest.mark.parametrize("commands", MODES[:2])
def test_a_trace_keeps_its_times_across_a_change_of_rate(board, commands):
    run = run_with(board, "SPEEDS_UP", commands)
    assert times(run.functions["step"]) == (6, 6, MILLISECOND, MILLISECOND)
    assert set(durations(run.text)) == set(durations(run.decode("show").stdout)) == {1000}


def test_a_profile_keeps_its_counts_across_a_change_of_rate(board):
    run = run_with(board, "SPEEDS_UP", MODES[2])
    assert times(run.functions["step"]) == (6, 3, MILLISECOND, MILLISECOND)


def test_calls_before_an_unannounced_change_of_rate_are_not_timed(board):
    run = run_with(board, "SPEEDS_UP_UNANNOUNCED")
    assert times(run.functions["step"]) == (6, 3, MILLISECOND, MILLISECOND)
    assert "rate" in run.decode("report").stderr
    assert durations(run.text) == [1000] * 3


def test_calls_that_move_between_clocks_are_not_timed(board):
    image = board.build("tests/ports/altered", APP_CFLAGS="-DSKEWED_CLOCK")
    run = image.run(cpus=6, timeout=60, commands="graph *",
                    qemu=["-bios", "none"] * (board.arch == "riscv64"))
    assert re.search("clocks? .*differ", run.decode("show").stderr)
    assert run.functions["tour"]["calls"] and not run.functions["tour"]["timed"]
    assert max(row["max_ns"] or 0 for row in run.functions.values()) < 60 * 10**9
