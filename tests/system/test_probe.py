"""make load, flash and debug. The real OpenOCD reaches QEMU through tests/bridge."""
import re
import struct
import subprocess
import uuid

import pytest

from harness import ALL_BOARDS, ROOT, SCRATCH, Board, execute, make_variable, tool
from probes import (APP, PATIENCE_S, Probed, background, bridge_program, free_port,
                    gdb_flags, listener, read_until)

UNLEASHED = "hifive-unleashed"
CALLS = {"branch": 20, "leaf": 20}
TWICE = {"branch": 40, "leaf": 40}
SD_BOARDS = [name for name in ALL_BOARDS if make_variable(f"boards/{name}/board.mk", "SD_IMAGE")]

on_unleashed = pytest.mark.boards(UNLEASHED)


def qemu(*options, **more):
    return background("timeout", 600, "qemu-system-riscv64", "-M", "sifive_u", "-smp", 5,
                      "-m", "1G", "-accel", "tcg,thread=single", "-nic", "none", "-display", "none",
                      "-monitor", "none", "-serial", "stdio", *options, **more)


class Flash:
    """The board's flash: a GPT, the first-stage loader, its payload, and data in every sector."""

    BLOCK = 512
    LOADER = uuid.UUID("5B193300-FC78-40CD-8002-E86C45580B47")
    PAYLOAD = uuid.UUID("2E54B353-1271-4842-806F-E436D6AF6985")
    START = 2088 * BLOCK  # not on a sector's boundary

    def __init__(self, path, room=4 << 20, kind=PAYLOAD):
        first = self.START // self.BLOCK
        partitions = [(self.LOADER, 40, first - 1), (kind, first, first + room // self.BLOCK - 1)]
        header = struct.pack("<8s64xQII", b"EFI PART", 2, len(partitions), 128)
        table = b"".join(struct.pack("<16s16xQQ80x", guid.bytes_le, *blocks)
                         for guid, *blocks in partitions)
        self.path, self.room = path, room
        self.original = bytearray((bytes(range(251)) * 140000)[:32 << 20])
        self.original[self.BLOCK:self.BLOCK + len(header)] = header
        self.original[2 * self.BLOCK:2 * self.BLOCK + len(table)] = table
        path.write_bytes(self.original)


class Rig(Probed):
    """An emulated HiFive Unleashed on a JTAG adapter."""

    def power_on(self, *options, ddr=True, read_only="off", **layout):
        """It boots OpenSBI. All that stands in for the first-stage loader is the DDR's status."""
        self.flash = Flash(self.folder / "flash", **layout)
        loader = ["-device", "loader,addr=0x10000028,data=0x2f,data-len=4"] if ddr else []
        with listener(f"{self.folder}/gdb") as gdb, listener(f"{self.folder}/jtag") as jtag:
            self.qemu = self.stack.enter_context(qemu(
                "-S", "-chardev", f"socket,id=gdb,fd={gdb.fileno()},server=on,wait=off",
                "-drive", f"if=mtd,format=raw,file={self.flash.path},readonly={read_only}",
                "-gdb", "chardev:gdb", *loader, *options, pass_fds=[gdb.fileno()]))
            self.bridge = self.stack.enter_context(background(
                bridge_program("riscv", self.board.name), f"{self.folder}/gdb",
                self.flash.path, stdin=jtag))


rig = Rig.fixture()


@pytest.mark.full
@on_unleashed
def test_load_over_a_running_image_and_pull(board, rig):
    rig.power_on("-kernel", board.build(APP).path)
    assert "OpenSBI" in rig.console()

    assert re.search(r"verified \d+ bytes.*\nStarted ", rig.make("load").stderr)
    console = rig.console()
    assert console.startswith("callwake: hifive-unleashed, 4 CPUs\n")
    assert rig.calls_in(console) == CALLS

    resumed = read_until(rig.bridge.stdout, "hart 4 resumes at 0x80200000")
    starts = re.findall(r"hart (\d) resumes at 0x80200000 with ebreak bits (\w+)", resumed)
    assert sorted(starts) == [(str(hart), "0x0") for hart in range(5)]

    port = free_port()
    with background("make", "debug-server", f"BOARD={board.name}", f"ADAPTER={rig.adapter}",
                    f"GDB_PORT={port}", stderr=subprocess.STDOUT) as server:
        read_until(server.stdout, f"Serving GDB on 127.0.0.1:{port}\n")
        pulled = tool("pull", rig.image, "--gdb", f"127.0.0.1:{port}", timeout=PATIENCE_S).stdout
        assert rig.calls_in(pulled) == CALLS

        # The board goes on afterwards.
        rig.qemu.stdin.write(b"\n")
        assert rig.calls_in(rig.console()) == TWICE


@pytest.mark.full
@on_unleashed
def test_flash_and_boot_from_it(board, rig):
    rig.power_on()
    said = rig.make("flash").stderr
    payload = (ROOT / "build" / board.name / "flash.bin").read_bytes()
    start, end = Flash.START, Flash.START + len(payload)
    assert re.search(rf"Overwriting flash from {start:#x} to {end:#x}.*wrote.*Verified", said, re.S)
    written, original = rig.flash.path.read_bytes(), rig.flash.original
    assert written[:start] == original[:start] and written[end:] == original[end:]

    # As the first-stage loader does: the whole partition to the start of RAM, then every hart.
    (rig.folder / "partition").write_bytes(written[start:start + rig.flash.room])
    with qemu("-bios", rig.folder / "partition") as rebooted:
        assert rig.calls_in(read_until(rebooted.stdout, "waiting\n")) == CALLS


@pytest.mark.full
@on_unleashed
@pytest.mark.parametrize("verb, setup, message", [
    ("load", {"ddr": False}, "The board's DDR is off"),
    ("flash", {"kind": Flash.LOADER}, "The flash has no partition"),
    ("flash", {"room": 64 << 10}, "do not fit"),
    ("flash", {"read_only": "on"}, "contents differ"),
], ids=["no-ddr", "no-partition", "no-room", "protected"])
def test_unready_board_is_reported(board, rig, verb, setup, message):
    rig.power_on(**setup)
    done = rig.make(verb, check=False)
    assert done.returncode and message in done.stderr
    assert rig.flash.path.read_bytes() == rig.flash.original


@pytest.mark.full
@on_unleashed
def test_image_that_does_not_verify_is_not_started(rig):
    in_rom = rig.folder / "rom.elf"
    (rig.folder / "rom.S").write_text(".globl _start\n_start: j _start\n")
    execute(rig.board.gcc_prefix + "gcc", "-nostdlib", "-Wl,-N,-Ttext=0x8000", rig.folder / "rom.S",
            "-o", in_rom)
    rig.power_on()
    done = rig.make("load", ELF=in_rom, check=False)
    assert done.returncode and "from 0x8000 did not keep the image" in done.stderr
    assert "Started" not in done.stderr


@pytest.mark.full
@on_unleashed
def test_debug_through_openocd(board, rig):
    rig.power_on()
    rig.make("load")
    rig.console()

    type_a_line = f"shell echo >/proc/{rig.qemu.pid}/fd/0"
    session = rig.make("debug", GDB_PORT=free_port(), GDB_FLAGS=gdb_flags(
        "info threads", "break probed.c:8", type_a_line, "continue", "continue", "delete")).stdout
    assert set(re.findall(r"Name: fu540\.hart(\d)", session)) == set("1234")
    assert re.findall(r"hit Breakpoint 1, leaf \(value=\S*?(\d)\)", session) == ["0", "1"], session
    assert rig.calls_in(rig.console()) == TWICE


@pytest.mark.boards("qemu-aarch64", UNLEASHED)
def test_debug_in_qemu(board):
    session = board.make("debug", APP=APP, ADAPTER="qemu",
                         GDB_FLAGS=gdb_flags("break probed.c:8", "continue", "backtrace")).stdout
    assert re.search(r"^#0 +leaf .*\n#1 ", session, re.M), session


def failure(board, verb="load", **options):
    """What a verb says as it fails, which must not include Tcl's backtrace."""
    done = board.make(verb, check=False, **{"APP": APP, **options})
    assert done.returncode and "in procedure" not in done.stderr
    return done.stderr


@on_unleashed
@pytest.mark.parametrize("adapter, advice", [
    ("adapter driver remote_bitbang; remote_bitbang port 0; remote_bitbang host {}/absent",
     "The adapter was not found. Plug it in"),
    ("adapter driver dummy", "the board does not answer"),
    ("adapter driver hla", "an adapter that speaks JTAG"),
    # There is no USB device here to be refused, so these two only quote OpenOCD.
    ("error {{libusb_open() failed with LIBUSB_ERROR_ACCESS: no device found}}", "plugdev"),
    ("error {{libusb_claim_interface() failed with LIBUSB_ERROR_BUSY}}", "Another program"),
], ids=["absent", "no-board", "no-jtag", "forbidden", "busy"])
def test_trouble_with_the_adapter_gets_advice(board, tmp_path, adapter, advice):
    (tmp_path / "my adapter.cfg").write_text(adapter.format(tmp_path))
    assert advice in failure(board, ADAPTER=tmp_path / "my adapter.cfg")


@on_unleashed
def test_bad_settings_name_the_cause(board, tmp_path):
    assert "no adapter called nonesuch. Set ADAPTER" in failure(board, ADAPTER="nonesuch")
    assert "no adapter called nonesuch" in failure(board, "debug", ADAPTER="nonesuch")
    assert "no adapter of its own" in failure(board, ADAPTER="")
    assert "is not an ELF file" in failure(board, ADAPTER="dummy", ELF="Makefile")
    assert "is not a port" in failure(board, "debug-server", ADAPTER="dummy", GDB_PORT="pipe")
    for verb in ("load", "flash", "debug-server"):
        assert re.search(f"only in QEMU.* {UNLEASHED}", failure(Board("qemu-riscv64"), verb))


@pytest.mark.full
@on_unleashed
def test_taken_port_gets_advice(board, rig):
    rig.power_on()
    with listener(("127.0.0.1", 0)) as taken:
        done = rig.make("debug-server", GDB_PORT=taken.getsockname()[1], check=False)
    assert done.returncode and "choose a port with GDB_PORT" in done.stderr


@pytest.mark.no_emulator
@pytest.mark.boards(*SD_BOARDS)
def test_flash_prepares_an_sd_card(board):
    name, others = (make_variable(f"boards/{board.name}/board.mk", variable)
                    for variable in ("SD_IMAGE", "SD_FILES"))
    said = board.make("flash", APP=APP).stdout
    build = ROOT / "build" / board.name
    card = {str(path.relative_to(build / "sd-card")): path.read_bytes()
            for path in (build / "sd-card").rglob("*") if path.is_file()}
    assert "Nothing was flashed" in said and all(f"sd-card/{file}" in said for file in card)

    expected = build / "image.elf"
    if not name.endswith(".elf"):
        expected = SCRATCH / f"{board.name}.bin"
        execute("llvm-objcopy-19", "-O", "binary", build / "image.elf", expected)
    assert card.pop(name) == expected.read_bytes()
    if "extlinux" in others:
        assert card.pop("callwake.dtb").startswith(b"\xd0\x0d\xfe\xed")
    assert card == {file: (ROOT / "boards" / board.name / file).read_bytes()
                    for file in others.split()}
