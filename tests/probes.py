"""What the tests need to put the real OpenOCD in front of QEMU, through tests/bridge."""
import contextlib
import functools
import json
import os
import select
import signal
import socket
import subprocess
import time

import pytest

from harness import ROOT, SCRATCH, execute, need_packages, tool

APP = "tests/target/probed"
PATIENCE_S = 60


@contextlib.contextmanager
def background(*command, **options):
    """A process that ends with the block, and takes its children along."""
    clean = {key: value for key, value in os.environ.items() if not key.startswith(("MAKE", "MF"))}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, **options}
    with subprocess.Popen([str(word) for word in command], cwd=ROOT, env=clean, bufsize=0,
                          start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def read_until(stream, ending):
    text, deadline = b"", time.monotonic() + PATIENCE_S
    while ending.encode() not in text:
        ready = select.select([stream], [], [], max(0, deadline - time.monotonic()))[0]
        more = stream.read(1 << 16) if ready else b""
        assert more, f"no {ending!r} in:\n{text[-3000:].decode(errors='replace')}"
        text += more
    return text.decode(errors="replace")


def listener(address):
    server = socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET)
    server.bind(address)
    server.listen()
    return server


def free_port():
    with listener(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@functools.cache
def bridge_program(chip, board):
    """Each board has its own copy, since the tests of two may run at once."""
    program = SCRATCH / board / f"bridge-{chip}"
    program.parent.mkdir(parents=True, exist_ok=True)
    shared = ROOT.glob("tests/bridge/dap/*.c") if chip != "riscv" else []
    execute("gcc", "-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", *shared,
            *ROOT.glob("tests/bridge/*.c"), *ROOT.glob(f"tests/bridge/{chip}/*.c"), "-o", program)
    return program


def adapter_in(folder):
    """OpenOCD's commands for a bridge that listens there."""
    return ("adapter driver remote_bitbang\nremote_bitbang port 0\n"
            f"remote_bitbang host {folder}/jtag\n")


def gdb_flags(*commands):
    return "-batch " + " ".join(f"-ex '{command}'" for command in commands)


class Probed:
    """A board behind an adapter, and the image that the make verbs put on it."""

    app = APP

    def __init__(self, board, folder, stack, more_config=""):
        self.board, self.folder, self.stack = board, folder, stack
        self.adapter = folder / "adapter.cfg"
        self.adapter.write_text(adapter_in(folder) + more_config)
        self.image = ROOT / "build" / board.name / "image.elf"

    @classmethod
    def fixture(cls):
        @pytest.fixture
        def rig(board, tmp_path):
            need_packages("openocd")
            with contextlib.ExitStack() as stack:
                yield cls(board, tmp_path, stack)
        return rig

    def make(self, verb, **options):
        return self.board.make(verb, **{"ADAPTER": self.adapter, "APP": self.app, **options})

    def console(self):
        return read_until(self.qemu.stdout, "waiting\n")

    def calls_in(self, dump):
        report = json.loads(tool("report", self.image, "-", "--json", input=dump).stdout)
        assert report["lost"] == 0
        return {row["name"]: row["calls"] for row in report["functions"]}
