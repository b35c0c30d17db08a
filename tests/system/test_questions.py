"""Asking for a part of a trace, on the host and on the target, in the ways that people type it."""
import json
import re

import pytest

from harness import ALL_ARCHES, lab, outline, parse_graph, tool
from viewers import export, read_folded, read_perfetto, trace_cmd_report

pytestmark = pytest.mark.arch(*ALL_ARCHES)
portable = pytest.mark.arch("aarch64")

TREE = "outer middle leaf"


def report(run, *options):
    return json.loads(run.decode("report", "--json", *options).stdout)


def calls(run, *options):
    return {row["name"]: row["calls"] for row in report(run, *options)["functions"]}


@portable
@pytest.mark.parametrize("options, expected", [
    (["--thread", "left"], {"middle": 3, "leaf": 6}),
    (["--thread", "left", "--thread", "right"], {"middle": 6, "leaf": 12}),
    (["--thread", "!left,!right"], {"outer": 1, "middle": 1, "leaf": 3}),
    (["--cpu", "1"], {"middle": 3, "leaf": 6}),
    (["--root", "middle", "--thread", "main"], {"middle": 1, "leaf": 2}),
    (["--function", "outer, middle"], {"outer": 1, "middle": 7}),
])
def test_one_selection_serves_every_verb(board, options, expected, tmp_path):
    run = lab(board, f"graph {TREE}", ".both middle 0 3", ".outer 0", "dump")
    log = tmp_path / "log"
    log.write_text(run.console)
    compared = json.loads(tool("diff", run.image.path, log, log, "--json", *options).stdout)
    shown = run.decode("show", *options).stdout
    slices = read_perfetto(export(run, "perfetto", tmp_path, *options))
    traced = trace_cmd_report(export(run, "trace-dat", tmp_path, *options)).stdout

    assert calls(run, *options) == expected
    assert {row["name"]: row["new_calls"] for row in compared["functions"]} == expected
    for name in TREE.split():
        counts = [shown.count(f" {name}()"), traced.count(f" {name}()"),
                  sum(each.stack[-1] == name for each in slices)]
        assert counts == [expected.get(name, 0)] * 3, name
    assert {stack.split(";")[-1] for stack in
            read_folded(export(run, "folded", tmp_path, "--raw", *options))} <= set(expected)


@portable
def test_a_slice_reopens_the_calls_in_progress(board, tmp_path):
    run = lab(board, ".ahead", "graph busy spin", ".busy 3000000", "dump", cpus=1, icount=True)
    middle = ["--from", "+1ms", "--to", "+1.5 ms"]
    row, = (row for row in report(run, *middle)["functions"] if row["name"] == "spin")
    slices = [each for each in read_perfetto(export(run, "perfetto", tmp_path, *middle))
              if each.stack[0] == "busy"]

    assert row["total_ns"] == pytest.approx(500000, rel=0.01)
    assert read_folded(export(run, "folded", tmp_path, *middle))["main;busy;spin"] == row["self_ns"]
    assert [each.stack for each in slices] == [["busy", "spin"], ["busy"]]
    assert [each.ended - each.began for each in slices] == pytest.approx([500000] * 2, rel=0.01)
    assert re.findall(r"(\w+)\(\) { /\* in progress", run.decode("show", *middle).stdout) == \
        ["busy", "spin"]


@portable
def test_the_tree_tells_where_a_function_spends_its_time(board):
    run = lab(board, ".ahead", "graph busy spin leaf outer", ".busy 100000 2", ".outer 0", "dump",
              cpus=1, icount=True)
    lines = [line for line in report(run, "--tree", "--root", "busy")["tree"] if line["calls"]]
    assert [(line["depth"], line["name"], line["calls"]) for line in lines] == \
        [(0, "busy", 2), (1, "spin", 2), (1, "leaf", 4)]
    # `leaf` may sum to less than nothing, by a tick, and is then shown as 0.
    assert lines[0]["total_ns"] == pytest.approx(run.functions["busy"]["total_ns"], abs=16)
    assert lines[1]["total_ns"] == pytest.approx(200000, rel=0.01)
    assert re.search(r"^ +2 +20\d\.\d+ +20\d\.\d+      spin$",
                     run.decode("report", "--tree").stdout, re.M)


