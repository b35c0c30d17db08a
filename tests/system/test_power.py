"""Starting CPUs and powering off, when the other side is slow."""
import contextlib
import fcntl
import os
import struct
import subprocess
import termios
import time

import pytest

from harness import ALL_BOARDS, execute, make_variable, qemu_version

PIPE_SIZE = 4096
LARGEST_FIFO = 16
TIMEOUT_S = 60


@pytest.mark.arch("loongarch64")
def test_a_cpu_starts_although_its_mail_was_lost(board):
    assert board.run("lost_mail", cpus=4).number("last CPU") == 3


def as_callwake_run_boots_it(image, folder):
    """A copy that knows that it is emulated: a real FU540 is not switched off."""
    launch = folder / "launch"
    execute("llvm-objcopy-19", f"--dump-section=.cw_board={launch}", image.path, os.devnull)
    content, old = image.path.read_bytes(), launch.read_bytes()
    (folder / "a.elf").write_bytes(content.replace(old, old[:-2] + bytes([1, True])))
    return folder / "a.elf"


def waiting_in(pipe):
    return struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))[0]


@pytest.mark.boards(*(name for name in ALL_BOARDS if name not in ("qemu-aarch64", "rpi3", "rpi4")))
def test_power_stays_on_until_the_last_byte_is_sent(board, tmp_path):
    """The console is a pipe with room for all but one byte. QEMU's PL011 never holds one back."""
    if board.name == "hifive-unleashed" and qemu_version(board) < (10, 0):
        pytest.skip("this QEMU's SiFive UART has no FIFO, and drops what it cannot send at once")
    image = as_callwake_run_boots_it(board.build("arming"), tmp_path)
    machine = make_variable(f"boards/{board.name}/board.mk", "QEMU")
    machine += "" if "{image}" in machine else " -kernel {image}"
    machine = machine.format(image=image)
    command = ["timeout", str(TIMEOUT_S), *machine.split(), "-nic", "none", "-display", "none",
               "-no-reboot", "-serial", "stdio"]
    expected = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True).stdout
    assert expected.rstrip().endswith(b"exit: 0")

    read_end, write_end = os.pipe()
    fcntl.fcntl(write_end, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
    size = fcntl.fcntl(write_end, fcntl.F_GETPIPE_SZ)
    filler = bytes(size - len(expected) + 1)
    os.write(write_end, filler)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=write_end) as qemu, \
            open(read_end, "rb") as console:
        os.close(write_end)
        # A UART may write its whole FIFO at once, and a pipe takes all of that or none.
        while waiting_in(console) <= size - LARGEST_FIFO and qemu.poll() is None:
            time.sleep(0.01)
        # Time for a machine that does not wait to go off. One that does is not hurried by it.
        with contextlib.suppress(subprocess.TimeoutExpired):
            qemu.wait(0.3)
        assert console.read()[len(filler):] == expected
