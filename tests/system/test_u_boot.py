"""Debian's U-Boot starts the raw images, as it would on a board."""
import contextlib
import shutil
import subprocess

import pytest

from harness import ROOT, Board, execute, need_packages
from probes import background, read_until

MACHINES = {
    "qemu-aarch64": ("qemu-system-aarch64 -M virt -cpu cortex-a53 -smp 4 -bios", "qemu_arm64"),
    "qemu-riscv64": ("qemu-system-riscv64 -M virt -smp 4 -kernel", "qemu-riscv64_smode"),
    "hifive-unleashed": ("qemu-system-riscv64 -M sifive_u -smp 5 -kernel", "qemu-riscv64_smode"),
}
SPARE_RAM = {"aarch64": 0x48000000, "riscv64": 0x88000000}


@contextlib.contextmanager
def u_boot(board, *options):
    """Gives a function that types a command, and returns the console up to some text."""
    need_packages("u-boot-qemu")
    machine, build = MACHINES[board.name]
    with background("timeout", 120, *machine.split(), f"/usr/lib/u-boot/{build}/u-boot.bin",
                    "-m", "1G", "-nic", "none", "-display", "none", "-monitor", "none",
                    "-serial", "stdio", *options, stderr=subprocess.DEVNULL) as qemu:
        def answer(line, ending):
            qemu.stdin.write(line.encode() + b"\n")
            return read_until(qemu.stdout, ending)

        read_until(qemu.stdout, "stop autoboot")
        answer("", "=> ")
        yield answer


def raw_image(board, folder):
    execute("llvm-objcopy-19", "-O", "binary", board.build("dead_calls").path, folder / "raw.img")
    return folder / "raw.img"


def loading(path, address):
    return "-device", f"loader,file={path},addr={address:#x},force-raw=on"


@pytest.mark.boards(*MACHINES)
def test_booti(board, tmp_path):
    address = SPARE_RAM[board.arch]
    with u_boot(board, *loading(raw_image(board, tmp_path), address)) as answer:
        said = answer(f"booti {address:#x} - $fdtcontroladdr", "exit: 0")
    assert f"callwake: {board.name}, 4 CPUs" in said


@pytest.mark.boards("hifive-unleashed")
@pytest.mark.parametrize("command", [
    "setenv autostart no; bootelf 0x88000000; go 0x80200000 a b c d e f",
    "setenv autostart yes; bootelf 0x88000000"], ids=["go", "bootelf"])
def test_commands_that_pass_no_hart_id(board, command):
    with u_boot(board, *loading(board.build("dead_calls").path, SPARE_RAM[board.arch])) as answer:
        assert "callwake: hifive-unleashed, 4 CPUs" in answer(command, "exit: 0")


@pytest.mark.full
@pytest.mark.boards("qemu-aarch64")
@pytest.mark.xdist_group("zcu102")
def test_u_boot_reads_the_zcu102s_card(board, tmp_path):
    """That image cannot run on this machine, so this goes only as far as its start."""
    Board("zcu102").make("flash", APP="tests/target/entry")
    shutil.copytree(ROOT / "build/zcu102/sd-card", tmp_path / "card")
    with u_boot(board, "-drive", f"if=virtio,format=raw,readonly=on,file=fat:{tmp_path}/card") \
            as answer:
        said = answer("virtio scan; setenv fdt_addr_r 0x48000000; "
                      "sysboot virtio 0:1 any $scriptaddr /extlinux/extlinux.conf",
                      "Starting kernel")
    assert "callwake.dtb" in said, said
