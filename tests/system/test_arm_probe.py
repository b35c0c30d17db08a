"""make load and debug on the Arm boards. The real OpenOCD reaches QEMU through tests/bridge."""
import re
import subprocess

import pytest

from harness import make_variable, tool
from probes import (PATIENCE_S, Probed, background, bridge_program, free_port,
                    gdb_flags, listener, read_until)
from test_probe import CALLS, TWICE

pytestmark = [pytest.mark.full, pytest.mark.boards("rpi3", "rpi4", "zcu102")]

WAIT_FOR_EVER = b"\0\0\0\x14"


class Rig(Probed):
    """A board that has booted a kernel that only waits, as the manual asks."""

    def __init__(self, board, folder, stack):
        super().__init__(board, folder, stack)
        (folder / "waits.img").write_bytes(WAIT_FOR_EVER)
        with listener(f"{folder}/gdb") as gdb, listener(f"{folder}/jtag") as jtag:
            self.qemu = stack.enter_context(background(
                "timeout", 600, *make_variable(f"boards/{board.name}/board.mk", "QEMU").split(),
                "-smp", 4, "-accel", "tcg,thread=single", "-nic", "none", "-display", "none",
                "-monitor", "none", "-serial", "stdio", "-kernel", folder / "waits.img", "-S",
                "-chardev", f"socket,id=gdb,fd={gdb.fileno()},server=on,wait=off",
                "-gdb", "chardev:gdb", pass_fds=[gdb.fileno()], stderr=subprocess.DEVNULL))
            bridge = bridge_program("aarch64", board.name)
            stack.enter_context(background(bridge, f"{folder}/gdb", board.name, stdin=jtag))


rig = Rig.fixture()


def test_load_pull_and_debug(board, rig):
    assert re.search(r"verified \d+ bytes.*\nStarted ", rig.make("load").stderr, re.S)
    console = rig.console()
    assert console.startswith(f"callwake: {board.name}, 4 CPUs\n")
    assert rig.calls_in(console) == CALLS

    port = free_port()
    with background("make", "debug-server", f"BOARD={board.name}", f"ADAPTER={rig.adapter}",
                    f"GDB_PORT={port}", stderr=subprocess.STDOUT) as server:
        read_until(server.stdout, f"Serving GDB on 127.0.0.1:{port}\n")
        pulled = tool("pull", rig.image, "--gdb", f"127.0.0.1:{port}", timeout=PATIENCE_S).stdout
        assert rig.calls_in(pulled) == CALLS
        said = read_until(server.stdout, "dropped 'gdb' connection")
        assert len(set(re.findall(r"(\S+) halted in", said))) == 4, said

    type_a_line = f"shell echo >/proc/{rig.qemu.pid}/fd/0"
    session = rig.make("debug", GDB_PORT=free_port(), GDB_FLAGS=gdb_flags(
        "info threads", "break probed.c:8", type_a_line, "continue", "continue", "delete")).stdout
    assert len(set(re.findall(r"Name: (\S+),", session))) == 4, session
    assert re.findall(r"hit Breakpoint 1, leaf \(value=\S*?(\d)\)", session) == ["0", "1"], session
    assert rig.calls_in(rig.console()) == TWICE
