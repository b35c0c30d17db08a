"""make flash, rtt and debug. The real OpenOCD reaches QEMU's micro:bit through tests/bridge."""
import re
import subprocess

import pytest

from harness import TOOL, tool
from probes import (Probed, background, bridge_program, free_port, gdb_flags,
                    listener, read_until)

pytestmark = pytest.mark.boards("microbit")

APP = "tests/mcu/probed"
CALLS = {"main": 1, "branch": 10, "leaf": 20}

# The stock configuration is for SWD, and so gives no length for JTAG's instructions.
OVER_JTAG = """
transport select jtag
proc swj_newdap {chip tag args} { jtag newtap $chip $tag -irlen 4 {*}$args }
rename find find_stock
proc find {name} { expr {$name eq "target/swj-dp.tcl" ? "/dev/null" : [find_stock $name]} }
"""


class Rig(Probed):
    """An emulated micro:bit with nothing in its flash, on an adapter."""

    app = APP

    def __init__(self, board, folder, stack):
        super().__init__(board, folder, stack, OVER_JTAG)
        with listener(f"{folder}/gdb") as gdb, listener(f"{folder}/jtag") as jtag:
            self.qemu = stack.enter_context(background(
                "timeout", 300, "qemu-system-arm", "-M", "microbit", "-display", "none", "-S",
                "-monitor", "none", "-serial", "stdio", "-gdb", "chardev:gdb", "-chardev",
                f"socket,id=gdb,fd={gdb.fileno()},server=on,wait=off", pass_fds=[gdb.fileno()]))
            bridge = bridge_program("cortex_m", board.name)
            stack.enter_context(background(bridge, f"{folder}/gdb", stdin=jtag))

    def serve(self, verb, setting):
        port = free_port()
        server = self.stack.enter_context(background(
            "make", verb, f"BOARD={self.board.name}", f"ADAPTER={self.adapter}",
            f"{setting}={port}", stderr=subprocess.STDOUT))
        read_until(server.stdout, f"127.0.0.1:{port}")
        return f"127.0.0.1:{port}"


rig = Rig.fixture()


def test_flash_boot_and_read_the_trace_back(rig):
    assert re.search("Programming Finished.*Verified OK", rig.make("flash").stderr, re.S)
    assert rig.calls_in(read_until(rig.qemu.stdout, "exit: 0")) == CALLS

    # Over the image that is running, with another choice of functions.
    rig.make("flash", TRACE="leaf")
    assert rig.calls_in(read_until(rig.qemu.stdout, "exit: 0")) == {"leaf": 20}

    refused = rig.make("rtt", RTT_PORT=free_port(), check=False)
    assert refused.returncode and "has no RTT channel" in refused.stderr

    server = rig.serve("debug-server", "GDB_PORT")
    assert rig.calls_in(tool("pull", rig.image, "--gdb", server).stdout) == {"leaf": 20}


def test_console_over_rtt(rig, tmp_path):
    rig.make("flash", CONSOLE="rtt")
    server, log = rig.serve("rtt", "RTT_PORT"), tmp_path / "log"
    with background(TOOL, "monitor", rig.image, server, "--log", log) as monitor:
        # The firmware has given up on its first dump by now, or is still sending it.
        monitor.stdin.write(b"dump; nonsense\n")
        read_until(monitor.stdout, "error: ")
    assert rig.calls_in(log.read_text()) == CALLS


@pytest.mark.full
def test_breakpoint_in_flash(rig):
    rig.make("flash")
    read_until(rig.qemu.stdout, "exit: 0")
    session = rig.make("debug", GDB_PORT=free_port(), GDB_FLAGS=gdb_flags(
        "monitor reset halt", "maintenance flush register-cache", "break probed.c:8", "continue",
        "continue", "delete")).stdout
    assert len(re.findall(r"Breakpoint 1, leaf", session)) == 2, session


def test_load_is_refused(board):
    assert "runs from flash" in board.make("load", APP=APP, check=False).stderr
