"""What `show`, `report`, `check` and the exports make of real traces."""
import collections
import csv
import functools
import io
import json
import os
import pty
import re
import subprocess

import pytest

from harness import TOOL, Board, execute, lab, outline, parse_graph, tool
from viewers import export, read_flame_graph, read_perfetto, read_trace_dat, trace_cmd_report

pytestmark = pytest.mark.arch("aarch64")
NASTY = '=1;"a\\,\x1b[1m\u00e9\u009b'


@functools.cache
def traced(name, *first):
    return lab(Board(name), *first, "graph subjects.c:* other.c:twin --args 1 --ret", ".outer 1 3",
               ".sleepy 200000000", ".both middle 2 50", ".busy 9000000", ".call_twins 0",
               f".mark {NASTY}", f".name {NASTY}", ".leaf 0", "off", "dump", icount=True)


def shown(run, *options):
    return outline(parse_graph(run.decode("show", *options).stdout))


def test_show_selects(board):
    run = traced(board.name)
    for options in (["--cpu", "1"], ["--thread", "r*"]):
        assert shown(run, *options) == ["middle(n=2) {", "  leaf(n=2); /* = 3 */",
                                        "  leaf(n=2); /* = 3 */", "} /* middle = 6 */"] * 50
    assert shown(run, "--min", "5ms", "--max", "100ms") == \
        ["busy(ns=9000000) {", "  spin(ns=9000000);", "}"]
    assert shown(run, "--function", "other.c:twin") == ["  twin();"] * 2
    assert len(shown(run, "--root", "outer")) == 3 * 7
    late = run.decode("show", "--from", "+100ms").stdout
    early = run.decode("show", "--to", "+100ms").stdout
    assert "outer(" in early and "busy(" not in early and "busy(" in late and "outer(" not in late


def test_show_folds_and_lists_returns(board):
    run = traced(board.name)
    folded = [re.sub(r", [\d.]+ us in all", "", line) for line in shown(run, "--fold")]
    assert folded[:6] == ["outer(n=1) {", "  middle(n=1) {",
                          "    leaf(n=1); /* = 2 */ /* 2 times */", "  } /* middle = 4 */",
                          "  leaf(n=1); /* = 2 */", "} /* outer = 6 */ /* 3 times */"]
    assert folded.count("} /* middle = 6 */ /* 50 times */") == 2
    returns = re.findall(r": (\w+) <-(\w+) ([\d.]+) us", run.decode("show", "--returns").stdout)
    assert len(returns) == sum(row["timed"] for row in run.report["functions"])
    assert [pair[:2] for pair in returns[1:4]] == [("leaf", "middle"), ("middle", "outer"),
                                                   ("leaf", "outer")]


def test_an_empty_result_is_explained(board):
    assert "nothing in the trace matches" in \
        traced(board.name).decode("show", "--thread", "nobody").stderr
    calls = lab(board, "function leaf", ".leaf 0", "dump")
    assert "record with `graph`" in calls.decode("show", "--returns").stderr
    mixed = lab(board, "function leaf", "graph outer", ".outer 0", "dump")
    assert "3 calls that" in mixed.decode("export", "--format", "folded", "-o", "-").stderr


def test_report_sorts_and_relates(board):
    run = traced(board.name)
    rows = json.loads(run.decode("report", "--json", "--sort", "calls", "--top", 2,
                                 "--callers").stdout)["functions"]
    assert [row["name"] for row in rows] == ["leaf", "middle"]
    assert {each["name"]: each["calls"] for each in rows[0]["callers"]} == \
        {"middle": 206, "outer": 3, "busy": 2, "act": 1}
    assert [(each["name"], each["calls"]) for each in rows[1]["callees"]] == [("leaf", 206)]
    twins = {row["file"]: int(row["calls"]) for row in csv.DictReader(
        io.StringIO(run.decode("report", "--csv").stdout)) if row["name"] == "twin"}
    assert twins == {"subjects.c": 1, "other.c": 2}


def test_text_stays_text(board, tmp_path):
    run = traced(board.name)
    mended = NASTY.replace("\u009b", "??")
    assert {row["name"] for row in run.report["marks"]} == {mended}
    thread = mended.replace("\x1b", "?")[:-1]
    assert any(row["name"].startswith(thread) for row in run.report["threads"])
    for subject in ("thread", "mark"):
        text = run.decode("report", "--csv", "--by", subject).stdout
        assert any(row["name"].startswith("'" + thread)
                   for row in csv.DictReader(io.StringIO(text)))
    folded = run.decode("export", "--format", "folded", "-o", "-").stdout
    assert re.search(r'^=1\\x3b"a[^;]*;busy;spin \d+$', folded, re.M)
    for text in (folded, run.decode("show").stdout, run.decode("report", "--by", "mark").stdout):
        assert not re.search("[\x1b\u009b]", text)


def test_colour_is_for_terminals(board, tmp_path):
    run = traced(board.name)
    (tmp_path / "log").write_text(run.console)
    master, slave = pty.openpty()
    subprocess.run([TOOL, "show", run.image.path, tmp_path / "log", "--min", "5ms"], stdout=slave,
                   env={}, timeout=60, check=True)
    assert b"\x1b[33m" in os.read(master, 65536)
    os.close(master)
    os.close(slave)


def summed(run, key, *options):
    sums = collections.Counter()
    for row in json.loads(run.decode("report", "--json", *options).stdout)["functions"]:
        sums[row["name"]] += row[key] or 0
    return sums


