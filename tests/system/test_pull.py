"""`pull` decodes memory field by field: it must give what the target sends, and trust nothing."""
import contextlib
import json
import mmap
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import Machine, make_variable, tool
from probes import listener, read_until
from test_triggers import save_ram

pytestmark = pytest.mark.arch("aarch64")

# Offsets in layout 2.
SYSTEM_CPUS, SYSTEM_THREADS, SYSTEM_MAPPINGS, SYSTEM_TEXT_COUNT = 8, 16, 24, 40
FIRST_RING, RING_NEXT, RING_TALLIES, TALLIES_SIZE = 192, 8, 32, 8
CPU_THREAD, CPU_NEXT, THREAD_TOP, THREAD_NEXT = 8, 96, 24, 96
WILD = 0xdead0000dead0000


def stopped_lab(board, folder):
    """Returns the image, and the dump that it sent just before its RAM was saved."""
    image = board.build("lab")
    with Machine(image, folder) as machine:
        machine.type("patch log 64K", "graph outer middle stop_for_good --args 1 --ret",
                     "profile leaf", "function recurse --stack", ".both outer 1 3", ".recurse 2",
                     ".mark m", "freeze", "dump", ".stop_for_good 0")
        console = machine.wait_for("stopped")
        save_ram(machine, board, folder / "ram.bin")
    return image, console


def test_pull_gives_what_the_target_sends(board, tmp_path):
    image, sent = stopped_lab(board, tmp_path)
    pulled = tool("pull", image.path, "--ram", tmp_path / "ram.bin").stdout
    for verb, *options in [("show", "--time"), ("report", "--json"), ("text",)]:
        ours, theirs = (tool(verb, image.path, "-", *options, input=dump).stdout
                        for dump in (pulled, sent))
        assert ours == theirs and "outer" in ours
    rows = json.loads(tool("report", image.path, "-", "--json", input=pulled).stdout)["functions"]
    assert {row["name"]: row["calls"] for row in rows if row["source"] == "profile"} == {"leaf": 19}


def test_pull_leaves_out_what_makes_no_sense(board, tmp_path):
    image, _ = stopped_lab(board, tmp_path)
    start = int(make_variable(f"boards/{board.name}/board.mk", "LOAD_ADDRESS"), 16) - 0x1000
    with open(tmp_path / "ram.bin", "r+b") as file, mmap.mmap(file.fileno(), 0) as ram:
        def word(address):
            return int.from_bytes(ram[address - start:address - start + 8], "little")

        @contextlib.contextmanager
        def changed(address, value):
            place = slice(address - start, address - start + 8)
            before, ram[place] = ram[place], value.to_bytes(8, "little")
            yield
            ram[place] = before

        system = image.symbols["cw_system"].address
        ring = word(system) + FIRST_RING
        cpu, thread = word(system + SYSTEM_CPUS), word(system + SYSTEM_THREADS)
        for address, value, part in [
            (ring + RING_NEXT, WILD, "a CPU's buffer"),
            (ring + RING_TALLIES, WILD, "the profile"),
            (word(ring + RING_TALLIES) + TALLIES_SIZE, 2**32 - 1, "the profile"),
            (cpu + CPU_NEXT, cpu, "the rest of the list of CPUs"),
            (cpu + CPU_THREAD, WILD, "a CPU's thread"),
            (thread + THREAD_NEXT, thread, "the rest of the list of threads"),
            (thread + THREAD_NEXT, WILD, "the rest of the list of threads"),
            (thread + THREAD_TOP, 0, "a thread's shadow stack"),
            (system + SYSTEM_MAPPINGS, WILD, "the list of modules"),
            (system + SYSTEM_TEXT_COUNT, 2**59, "the text log"),
        ]:
            with changed(address, value):
                done = tool("pull", image.path, "--ram", tmp_path / "ram.bin", check=False)
            assert (done.returncode, done.stderr) == \
                (3, f"callwake: {part} cannot be read, or makes no sense; it is left out\n")
            assert "outer" in tool("report", image.path, "-", input=done.stdout).stdout


def relay_and_disturb(server, target, disturb):
    """Passes GDB's packets on, and calls `disturb` once a buffer is being read."""
    client, large_reads = server.accept()[0], 0
    while True:
        ready = select.select([client, target], [], [], 60)[0][0]
        if not (data := ready.recv(1 << 16)):
            return
        large_reads += ready is client and bool(re.search(rb"\$m\w+,\w{3,}#", data))
        if large_reads == 8:
            large_reads += 1
            disturb()
        (target if ready is client else client).sendall(data)


def test_pull_notices_a_cpu_that_goes_on(board, tmp_path):
    image = board.build("lab")
    with Machine(image, tmp_path, cpus=1, qemu=["-gdb", "unix:gdb,server=on,wait=off"]) as machine:
        def run_on():
            target.sendall(b"$c#63")
            machine.type(".outer 1 100", "status")
            machine.wait_for("batches:")
            target.sendall(b"\x03")
            read_until(target.makefile("rb", buffering=0), "#")

        machine.type("buffer 64K", "graph outer middle leaf", ".outer 1 1000", "status")
        machine.wait_for("batches:")
        with listener(f"{tmp_path}/relay") as server, socket.socket(socket.AF_UNIX) as target, \
                ThreadPoolExecutor() as pool:
            target.connect(f"{tmp_path}/gdb")
            pool.submit(relay_and_disturb, server, target, run_on)
            done = tool("pull", image.path, "--gdb", tmp_path / "relay", check=False)
    assert done.returncode == 3 and "CPU 0 went on recording" in done.stderr
    report = json.loads(tool("report", image.path, "-", "--json", input=done.stdout).stdout)
    assert 2000 < report["events"] <= 64 * 1024 // 16 - 1000 and report["made"] == 10000
