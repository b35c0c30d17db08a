"""The work-arounds for the Cortex-A53, which no emulator needs."""
import re

import pytest

from harness import execute

pytestmark = pytest.mark.boards("qemu-aarch64")

APP = "tests/target/errata"


def instructions(path):
    listing = execute("llvm-objdump-19", "-d", "--no-show-raw-insn", path).stdout
    return [(int(address, 16), name, re.findall(r"\b[xw](\d+)", operands))
            for address, name, operands in re.findall(r"^ *(\w+):\s+(\S+)(.*)", listing, re.M)]


def hazards(path):
    code, found = instructions(path), []
    for (address, first, used), (_, second, next_used), (_, third, last_used) in zip(
            code, code[1:], code[2:]):
        if address % 4096 >= 0xff8 and (first, second, third) == ("adrp", "str", "ldr") and \
                used[0] in last_used[1:]:
            found.append(f"843419 at {address:#x}")
        # A load that feeds the multiplication is safe.
        if first[:2] in ("ld", "st") and re.fullmatch(r"[su]?m(add|sub)l?", second) and \
                not (first.startswith("ld") and set(used[:1 + first.endswith("p")]) &
                     set(next_used[1:])) and is_wide(path, address + 4):
            found.append(f"835769 at {address:#x}")
    return found


def is_wide(path, address):
    return bool(re.search(r"m(add|sub)l?\s+x", execute(
        "llvm-objdump-19", "-d", f"--start-address={address}", f"--stop-address={address + 4}",
        path).stdout))


def test_images_and_modules_have_no_erratum_sequence(board, tmp_path):
    image = board.build(APP)
    assert hazards(image.path) == [] and "1.5" in image.run(cpus=1).text
    board.make("module", APP=APP, OUT=tmp_path / "module.elf")
    assert hazards(tmp_path / "module.elf") == []


def test_the_scan_finds_them_without_the_work_arounds(board):
    image = board.build(APP, ERRATA_LDFLAGS="", APP_CFLAGS="-mno-fix-cortex-a53-835769")
    assert {hazard[:6] for hazard in hazards(image.path)} == {"843419", "835769"}


@pytest.mark.parametrize("cpu, is_set", [("cortex-a53", True), ("cortex-a57", False)])
def test_a_core_entered_at_el3_gets_the_work_around_for_855873(board, tmp_path, cpu, is_set):
    """QEMU keeps no value in that register, so this looks for the write."""
    image = board.build(APP)
    listing = execute("llvm-objdump-19", "-d", "-j", ".boot", image.path).stdout
    write = re.search(r"^ *(\w+):.*msr\s+S3_1_C15_C2_0", listing, re.M | re.I)[1]
    image.run(cpus=1, status=None, timeout=1, qemu=[
        "-M", "secure=on", "-cpu", cpu, "-d", "in_asm", "-D", tmp_path / "log"])
    assert (f"0x{write}:" in (tmp_path / "log").read_text()) == is_set
