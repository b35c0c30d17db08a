"""The host tool on real captures, damaged ones and the wrong files."""
import collections
import functools
import gzip
import json
import os
import pty
import random
import re
import select
import signal
import socket
import subprocess

import pytest

from dumps import CALL, ENTRY, EXIT, NOTE, RECORDS, read_chunks, read_records
from harness import TOOL, Board, execute, lab, tool

pytestmark = pytest.mark.arch("aarch64")


@functools.cache
def traced(name):
    return Board(name).run("overflow", commands="graph overflow.c:*_call")


def report(run, capture, tmp_path, **options):
    log = tmp_path / "console.log"
    log.write_bytes(capture if isinstance(capture, bytes) else capture.encode())
    return tool("report", run.image.path, log, "--json", **options)


def wrapped(text):
    return re.sub(r"(.{80})", "\\1\n", text)


def prefixed(text):
    return "".join(f"[{number / 7:.1f}] {line}\n" for number, line in enumerate(text.splitlines()))


def interrupted(text, other):
    """Every place in a line has its turn, the first and the last few more often."""
    chance, lines = random.Random(1), text.splitlines(keepends=True)
    for number, line in enumerate(lines):
        at = chance.choice([number % 9, len(line) - 1 - number % 4, chance.randrange(len(line))])
        lines[number] = line[:at] + other + line[at:]
    return "".join(lines)


def interrupted_often(text, *others):
    """Between digits, and not so close together that those between look like a word."""
    chance, lines = random.Random(1), text.splitlines(keepends=True)
    for number, line in enumerate(lines):
        places = range(8, len(line) - 2, 13)
        if line.startswith("@cw:") and len(places) >= len(others):
            for at, other in zip(sorted(chance.sample(places, len(others)), reverse=True), others):
                lines[number] = lines[number][:at] + other + lines[number][at:]
    return "".join(lines)


