"""The line editor, bad commands, and `callwake monitor`."""
import json
import os
import pty
import re
import socket
import subprocess
import tty

import pytest

from harness import TOOL, lab, tool

UP, DOWN, LEFT, HOME, DELETE = "\x1b[A", "\x1b[B", "\x1b[D", "\x1bOH", "\x1b[3~"


def on_screen(text):
    """What a terminal shows, after its backspaces."""
    lines = []
    for line in text.split("\n"):
        cells, cursor = [], 0
        for character in line:
            if character == "\b":
                cursor -= 1
            else:
                cells[cursor:cursor + 1] = character
                cursor += 1
        lines.append("".join(cells).rstrip())
    return lines


def test_editing_history_and_completion(board):
    cases = [
        (f"1 + 24{LEFT}3", "1 + 234", "235"),
        (f"x6 * 7{HOME}{DELETE}\x05 + 9\x7f1", "6 * 7 + 1", "43"),
        (f"{UP}{UP}{UP}{DOWN}{UP}0", "1 + 2340", "2341"),
        ("junk\x15 5 more words\x17\x17+ 1", " 5 + 1", "6"),
        ("lis\tduk_bi_array_prototype_so\t", "list duk_bi_array_prototype_sort", " off "),
        ("help; grap\t\x01\x0bhelp sel\t", "help selftest", "check the port"),
        ("trigger free fre\t--co\t0", "trigger free freeze --count 0", "not a number"),
        ("graph free --de\t0", "graph free --depth 0", "not a number"),
        (f"'µ€x'{LEFT}{LEFT}é{LEFT}\x7f\x05.length", "'µéx'.length", "3"),
        (f"12\x1b{LEFT}3", "132", "132"),
    ]
    typed = "".join(keys + "\r\n" for keys, _, _ in cases) + "list duk_bi_array_prototype_s\t\x03\r"
    screen = on_screen(board.run("firmware/shell", input=typed + "\x04").text)
    prompts = [index for index, line in enumerate(screen) if line.startswith("js>")]
    for index, (_, line, answer) in zip(prompts, cases):
        assert screen[index] == "js> " + line and answer in screen[index + 1]
    assert {"  duk_bi_array_prototype_shift", "  duk_bi_array_prototype_sort"} <= set(screen)


@pytest.mark.arch("aarch64")
def test_editor_stays_inside_a_small_line_and_history(board):
    run = lab(board, ".edit 9")
    assert re.findall(r"entered: (.*)", run.text) == [
        "ab", "cdefghij", "klmnopqr", "stuvwxyz", "klmnopqr", "", "klmnopqr"]
    assert "error: a line holds at most 8 characters" in run.text


def test_bad_commands_point_at_the_place_and_change_nothing(board):
    cases = {
        "graph leaf --dpeth 2": "--dpeth 2", "graph leaf --min 5parsecs": "5parsecs",
        "graph leaf --args 9": "9", "graph leaf --depth": "", "graph leaf nothing*": "nothing*",
        "function leaf --ret": "--ret", "graph leaf --root absent": "absent",
        "graph leaf --cpu 1-0": "1-0", "profile leaf [a": "[a", "top 0": "0",
        "trigger leaf > 5 freeze": "5 freeze", "trigger leaf ret => 1 stack": "=> 1 stack",
        "trigger leaf arg0 == 1 stack": "0 == 1 stack", "trigger leaf explode": "explode",
        "trigger leaf stack --after 1ms": "--after 1ms", "trigger absent freeze": "absent freeze",
        "trigger leaf freeze --count 99999999999": "99999999999", "buffer 4Q": "4Q",
        "stream maybe": "maybe", "dump --next": "--next", "list leaf; frob": "frob",
        "graph leaf --cpu 9": "9", "graph leaf --thread --ret": "--ret", "buffer 1": "1",
        "graph leaf --thread [a": "[a", "graph leaf --root f:mod:absent": "f:mod:absent",
        "buffer 999G": "999G", "trigger --remove 7": "7",
        "trigger leaf ret > 0xffff000000000000 stack": "0xffff000000000000 stack",
        "trigger leaf ret == -18446744073709551615 stack": "-18446744073709551615 stack",
        "graph leaf " + "x" * 5000: "x" * 16,
    }
    state = ["status", "trigger", "list leaf middle"]
    run = lab(board, "pause; graph middle", *state, *cases, *state)
    assert all(result < 0 for result in run.results[4:-3]) and len(run.results) == len(cases) + 7
    quotes = re.findall(r"^error: .*\n(.*)\n( *)\^$", run.text, re.M)
    assert [line[len(indent):] for line, indent in quotes] == list(cases.values())
    states = re.findall(r"^status\n(.*?list leaf middle\n.*?)result", run.text, re.S | re.M)
    assert states[0] == states[1]


