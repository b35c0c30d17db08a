"""The options of `graph` and `function`, values, marks and the profile."""
import json
import re

import pytest

from harness import Board, lab, outline, parse_graph, tool

TREE = "outer middle leaf"


def test_root_and_depth(board):
    run = lab(board, ".ahead", f"graph {TREE} --root middle", ".outer 1", ".leaf 1",
              f"graph --depth 2 {TREE}", ".outer 1",
              "graph jumper thrower leaf --depth 2", ".jumper 0", "show", "dump", cpus=1,
              icount=True)
    assert outline(run.graph()) == outline(parse_graph(run.text)) == [
        "middle() {", "  leaf();", "  leaf();", "}",
        "outer() {", "  middle();", "  leaf();", "}",
        "jumper() {", "  thrower() {", "  } /* thrower: left without returning */", "  leaf();",
        "}"]


def test_min_keeps_long_calls_with_their_true_times(board):
    work = [".busy 1000", ".busy 9000000", ".sleepy 3000000", "off", "dump"]
    # Hooking k_timer_set makes an interrupt last longer than a tick of the slowest clock.
    graph = "graph busy spin sleepy leaf k_timer_set"
    whole = lab(board, ".ahead", graph, *work, cpus=1, icount=True).functions
    run = lab(board, ".ahead", f"{graph} --min 1ms --args 1", *work, cpus=1, icount=True)
    assert outline(run.graph()) == ["busy(ns=9000000) {", "  spin(ns=9000000);", "}",
                                    "sleepy(ns=3000000);"]
    for name in ("busy", "spin", "sleepy"):
        for key in ("max_ns", "self_ns", "irq_ns", "switched_ns"):
            assert abs(run.functions[name][key] - whole[name][key]) < 12000, (name, key)
    assert run.functions["spin"]["irq_ns"] > 0 and run.functions["sleepy"]["switched_ns"] > 2e6


def test_options_and_triggers_stop_at_the_end_of_the_shadow_stack(board):
    run = lab(board, "graph recurse --min 1ns --args 8", ".recurse 600", "status", "off",
              "trigger recurse ret == 600 stack", ".recurse 600", "trigger")
    assert 400 < int(re.search(r"events: .* unhooked (\d+)", run.text)[1]) < 601
    assert re.search(r"fired 1; \d+ calls too deep to test", run.text)


def test_a_new_graph_is_not_inside_the_last_one(board):
    run = lab(board, "graph leaf --root outer", ".leaf 0", "dump", commands="graph main --depth 9")
    assert run.calls == {"main": 1}


def test_selection_by_cpu_and_thread(board):
    run = lab(board, "graph middle --cpu 1", "function leaf --thread l*t", ".both middle 0 5",
              ".middle 0", "graph middle --cpu 7", "dump")
    assert run.results == [0, 0, -1, 0] and run.calls == {"middle": 5, "leaf": 10}
    seen = {(line.thread, line.text) for line in run.graph() if not line.text.startswith("/*")}
    assert seen <= {("right", "middle() {"), ("right", "}"), ("right", "middle();"),
                    ("left", "leaf <-middle")}


def test_a_long_thread_name_is_cut_as_the_thread_s_own(board):
    run = lab(board, ".name a_rather_long_thread_name",
              "function leaf --thread a_rather_long_thread_name", ".leaf 0", "dump")
    assert run.calls == {"leaf": 1}


def test_values_have_names_and_types(board):
    run = lab(board, ".ahead", "graph typed large_result trimmed *_result --args 8 --ret",
              ".call_typed 0", ".small_result 0x12345678fffffffb", ".wide_result -2",
              "graph typed --args 1", ".call_typed 0", "show", "dump", cpus=1, icount=True)
    typed, large, trimmed, small, wide, few = outline(run.graph())
    assert typed == ('typed(tiny=-3, skipped=2.5, flag=true, colour=NONE, '
                     'text="a \\"b\\"", place=&counters+16, function=leaf); /* = NONE */')
    assert large == ("large_result(first=4000000000, middle_one=<not captured>, "
                     "last=<not captured>); /* = <not captured> */")
    assert re.match(r"trimmed\S*\(arg1=42, .*the optimiser changed the arguments", trimmed)
    assert small.endswith("/* = -5 */") and wide.endswith("/* = 18446744073709551614 */")
    assert few.startswith("typed(tiny=-3, skipped=2.5, flag=<not captured>,")
    assert re.search(r"small_result\(0x12345678fffffffb, .*\); /\* = -5 \*/", run.text)


