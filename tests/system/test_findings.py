"""`maxstack`, `cover`, floats and joined conditions, on the kernel and on microcontrollers."""
import json
import re

import pytest

from harness import MICROCONTROLLERS, Machine, execute, need_packages, outline, tool
from viewers import export

everywhere = pytest.mark.boards("qemu-aarch64", "qemu-loongarch64", "qemu-riscv64", "qemu-x86_64",
                                "stm32f405", "microbit", "hifive1")


def play(board, app, commands, **options):
    if board.name in MICROCONTROLLERS:
        options["CHECKED"] = "no"
    return board.build(app, **options).run(commands=commands, cpus=1, icount=True)


def names(rows):
    return {row["name"] for row in rows}


@everywhere
def test_the_deepest_stack_has_each_functions_share(board):
    run = play(board, "depth", "maxstack depth.c:*")
    [stack] = run.report["stacks"]
    assert stack["thread"] == "main" and not stack["is_cut"]
    assert stack["chain"][:7] == ["innermost", "small_frame", *["recurse"] * 3, "large_frame",
                                  "main"]
    assert stack["shares"][5] == run.number("large_frame") >= 400
    assert sum(stack["shares"][2:5]) == run.number("recurse")
    assert 0 <= stack["bytes"] - sum(stack["shares"]) < 64
    assert stack["bytes"] < stack["size"]


def test_each_thread_has_its_own_deepest_stack(board):
    run = board.run("timing", input="wake\n", commands="maxstack timing.c:*")
    chains = {stack["thread"]: stack["chain"] for stack in run.report["stacks"]}
    assert chains["hog"][:2] == ["work_for", "hog"] and chains["sleeper"][0] == "sleeper"


@everywhere
def test_a_trigger_fires_on_depth(board):
    deepest = play(board, "depth", "maxstack depth.c:*").report["stacks"][0]["bytes"]
    for limit, lines in (deepest - 1, 1), (deepest, 0):
        run = play(board, "depth", f"trigger depth.c:* depth > {limit} freeze")
        assert run.decode("show").stdout.count(
            f"trigger 1: innermost, with {deepest} bytes of stack in use") == lines


@everywhere
def test_what_never_ran_is_listed(board):
    run = play(board, "depth", "cover depth.c:*")
    coverage = run.report["coverage"]
    assert names(coverage["ran"]) == {"main", "large_frame", "recurse", "small_frame", "innermost"}
    assert names(coverage["missed"]) == {"never_called"}
    assert names(coverage["unknown"]) == {"always_inlined"}
    assert "never ran  never_called (depth.c)" in run.decode("report").stdout
    assert run.report["made"] == 0


def test_cover_shares_functions_and_unhooks_what_has_run(board):
    board.run("covered")


@pytest.mark.arch("aarch64")
def test_genhtml_reads_the_coverage(board, tmp_path):
    need_packages("lcov")
    tracefile = export(play(board, "depth", "cover *"), "lcov", tmp_path)
    record = re.search(r"SF:[^\n]*/depth\.c\n.*?end_of_record", tracefile.read_text(), re.S)[0]
    assert "FNDA:0,never_called" in record and "FNF:6\nFNH:5" in record
    assert "always_inlined" not in record
    assert "functions" in execute("genhtml", tracefile, "-o", tmp_path / "html").stdout
    [page] = (tmp_path / "html").rglob("depth.c.func.html")
    assert re.search(r"never_called.*\s*<td class=.coverFnLo.>0<", page.read_text())


@pytest.mark.arch("aarch64", "x86_64")
def test_pull_fetches_the_findings(board, tmp_path):
    image = board.build("firmware/shell")
    with Machine(image, tmp_path, qemu=["-gdb", "unix:gdb.sock,server=on,wait=off"]) as machine:
        machine.type("irqsoff; wakeup; maxstack duk_*; cover duk_*", "6*7", "freeze; status")
        machine.wait_for("cover: ")
        pulled = tool("pull", image.path, "--gdb", tmp_path / "gdb.sock").stdout
        machine.type("dump; help off")
        machine.wait_for("what was recorded stays")
        reports = [json.loads(tool("report", image.path, "-", "--json", input=text).stdout)
                   for text in (pulled, machine.console)]
    for key in "wakeup", "stacks", "coverage":
        assert reports[0][key] == reports[1][key]
    assert reports[0]["irqsoff"]["stack"] == reports[1]["irqsoff"]["stack"] != []
    assert reports[0]["stacks"] and reports[0]["coverage"]["ran"]


@everywhere
@pytest.mark.parametrize("minimum", ["", "--min 10us"])
def test_floats_are_captured(board, minimum):
    run = play(board, "float_values", f"graph scale mix around slow --args 4 --ret {minimum}")
    quick = ["scale(value=1.5, by=7); /* = 10.5 */", "mix(first=1.5, second=-0.1); /* = 1.4 */"]
    assert outline(run.graph()) == [*([] if minimum else quick), "around(value=1.5) {",
                                    "  slow(outer=3, inner=6); /* = 0 */", "} /* around = 2.5 */"]


@everywhere
def test_conditions_are_joined_and_masked(board):
    run = play(board, "conditions", "trigger transfer arg1&3==1&&arg2>2 pause; "
               "trigger transfer arg1 & 0x6 && ret < 0 && > 30 us resume")
    assert " arg1 & 0x3 == 1 && arg2 > 2 pause (fired 3)" in run.text
    assert " arg1 & 0x6 != 0 && ret < 0 && > 30.000us resume (fired 3)" in run.text


@pytest.mark.arch("aarch64")
def test_each_condition_counts(board):
    conditions = {"arg1 & 3 == 1 && arg2 > 2": 8, "arg1 & 0x6 && ret < 0": 24, "ret & 1": 32,
                  "> 30us && arg1 >= 12": 4, "> 30us && < 31us": 0,
                  "arg1 > 1 && arg1 < 4 && arg2 != 1 && ret > 2": 4}
    run = play(board, "conditions",
               "".join(f"trigger transfer {each} stack;" for each in conditions))
    assert list(map(int, re.findall(r"fired (\d+)", run.text))) == list(conditions.values())


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("condition, complaint", [
    ("arg1 == 1 &&", "a condition must follow '&&'"),
    ("arg1 & 0 == 0", "a mask of 0"),
    ("arg1 & 3 == 4", "'4' has bits that the mask takes away"),
    ("ret<1&&ret<2&&ret<3&&ret<4&&ret<5", "at most 4 conditions"),
    ("depth > deep", "'deep' is not a size")])
def test_a_bad_condition_is_explained(board, condition, complaint):
    run = board.run("conditions", commands=f"trigger transfer {condition} freeze", status=2)
    assert complaint in run.text


@pytest.mark.arch("aarch64")
def test_a_counter_has_its_least_and_most(board):
    run = play(board, "conditions", "marks")
    [row] = run.report["marks"]
    assert (row["calls"], row["least"], row["most"]) == (64, -4, 4)
    assert "result (counter), from -4 to 4" in run.decode("report", "--by", "mark").stdout
