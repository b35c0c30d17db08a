"""`irqsoff` and `wakeup`, against stretches of known lengths. One instruction takes 1 ns."""
import re

import pytest

from harness import ALL_ARCHES, outline, parse_graph
from viewers import export, fields


def play(board, scene, commands, cpus=1):
    return board.run("timing", input=scene + "\n", commands=commands, cpus=cpus, icount=cpus == 1)


def worst(run, kind):
    return parse_graph(re.sub(r"(?m)^ *[\d.]+ \| ", "", run.decode("show", "--worst", kind).stdout))


def test_the_longest_stretch_has_its_length_and_both_stacks(board):
    found = play(board, "mask", "irqsoff").report["irqsoff"]
    assert found["max_ns"] == pytest.approx(900_000, abs=3000)
    assert found["stack"][:3] == ["k_irq_save", "take_mask", "hold_mask"]
    assert found["end_stack"][:3] == ["k_irq_restore", "drop_mask", "hold_mask"]
    assert found["thread"] == "main"


def test_its_calls_outlast_the_buffer(board):
    run = play(board, "mask", "buffer 16K; graph work_for tiny; irqsoff")
    assert run.report["lost"] > 30000
    [calls] = run.report["irqsoff"]["calls"]
    assert (calls["name"], calls["calls"]) == ("work_for", 2)
    lines = worst(run, "irqsoff")
    assert outline(lines) == ["work_for();"] * 2
    assert [line.duration for line in lines[:2]] == pytest.approx([450, 450], abs=3)


def test_the_recorders_cost_is_taken_out(board):
    truth = play(board, "many", "irqsoff").number("took")
    found = play(board, "many", "graph tiny; irqsoff").report["irqsoff"]
    assert found["raw_ns"] > 3 * truth
    assert found["max_ns"] == pytest.approx(truth, rel=0.15)


def test_its_own_cost_is_not_the_masking_functions(board):
    image = board.build("firmware/masked")
    plain, watched = (image.run(1, commands=f"buffer 4M; graph log_append; {more}", icount=True)
                      for more in ("", "irqsoff"))
    added = watched.raw["log_append"]["mean_ns"] - plain.raw["log_append"]["mean_ns"]
    assert added > 1000
    assert watched.functions["log_append"]["mean_ns"] == pytest.approx(
        plain.functions["log_append"]["mean_ns"], abs=added / 15)


def test_a_handler_counts_and_has_a_row(board):
    report = play(board, "handler", "irqsoff").report
    assert report["irqsoff"]["max_ns"] == pytest.approx(705_000, abs=10_000)
    assert report["irqsoff"]["stack"][0] == "k_interrupt"
    timer = max(report["interrupts"], key=lambda row: row["calls"])
    assert timer["calls"] == 10
    assert [timer["min_ns"], timer["max_ns"]] == pytest.approx([100_000, 700_000], abs=6000)
    # The next slice begins after the handler, so one period is 600 us longer than the others.
    assert timer["period_ns"] == pytest.approx(2_100_000 + 600_000 / 9, abs=15_000)
    assert timer["jitter_ns"] == pytest.approx(600_000, abs=15_000)


def test_each_cpu_has_its_own(board):
    found = play(board, "second", "irqsoff", cpus=2).report["irqsoff"]
    second = next(row for row in found["cpus"] if row["cpu"] == 1)
    assert second["max_ns"] >= 200_000_000 and "hold_mask" in second["stack"]
    assert len(found["cpus"]) == 2


@pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))
def test_what_commands_mask_is_the_tracers(board):
    """The stretch lasts half a microsecond, which a board's 1 MHz clock may not see."""
    found = play(board, "commands", "irqsoff").report["irqsoff"]
    assert found["tracer_max_ns"] > 0
    assert not {"k_daemon_create", "start_stream"} & set(found["stack"])


def test_off_keeps_what_was_found(board):
    run = play(board, "off", "irqsoff")
    assert run.report["irqsoff"]["max_ns"] == pytest.approx(300_000, abs=3000)
    assert "us on CPU 0, from k_irq_save <-take_mask" in run.text


def test_the_longest_wait_and_what_ran_instead(board):
    run = play(board, "wake", "buffer 16K; graph work_for tiny; wakeup")
    found = run.report["wakeup"]
    assert (found["thread"], found["woken_by"]) == ("sleeper", "main")
    assert found["max_ns"] == pytest.approx(3_000_000, abs=50_000)
    instead = {row["thread"]: row["total_ns"] for row in found["ran_instead"]}
    assert instead == pytest.approx({"main": 2_000_000, "hog": 1_000_000}, abs=40_000)
    assert sum(instead.values()) == pytest.approx(found["max_ns"], abs=10)
    assert outline(worst(run, "wakeup")) == ["work_for();"] * 2


def test_waits_have_rows_and_reach_perfetto(board, tmp_path):
    run = play(board, "wake", "marks")
    rows = {(row["name"], row["kind"]): row for row in run.report["objects"]}
    assert rows["condition", "condition"]["total_ns"] == pytest.approx(5_000_000, abs=50_000)
    shown = run.decode("show").stdout
    assert "/* blocks on condition condition */" in shown and "/* wakes sleeper-" in shown

    packets = map(fields, fields(export(run, "perfetto", tmp_path).read_bytes())[1])
    events = [fields(fields(bundle)[2][0]) for packet in packets for bundle in packet[1]]
    assert [fields(waking)[1][0] for event in events for waking in event[20]].count(b"sleeper") == 2