@portable
def test_perfetto_carries_stacks(board, tmp_path):
    run = lab(board, "function middle --stack", ".outer 0", "dump")
    call, = (each for each in read_perfetto(export(run, "perfetto", tmp_path))
             if each.stack == ["middle"])
    assert call.notes["stack"][0].decode().split("\n")[:3] == ["middle", "outer", "act"]


@pytest.mark.parametrize("recorder", ["function", "graph", "profile"])
def test_threads_and_cpus_are_chosen_on_the_target(board, recorder):
    expected = {"--thread left,main": 103, "--thread left --thread right": 6, "--thread !l*": 103,
                "--thread *t,!left": 3, "--cpu 1": 3, "--cpu 0 --thread !main": 3}
    run = lab(board, *(line for options in expected for line in (
        f"{recorder} leaf {options}", ".both leaf 0 3", ".leaf 0 100", "dump", "clear")))
    assert {options: calls(run, "--dump", number)["leaf"]
            for number, options in enumerate(expected, 1)} == expected


@pytest.mark.parametrize("recorder", ["function", "graph", "profile"])
def test_interrupts_can_be_left_out(board, recorder):
    run = lab(board, ".ahead", *(line for options in ("", "--no-irqs") for line in (
        f"{recorder} spin k_timer_set {options}", ".busy 20000000", "off; dump; clear")),
        cpus=1, icount=True)
    assert set(calls(run, "--dump", 1)) == {"spin", "k_timer_set"}
    assert calls(run, "--dump", 2) == {"spin": 1}


def test_callees_can_be_left_out(board):
    run = lab(board, ".ahead", f"graph {TREE} --no-callees middle", ".outer 0", "dump", cpus=1,
              icount=True)
    assert outline(run.graph()) == ["outer() {", "  middle();", "  leaf();", "}"]


def test_a_budget_leaves_out_the_hottest_functions(board):
    work = [".busy 1000000", ".outer 0 100", ".leaf 0 5000"]
    run = lab(board, ".ahead", "graph * --budget 5%", "profile spin busy " + TREE, *work, "off",
              "dump", f"graph spin busy {TREE} --budget 5%", "clear", *work, "dump", cpus=1,
              icount=True)
    assert "--budget needs a profile" in run.text and "budget: !leaf\n" in run.text
    assert calls(run, "--trace") == {"busy": 1, "spin": 1, "outer": 100, "middle": 100}
    assert run.decode("report", "--dump", 1, "--budget", "5%").stdout == "* !leaf\n"


@portable
@pytest.mark.parametrize("clean, typed", [
    ("graph busy spin leaf --min 200us", [
        "graph busy spin leaf --min 200 us", "graph busy spin leaf --min 200\u00b5s",
        "graph busy spin leaf --min=200\u03bcs", "graph busy,spin, leaf --min '200 us'",
        'graph "busy" \'spin leaf\' --min="0.2ms"', "GRAPH busy spin leaf --MIN 200US",
        "Graph \u201cbusy\u201d spin leaf --min 200us"]),
    ("buffer 64K --keep oldest; graph spin", [
        "buffer 64KB --keep=oldest; graph spin", "BUFFER 64 kiB --keep OLDEST;graph spin"]),
    ("trigger busy > 200us freeze --after 1us", [
        "trigger 'busy' > 200 us freeze --after=1\u00b5s",
        "TRIGGER busy > 200us FREEZE --after 1 us"]),
])
def test_commands_mean_the_same_however_they_are_typed(board, clean, typed):
    def outcome(command):
        run = lab(board, ".ahead", command, ".busy 150000", ".busy 250000", "trigger", "status",
                  "dump", cpus=1, icount=True)
        return run.results, run.calls, re.findall(r"^(?:1|buffer|recorder):.*", run.text, re.M)

    expected = outcome(clean)
    assert expected[0] == [0] * 4
    assert {command: outcome(command) for command in typed} == dict.fromkeys(typed, expected)


@portable
def test_options_of_the_host_mean_the_same_however_they_are_typed(board):
    run = lab(board, ".ahead", "graph busy spin leaf", ".busy 150000", ".busy 250000", "dump",
              cpus=1, icount=True)
    for verb, *options in (["show", "--min", "200us"], ["SHOW", "--min=200\u00b5s"],
                           ["show", "--min", "200 us"], ["show", "--min", "200", "us"],
                           ["show", "--min", "0.2MS", "--function", "'busy', spin"]):
        assert outline(parse_graph(run.decode(verb, *options).stdout)) == \
            ["busy() {", "  spin();", "}"], options