SAVES = {
    "cr-cr-lf": lambda text: text.replace("\n", "\r\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "utf-16": lambda text: text.replace("\n", "\x1b[0m\r\n").encode("utf-16"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "paste": lambda text: "".join(f"\t [12:00:01.5] \x1b[32m{line}\x1b[0m \n\n"
                                  for line in text.splitlines()),
    "wrapped": wrapped,
    "prefixed-then-wrapped": lambda text: wrapped(prefixed(text)),
    "wrapped-then-prefixed": lambda text: prefixed(wrapped(text)),
    "noise": lambda text: random.Random(1).randbytes(5000) +
    text.encode().replace(b"A", b"\0A\xfe"),
    "other-lines": lambda text: text.replace("\n", "\nroot@cw:~$ echo $HOME\n"),
    "in-mid-line": lambda text: interrupted(text, "eth0: link up, me@host $5\n"),
    "thrice-in-mid-line": lambda text: prefixed(
        interrupted_often(text, "eth0: link up\n", "tick\n", "[usb] 2 devices\n")),
    "lines-between-wrapped": lambda text: re.sub(r"(?m)^([\w+/]{80}\n)", "\\1wdt: fed\n",
                                                 wrapped(text)),
    "tput-colours": lambda text: "".join(f"\x1b[32m{line}\x1b(B\x1b[m\n"
                                         for line in wrapped(text).splitlines()),
    "word-in-mid-line": lambda text: wrapped(interrupted(text, "tick")),
}


@pytest.mark.parametrize("save", SAVES.values(), ids=SAVES)
def test_captures_as_terminals_save_them(board, save, tmp_path):
    run = traced(board.name)
    assert json.loads(report(run, save(run.console), tmp_path).stdout) == run.report


def test_the_last_of_several_dumps_is_read(board, tmp_path):
    run = traced(board.name)
    older = board.run("overflow", commands="function first_call")
    done = report(run, older.console + run.console, tmp_path)
    assert json.loads(done.stdout) == run.report and "--dump N chooses" in done.stderr
    first = tool("report", run.image.path, "-", "--json", "--dump", 1,
                 input=older.console + run.console)
    assert json.loads(first.stdout) == older.report


def test_a_log_cut_at_any_line_yields_what_it_holds(board, tmp_path):
    run = traced(board.name)
    lines = re.findall(r"@cw:.*\n", run.console)
    cuts = [*range(1, 9), len(lines) // 2, *range(len(lines) - 8, len(lines))]
    for cut in cuts:
        parts = [report(run, "".join(part), tmp_path, check=False)
                 for part in (lines[:cut], lines[cut:])]
        assert [part.returncode for part in parts] == [3, 3]
        assert sum(json.loads(part.stdout)["events"] for part in parts) == run.report["events"]


def test_damage_is_counted_and_invents_nothing(board, tmp_path):
    run = traced(board.name)
    lines = run.console.splitlines(keepends=True)
    middle = len(lines) // 2
    changed = lines[middle][:50] + "AB"[lines[middle][50] == "A"] + lines[middle][51:]
    for capture, message in [(lines[:middle] + [changed] + lines[middle + 1:], "1 line of"),
                             (lines[:middle], "cut short"), (lines[middle:], "lines of the dump")]:
        done = report(run, "".join(capture), tmp_path, check=False)
        decoded = json.loads(done.stdout)
        assert done.returncode == 3 and message in done.stderr
        assert decoded["events"] + decoded["lost"] == 20000
        assert 0 < decoded["lost"] < (800 if message == "1 line of" else 15000)
        for row in decoded["functions"]:
            assert (row["max_ns"] or 0) <= run.functions[row["name"]]["max_ns"]


def test_a_capture_without_totals_says_so(board, tmp_path):
    run = traced(board.name)
    done = report(run, "".join(re.findall(r"@cw:.{300,}\n", run.console)), tmp_path, check=False)
    assert done.returncode == 3 and "more may be lost than is counted" in done.stderr


def test_the_reference_is_enough_to_decode(board):
    run = lab(board, "graph outer middle recurse", "function leaf", ".outer 1 40", ".recurse 70",
              "dump", icount=True)
    records = sorted(record for kind, body in read_chunks(run.console) if kind == RECORDS
                     for record in read_records(body))

    def name(address):
        return next(name for name, (start, size) in run.image.symbols.items()
                    if 0 < address - start <= size)

    calls = [(name(what & ~3), name(caller)) for _, _, _, what, caller in records
             if what & 3 in (CALL, ENTRY)]
    assert collections.Counter(calls) == {
        (row["name"], caller["name"]): caller["calls"]
        for row in json.loads(run.decode("report", "--json", "--callers").stdout)["functions"]
        for caller in row["callers"]}
    ticks = sum(time * {ENTRY: -1, EXIT: 1}.get(what & 3, 0) for _, _, time, what, _ in records
                if what & 3 != NOTE and name(what & ~3) == "outer")
    assert 16 * ticks == run.raw["outer"]["total_ns"]


def build_id(image):
    return re.search(r"Build ID: (\w+)", execute("llvm-readelf-19", "-n", image.path).stdout)[1]


def test_dump_of_another_build_is_refused(board):
    run, other = traced(board.name), board.build("returns")
    done = tool("show", other.path, "-", input=run.console, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert build_id(other) in done.stderr and build_id(run.image) in done.stderr


def test_unusable_input_names_the_cause(board, tmp_path):
    run = traced(board.name)
    image, log, empty = run.image.path, tmp_path / "console.log", tmp_path / "empty.log"
    log.write_text(run.console)
    empty.write_text("hello\n")
    (tmp_path / "log.gz").write_bytes(gzip.compress(log.read_bytes()))
    (tmp_path / "copy.elf").write_bytes(image.read_bytes())
    execute("llvm-strip-19", image, "-o", tmp_path / "stripped.elf")
    for arguments, message in [
        (["show", log, image], "the image comes first"),
        (["show", image, image], "the image comes first"),
        (["show", image, tmp_path / "log.gz"], "is compressed"),
        (["report", image, log, "--by", "thread", "--function", "main"], "rows of functions"),
        (["run", tmp_path / "copy.elf", "--log", tmp_path / "copy.elf"], "is an input"),
        (["text", image, log, "-o", log], "is an input"),
        (["show", image, empty], "holds no dump"),
        (["show", image, tmp_path / "absent"], "cannot open"),
        (["show", tmp_path / "stripped.elf", log], "is stripped"),
        (["show", image], "usage: callwake show"),
        (["report", image, log, "--jsno"], "usage: callwake report"),
        (["text", image, log], "holds no text log"),
        (["run", image, "--cpus", "9"], "at most 8 CPUs"),
        (["run", image, "--timeout", "soon"], "not 'soon'"),
        (["prepare", image, "-c", "x" * 2000], "1023 characters"),
        (["frobnicate"], "unknown verb"),
    ]:
        done = tool(*arguments, check=False)
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr, arguments
    assert "only one input" in tool("diff", image, "-", "-", input=run.console, check=False).stderr


def test_times_add_up(board):
    rows = board.run("console", cpus=1, icount=True, commands="graph step_*",
                     input="work\n" * 3 + "\x04").raw
    assert [rows[name]["calls"] for name in ("step_10", "step_b", "step_a")] == [3, 3, 3]
    assert rows["step_10"]["total_ns"] == sum(row["self_ns"] for row in rows.values())
    assert rows["step_10"]["min_ns"] > rows["step_a"]["max_ns"] >= rows["step_a"]["min_ns"] > 0


def test_prepared_commands_run_at_boot(board, tmp_path):
    image = board.build("overflow")
    before, image.path = image.path, tmp_path / "prepared.elf"
    tool("prepare", before, "--arm", "-c", "function last_call", "-o", image.path)
    assert image.run().calls == {"last_call": 2}


def test_prepare_warns_of_a_pattern_that_will_fail(board, tmp_path):
    done = tool("prepare", board.build("lab").path, "-o", tmp_path / "out.elf", "-c",
                "buffer 1M; graph lefa outer --root middle --min 1ms;; trigger leaf ret != 0 dump")
    assert re.findall(r"'(.*)'", done.stderr) == ["lefa"]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGHUP])
def test_an_interrupted_pull_lets_the_target_go_and_leaves_no_file(board, tmp_path, stop):
    with socket.socket(socket.AF_UNIX) as server:
        server.settimeout(20)
        server.bind(str(tmp_path / "gdb"))
        server.listen()
        with subprocess.Popen([TOOL, "pull", board.build("lab").path, "--gdb", "./gdb",
                               "-o", "out"], cwd=tmp_path,
                              preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as pull, \
                server.accept()[0] as link:
            while b"$m" not in (request := link.recv(100)):
                assert request
                link.sendall(b"+$#00" * request.count(b"$"))
            pull.send_signal(stop)
            assert link.recv(100) == b"+$D#44"
    assert pull.returncode == -stop and os.listdir(tmp_path) == ["gdb"]


def test_monitor_runs_a_script_saved_on_windows(board, tmp_path):
    (tmp_path / "script").write_bytes(
        "send go\r\nexpect-dump \r\nsend more\r\n".encode("utf-8-sig"))
    dump = "".join(re.findall(r"@cw:.*\n", lab(board, "graph leaf", "dump").console))
    master, slave = pty.openpty()
    with subprocess.Popen([TOOL, "monitor", os.ttyname(slave), "--script", tmp_path / "script",
                           "--until", "done"], stdout=subprocess.PIPE) as monitor:
        for expected, answer in [(b"go\r", dump), (b"more\r", "done")]:
            heard = b""
            while len(heard) < len(expected):
                assert select.select([master], [], [], 20)[0]
                heard += os.read(master, len(expected) - len(heard))
            assert heard == expected
            os.write(master, answer.encode())
        assert (monitor.stdout.read(), monitor.wait()) == (b"done", 0)
    os.close(master)
    os.close(slave)
