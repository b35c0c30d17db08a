"""A real UART holds no sender back: `monitor` paces itself, and the drivers tell of an overrun."""
import contextlib
import os
import pty
import select
import subprocess
import time
import tty

import pytest

from harness import TOOL, Machine, tool

LINES = [f"command {number} " + "x" * (number * 37 % 200) for number in range(12)]
BUSY_S = 0.15


@contextlib.contextmanager
def serial_port():
    master, slave = pty.openpty()
    tty.setraw(slave)
    yield master, slave
    os.close(master)
    os.close(slave)


def be_a_busy_console(link, lines):
    """It has room for one character while it runs a command, and loses the rest."""
    taken, line, waiting = [], b"", b""
    while len(taken) < lines and (waiting or select.select([link], [], [], 2)[0]):
        character, waiting = waiting or os.read(link, 1), b""
        if character not in b"\r\n":
            line += character
            os.write(link, character)
            continue
        os.write(link, b"\r\n")
        taken.append(line.decode())
        line = b""
        os.write(link, b"a first line, with a c in it\r\n")
        time.sleep(BUSY_S)
        waiting = os.read(link, 1 << 16)[:1] if select.select([link], [], [], 0)[0] else b""
    return taken


def test_that_console_loses_what_is_not_paced():
    with serial_port() as (link, port):
        os.write(port, "\n".join(LINES + [""]).encode())
        assert be_a_busy_console(link, 2) == LINES[:1]


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_monitor_loses_nothing_on_a_link_that_does_not_wait(tmp_path, ending):
    (tmp_path / "input").write_bytes(ending.join(LINES + [""]).encode())
    with serial_port() as (link, port), open(tmp_path / "input") as lines, subprocess.Popen(
            [TOOL, "monitor", os.ttyname(port), "--timeout", "5"], stdin=lines,
            stdout=subprocess.DEVNULL) as monitor:
        assert be_a_busy_console(link, len(LINES)) == LINES
        assert monitor.wait(60) == 0


@pytest.mark.boards("qemu-aarch64")
def test_a_module_goes_through_monitor(board, tmp_path):
    board.make("module", APP="firmware/hotfix/fix", OUT=tmp_path / "fix.elf", CHECKED="yes")
    lines = tool("send", tmp_path / "fix.elf").stdout + "list fixed_*\n"
    with serial_port() as (link, port), subprocess.Popen(
            [TOOL, "run", board.build("firmware/hotfix").path], stdin=link, stdout=link) as qemu:
        try:
            tool("monitor", os.ttyname(port), "--until", "callwake: ")
            done = tool("monitor", os.ttyname(port), input=lines)
        finally:
            qemu.kill()
    assert "fixed_days_in_year" in done.stdout and not done.stderr


@pytest.mark.boards("qemu-riscv64", "zcu102")
def test_an_overrun_is_told_and_drops_the_line(board, tmp_path):
    with Machine(board.build("overrun"), tmp_path, cpus=1) as machine:
        for whole in ("a line", "a command"):
            machine.wait_for("error: input came too fast")
            machine.type("the rest of a damaged line", whole)
            assert machine.wait_for("heard ").endswith(f"heard {whole}\n")