def test_selftest_passes(board):
    run = lab(board, "graph leaf", "selftest", "dump", cpus=4)
    assert run.results == [0, 0, 0] and run.text.count("selftest: ok") >= 6
    assert run.report["made"] == 0


@pytest.mark.arch("aarch64")
def test_monitor_drives_a_console_and_logs_its_dump(board, tmp_path):
    image, log, script = board.build("lab"), tmp_path / "log", tmp_path / "script"
    script.write_text("# a comment\nsend graph outer leaf\nexpect result: 0\nsend .outer 1 500\n"
                      "send dump\nexpect-dump\n")
    master, slave = pty.openpty()
    tty.setraw(slave)
    with subprocess.Popen([TOOL, "run", image.path], stdin=master, stdout=master) as qemu:
        try:
            port = os.ttyname(slave)
            tool("monitor", port, "--until", "callwake: ")
            done = tool("monitor", port, "--script", script, "--log", log)
            assert "@cw:" not in done.stdout and "; 0 of them damaged" in done.stderr
            tool("monitor", image.path, port, "-c", "clear; dump", "--log", log)
            tool("monitor", port, "-c", "status", "--until", "recorder: graph")
            late = tool("monitor", port, "--until", "never", "--timeout", 1, check=False)
            assert late.returncode == 1
        finally:
            qemu.kill()
            os.close(master)
            os.close(slave)
    report = json.loads(tool("report", image.path, log, "--json", "--dump", 1).stdout)
    assert [row["calls"] for row in report["functions"] if row["name"] == "leaf"] == [1500]


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("host", ["127.0.0.1", ""])
def test_monitor_drives_a_console_over_tcp(board, host, tmp_path):
    image, log, script = board.build("lab"), tmp_path / "log", tmp_path / "script"
    script.write_text("expect callwake: \nsend graph leaf\nsend .outer 1 500\nsend dump\n"
                      "expect-dump\n")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)
        command = [TOOL, "monitor", f"{host}:{server.getsockname()[1]}", "--script", script,
                   "--log", log]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as monitor, \
                server.accept()[0] as console, \
                subprocess.Popen([TOOL, "run", image.path], stdin=console, stdout=console) as qemu:
            try:
                assert monitor.wait(120) == 0
            finally:
                monitor.kill()
                qemu.terminate()
    report = json.loads(tool("report", image.path, log, "--json").stdout)
    assert [(row["name"], row["calls"]) for row in report["functions"]] == [("leaf", 1500)]


def test_monitor_tells_of_a_server_that_is_not_there():
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unserved.getsockname()[1]}"
        for options, message in [([], "Connection refused"), (["--baud", 9600], "a serial port")]:
            done = tool("monitor", address, *options, check=False)
            assert done.returncode == 2 and message in done.stderr and address in done.stderr


def test_monitor_says_what_to_do(tmp_path):
    (tmp_path / "script").write_text("send a\nsleep 3\n")
    for arguments, message in [([tmp_path / "ttyUSB0"], "plug the adapter in"),
                               ([tmp_path / "script"], "neither a serial port nor a pty"),
                               (["port", "--script", tmp_path / "script"], "script:2: a step is"),
                               (["port", "--baud", 7], "--baud takes")]:
        done = tool("monitor", *arguments, check=False)
        assert done.returncode == 2 and message in done.stderr