def test_marks_cost_nothing_while_off(board):
    long_name = "x" * 70
    run = lab(board, ".mark unseen", "marks", ".mark a b", f".mark {long_name}", "off",
              ".mark unseen", "show", "dump", cpus=1, icount=True)
    assert re.findall(r"evaluated: (\d)", run.text) == ["0", "1", "2", "2"]
    expected = ["begin: a b", "mark: a b = -1099511627776", "counter: a b = 1", "end: a b"]
    for text in (run.text, run.decode("show").stdout):
        marks = re.findall(r"/\* ((?:begin|mark|counter|end): .*) \*/", text)
        assert marks[:4] == expected and marks[4] == "begin: " + long_name[:63] and len(marks) == 8
    assert run.report["events"] == run.report["made"] == 8


def test_profile_agrees_with_the_graph(board):
    names = "busy spin sleepy recurse leaf"
    run = lab(board, ".ahead", f"graph {names}", f"profile {names}", ".busy 9000000",
              ".sleepy 2000000 2", ".recurse 5 3", "off", "top 2", "dump", cpus=1, icount=True)
    traced = json.loads(run.decode("report", "--json", "--trace").stdout)["functions"]
    assert len(traced) == 5
    for row in traced:
        profiled = run.functions[row["name"]]
        assert (profiled["source"], profiled["calls"]) == ("profile", row["calls"])
        for key in ("total_ns", "self_ns", "irq_ns", "switched_ns", "max_ns"):
            assert abs(profiled[key] - row[key]) < 2500 * row["calls"] + 3000, (row["name"], key)
    assert run.functions["recurse"]["total_ns"] <= 3 * run.functions["recurse"]["max_ns"] + 2
    top = re.search(r"function\n(.*)\n(.*)\nresult", run.text)
    assert top[1].split()[::6] == ["1", "spin"]
    assert top[1].split()[2].replace(".", "") == str(run.functions["spin"]["self_ns"])


def test_profile_counts_exactly_in_fixed_memory(board):
    run = lab(board, "buffer 2K", "profile *", ".outer 1 7", "clear", "pause", ".outer 1 9",
              "resume", ".both outer 1 20000", ".recurse 600", ".jumper 0", "dump")
    calls = run.calls
    assert (calls["outer"], calls["leaf"], calls["recurse"], calls["thrower"]) == \
        (40000, 120002, 601, 1)
    assert run.functions["thrower"]["timed"] == 0 < run.functions["recurse"]["timed"] < 601
    assert run.report["made"] == run.report["profile_lost"] == 0


def test_clear_empties_the_profile_of_an_offline_cpu(board):
    run = lab(board, "profile leaf", ".both leaf 0 5", ".away 2", "clear", "top", ".away 0",
              ".both leaf 0 2", "dump")
    assert "function\nresult" in run.text and run.calls == {"leaf": 4}


def test_a_failed_clear_leaves_the_profile(board):
    run = lab(board, "profile leaf", ".both leaf 0 5", "patch timeout 100", ".away 1", "clear",
              ".away 0", "patch timeout 5000", ".both leaf 0 2", "dump")
    assert "CPU 1 did not answer" in run.text and run.calls == {"leaf": 14}


def test_open_calls_are_in_a_profile_from_boot(board):
    run = board.build("firmware/error", STARTUP="profile main fs_*").run()
    assert run.calls == {"main": 1, "fs_mount": 1, "fs_read_table": 2}
    run = lab(board, "top", "dump", commands="profile main")
    assert re.search(r"^ +1 .* main$", run.text, re.M)
    row = run.functions["main"]
    assert (row["calls"], row["timed"], row["max_ns"]) == (1, 0, None)
    assert row["total_ns"] == row["open_ns"] > 0


def check_unhooking(board, **options):
    run = lab(board, "graph unhooker main leaf", "profile unhooker", ".unhooker 3", ".leaf 0",
              "dump", **options)
    assert re.findall(r"returns to (\w+)", run.text)[:3] == ["unhooker"] * 3
    assert "returns to cw_" not in run.text and run.functions["leaf"]["timed"] == 1
    assert (run.functions["unhooker"]["calls"], run.functions["unhooker"]["timed"]) == (4, 0)


def test_returns_can_be_unhooked_for_an_unwinder(board):
    check_unhooking(board)


@pytest.mark.full
@pytest.mark.arch("aarch64")
def test_unhooked_returns_are_signed_again(board):
    check_unhooking(Board(board.name, HARDEN="yes"), qemu=["-cpu", "max,pauth-impdef=on"])


def test_image_without_names(board):
    image = board.build("lab", NAMES="no")
    numbers = tool("sites", image.path, "middle", "leaf", "outer", "!middle").stdout.strip()
    run = image.run(commands="function subjects.c:m?ddle",
                    input=f"graph {numbers}\ngraph leaf\ngraph #0\n.outer 1\ndump\n\x04")
    assert run.calls == {"outer": 1, "middle": 1, "leaf": 3}
    assert "this image has no names" in run.text and "is not a list of sites" in run.text
    assert "and 8 of names" in tool("check", image.path).stdout