def test_trace_cmd_reads_the_same_calls(board, tmp_path):
    run = traced(board.name)
    path = export(run, "trace-dat", tmp_path)
    symbols = {int(address, 16): name.split(":")[-1] for address, name in
               re.findall(r"^(\w{16}) (\S+)", trace_cmd_report(path, "-f").stdout, re.M)}
    calls, times = collections.Counter(), collections.Counter()
    raw = read_trace_dat(path)
    for function, began, ended in re.findall(r"funcgraph_exit: +func=(\S+) .*calltime=(\w+) "
                                             r"rettime=(\w+)", raw):
        name = symbols[int(function, 16)] if function.startswith("0x") else function.split(":")[-1]
        calls[name] += 1
        times[name] += int(ended, 0) - int(began, 0)
    assert calls == summed(run, "timed") and times == summed(run, "total_ns", "--raw")
    stamps = re.findall(r"(\d+\.\d{9}): funcgraph_exit:.*rettime=(\w+)", raw)
    assert all(int(stamp.replace(".", "")) == int(ended, 0) for stamp, ended in stamps)

    text = trace_cmd_report(path).stdout
    assert re.search(r"right-\d+ +\[001\].* middle\(\)", text) and "other.c:twin()" in text
    assert "sched_switch" in text and "irq_handler_entry" in text and "counter: =1;" in text


def test_flame_graph_has_the_same_times(board, tmp_path):
    run = traced(board.name)
    widths = read_flame_graph(export(run, "folded", tmp_path, "--raw"))
    own = summed(run, "self_ns", "--raw")
    assert widths["all"] == sum(own.values()) and widths["leaf"] == own["leaf"]
    assert widths["other.c:twin"] + widths["subjects.c:twin"] == own["twin"]


def test_perfetto_slices_balance_and_add_up(board, tmp_path):
    run = traced(board.name)
    slices = read_perfetto(export(run, "perfetto", tmp_path))
    times = collections.Counter()
    for each in filter(lambda each: each.stack[-1], slices):
        times[each.stack[-1]] += each.ended - each.began
    assert times == summed(run, "total_ns", "--raw")


def test_losses_show_in_every_export(board, tmp_path):
    run = traced(board.name, "buffer 4K")
    lost = {row["cpu"]: row["lost"] for row in run.report["cpus"]}
    assert min(lost.values()) > 0
    text = read_trace_dat(export(run, "trace-dat", tmp_path))
    perfetto = export(run, "perfetto", tmp_path).read_bytes()
    for cpu, count in lost.items():
        assert f"CPU:{cpu} [{count} EVENTS DROPPED]" in text
        assert b"%d events lost" % count in perfetto
    widths = read_flame_graph(export(run, "folded", tmp_path))
    assert f"[{run.report['lost']} events lost]" in widths


def test_a_failed_export_leaves_the_old_file(board, tmp_path):
    run = traced(board.name)
    log, output = tmp_path / "log", tmp_path / "out"
    log.write_text(run.console)
    output.write_text("precious")
    command = f"{TOOL} export {run.image.path} {log} --format"
    for failing in [f"ulimit -f 1; {command} perfetto -o {output}", f"{command} svg -o {output}",
                    f"{command} folded -o {log}", f"{command} folded -o {output} --dump 2"]:
        assert execute("sh", "-c", failing, check=False).returncode == 2
    assert output.read_text() == "precious" and sorted(os.listdir(tmp_path)) == ["log", "out"]


CHECKED = {
    "main.c": """int plain(void), odd(void);
        static inline __attribute__((always_inline)) int tiny(int n) { return plain() + n; }
        __attribute__((noinline)) static int cloned(int n, int dead) { return plain() * n; }
        int main(void) { return tiny(1) + cloned(plain(), 2) + odd(); }""",
    "plain.c": "__attribute__((patchable_function_entry(0, 0))) int plain(void) { return 0; }",
    "odd.c": "ODD int odd(void) { return 0; }",
}


def test_check_tells_what_is_missing_and_how_to_mend_it(board, tmp_path):
    for name, text in CHECKED.items():
        (tmp_path / name).write_text(text)
    image = board.build(tmp_path, APP_CFLAGS="-DODD=").path
    text = tool("check", image).stdout
    assert re.match(r"\d{3} of \d+ functions can be traced", text) and "error" not in text
    assert "was built without the flag" in text and "plain.c" not in text
    assert "-fpatchable-function-entry=4,2" in text and re.search(r"Text: \d+ bytes", text)
    assert "core/" not in text and "record/" not in text
    assert tool("check", image, "--strict", check=False).returncode == 1

    inlined = tool("check", image, "tiny", check=False)
    assert inlined.returncode == 1 and "tiny is inlined into main at main.c:4" in inlined.stdout
    assert re.match(r"cloned\.\S+ .*a clone .* can be traced",
                    tool("check", image, "cloned").stdout)
    assert "has no function" in tool("check", image, "absent", check=False).stderr

    for nops in ("2", "3,2", "5,3"):
        (tmp_path / "odd.c").write_text(CHECKED["odd.c"].replace(
            "ODD", f"__attribute__((patchable_function_entry({nops})))"))
        done = board.make("image", APP=tmp_path, OUT=tmp_path / "odd.elf", check=False)
        assert done.returncode and "odd (odd.c) has the wrong number of nops" in done.stderr


def test_every_verb_has_help_with_an_example(board):
    for verb in re.findall(r"callwake (\w+) [A-Z\[]", tool("--help").stdout):
        assert f"Example:\n  callwake {verb} " in tool(verb, "--help").stdout
        assert tool("help", verb).stdout == tool(verb, "--help").stdout
        assert f"\n.SS {verb}\n" in tool("--man-page").stdout
