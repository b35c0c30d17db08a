"""What real boards ask of the kernel, their OpenOCD configurations, and adding a board."""
import contextlib
import re
import shutil
import subprocess
import textwrap

import pytest

from harness import ROOT, execute, make_variable, need_packages, qemu_version, tool

ARM_BOARDS = ("rpi3", "rpi4", "zcu102")
TIMEOUT_S = 60
TO_MONITOR = "\x01c"


def setting(board, name):
    return make_variable(f"boards/{board.name}/board.mk", name)


class Machine:
    """Plain QEMU. Unlike `callwake run`, it boots an image as it is, and need not power off."""

    def __init__(self, process):
        self.process = process
        self.text = ""

    def expect(self, pattern):
        while line := self.process.stdout.readline():
            self.text += line
            if found := re.search(pattern, line):
                return found
        pytest.fail(f"no {pattern!r} in:\n{self.text}")

    def type(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def read_word(self, address):
        self.type(f"{TO_MONITOR}xp /1wx {address:#x}\n{TO_MONITOR}")
        return int(self.expect(rf"{address:x}: (0x\w+)")[1], 16)

    def check(self, summary):
        """Takes tests/target/entry to its end."""
        self.expect(r"^callwake: \S+, 4 CPUs")
        assert self.expect(r"^(EL\d|panic).*")[0] == summary
        self.type("a line that is longer than any of the FIFOs\n")
        self.expect("^heard a line that is longer than any of the FIFOs")
        self.expect("^exit: 0")


@contextlib.contextmanager
def machine(board, *options):
    command = ["timeout", TIMEOUT_S, *setting(board, "QEMU").split(), "-smp", 4, "-nic", "none",
               "-display", "none", "-serial", "mon:stdio", *options]
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, errors="replace") as process:
        try:
            yield Machine(process)
        finally:
            process.terminate()


def kernel(board, form, folder):
    elf = board.build("entry").path
    if form == "elf":
        return elf
    execute("llvm-objcopy-19", "-O", "binary", elf, folder / "raw.img")
    return folder / "raw.img"


def on(name, *values):
    return pytest.param(*values, marks=pytest.mark.boards(name))


@pytest.mark.parametrize("form, options, level, nmis", [
    on("qemu-aarch64", "raw", "", 1, 4),
    on("qemu-aarch64", "elf", "-M virtualization=on -cpu max", 2, 4),
    on("qemu-aarch64", "elf", "-M secure=on,virtualization=on -cpu max", 3, 4),
    on("qemu-aarch64", "elf", "-M gic-version=3", 1, 4),
    on("qemu-aarch64", "elf", "-M gic-version=4,virtualization=on", 2, 4),
    on("qemu-aarch64", "elf", "-M gic-version=3,secure=on", 3, 4),
    on("qemu-aarch64", "raw", "-M gic-version=3,secure=on,virtualization=on", 2, 0),
    on("rpi3", "raw", "", 2, 4),  # as its firmware does: one core, and a spin table
    on("rpi3", "elf", "", 3, 4),  # all cores at once
    on("zcu102", "elf", "", 1, 4),
    on("zcu102", "raw", "-M secure=on", 1, 0),
    on("zcu102", "raw", "-M secure=on,virtualization=on", 2, 0),  # as U-Boot does
    on("zcu102", "elf", "-M secure=on,virtualization=on", 3, 4),  # as the first-stage loader does
])
def test_entry(board, form, options, level, nmis, tmp_path):
    # From 9.1, QEMU's newest CPU counts at the 1 GHz that Armv8.6 asks for.
    megahertz = 1000.0 if "-cpu max" in options and qemu_version(board) >= (9, 1) else 62.5
    with machine(board, *options.split(), "-kernel", kernel(board, form, tmp_path)) as qemu:
        qemu.check(f"EL{level}, {nmis} true NMIs, {megahertz} MHz")
        # At EL3, only the Pi has a way to power off.
        if level < 3 or board.name == "rpi3":
            assert qemu.process.wait() == 0


def untidy_loader(board, folder, level, *flags):
    execute("clang-19", "--target=aarch64-none-elf", "-nostdlib", "-fuse-ld=lld",
            "-Wl,-N,-Ttext=0x10000", f"-DEL={level}", *flags,
            f"-DENTRY={setting(board, 'LOAD_ADDRESS')}", "tests/target/entry/loader/loader.S",
            "-o", folder / "loader.elf")
    return ["-kernel", folder / "loader.elf", "-device", f"loader,file={board.build('entry').path}"]


@pytest.mark.parametrize("options, level, megahertz", [
    on("rpi3", "", 1, 19.2),
    on("rpi3", "", 2, 19.2),
    on("zcu102", "", 1, 100.0),
    on("zcu102", "-M virtualization=on", 2, 100.0),
    on("zcu102", "-M secure=on", 3, 100.0),
])
def test_entry_from_an_untidy_loader(board, options, level, megahertz, tmp_path):
    with machine(board, *options.split(), *untidy_loader(board, tmp_path, level)) as qemu:
        qemu.check(f"EL{level}, 4 true NMIs, {megahertz} MHz")


@pytest.mark.boards("rpi3")
def test_pi_sets_up_its_console_and_stays_up_for_a_debugger(board, tmp_path):
    uart, gpio, watchdog = 0x3f201000, 0x3f200000, 0x3f100024
    loader = untidy_loader(board, tmp_path, 2, "-DARGUMENT=1", f"-DPI_PINS={gpio + 12}")
    with machine(board, *loader) as qemu:
        qemu.check("EL2, 4 true NMIs, 19.2 MHz")
        divisor = qemu.read_word(uart + 0x24) + qemu.read_word(uart + 0x28) / 64
        assert 48e6 / 16 / divisor == pytest.approx(115200, rel=0.001)
        assert qemu.read_word(uart + 0x2c) == 0x70, "8N1, with FIFOs"
        # An octal digit for each pin: 14 and 15 have the UART, and 32 and 33 have lost it.
        assert (qemu.read_word(gpio + 4), qemu.read_word(gpio + 12)) == (0o440000, 0)
        assert qemu.read_word(watchdog) == 0


@pytest.mark.no_emulator
@pytest.mark.boards("rpi3", "rpi4")
def test_pi_boot_files_agree_with_the_image(board):
    folder = ROOT / "boards" / board.name
    config = dict(re.findall(r"^(\w+)=(.*)$", (folder / "config.txt").read_text(), re.M))
    assert config["kernel_address"] == setting(board, "LOAD_ADDRESS")
    assert re.search(rf"BOARD_UART_HZ\s+{config['init_uart_clock']}\b",
                     (folder / "board.h").read_text())


@pytest.mark.boards("zcu102")
def test_zcu102_sets_its_baud_rate(board):
    uart = 0xff000000
    with machine(board, "-kernel", board.build("entry").path) as qemu:
        qemu.expect("^EL1")
        divisor = qemu.read_word(uart + 0x18) * (qemu.read_word(uart + 0x34) + 1)
        assert 100e6 / divisor == pytest.approx(115200, rel=0.001)
        assert qemu.read_word(uart + 4) == 0x20, "8N1"


@pytest.mark.boards(*ARM_BOARDS)
def test_qemus_work_around_is_on_only_under_callwake_run(board):
    image = board.build("console")
    assert re.search(r"qemu-rewrite on", image.run(input="patch\n\x04").text)
    with machine(board, "-kernel", image.path) as qemu:
        qemu.expect("^callwake: ")
        qemu.type("patch\n")
        assert qemu.expect(r"qemu-rewrite (\w+)")[1] == "off"


@pytest.mark.boards("rpi3")
def test_reboot_boots_again_after_a_reset(board, tmp_path):
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        int main(void) {
            if (getchar() != 'r') return 5;
            *(volatile unsigned *)0x3f10001c = 0x5a000020;
            for (;;);
        }""")
    image = board.build(tmp_path)
    assert "reset without an exit status" in image.run(input="r\n", status=1).errors

    command = [ROOT / "build/host/callwake", "run", image.path, "--reboot", "--timeout", "60"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        qemu = Machine(process)
        for answer in ("r\n", "no\n"):
            qemu.expect("callwake: rpi3")
            qemu.type(answer)
        assert process.wait() == 5


def openocd(board, *commands, check=True):
    need_packages("openocd")
    words = [word for command in (*commands, "shutdown") for word in ("-c", command)]
    return execute("openocd", "-c", "adapter driver dummy", "-f",
                   f"boards/{board.name}/openocd.cfg", *words, check=check, timeout=TIMEOUT_S)


@pytest.mark.no_emulator
@pytest.mark.boards(*ARM_BOARDS)
def test_openocd_accepts_the_configuration(board):
    """There is no core to start, so the commands that would reach one only print themselves."""
    echoes = [f'proc {name} args {{echo "> {name} $args"}}'
              for name in ("reg", "read_memory", "resume")]
    log = openocd(board, 'foreach t [target names] {echo "type [$t cget -type]"}',
                  'echo "mode [command mode]"', *echoes, "callwake_start 0x1234").stderr
    assert log.count("type aarch64") == 4 and "mode config" in log, "four cores, and no `init`"
    assert re.findall(r"^> (.*)", log, re.M)[-1] == "resume 0x1234"
    assert not re.search("^(Error|DEPRECATED)", log, re.M)
    assert openocd(board, "nonsense", check=False).returncode


@pytest.mark.boards("rpi3")
def test_a_new_board_is_one_folder(board, tmp_path):
    """Follows docs/boards.md in a copy of the tree, and gives the board a driver of its own."""
    shutil.copytree(ROOT, tmp_path, dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("build", ".git"))
    folder = tmp_path / "boards/rpi3a"
    shutil.copytree(tmp_path / "boards/rpi3", folder)
    guide = (ROOT / "docs/boards.md").read_text()
    settings = textwrap.dedent(re.search(r"```make\n(.*?) *```", guide, re.S)[1])
    (folder / "board.mk").write_text(settings.replace("pl011", ""))
    shutil.copy(ROOT / "boards/drivers/pl011.c", folder / "uart.c")
    header = (folder / "board.h").read_text()
    (folder / "board.h").write_text(re.sub(r"(BOARD_RAM_END\s+)\w+", r"\g<1>0x18000000", header))

    assert "rpi3a" in execute("make", "-C", tmp_path, "help").stdout
    execute("make", "-C", tmp_path, "image", "BOARD=rpi3a", "APP=tests/target/entry", "OUT=a.elf")
    text = execute(tmp_path / "build/host/callwake", "run", tmp_path / "a.elf", input="hi\n").stdout
    assert text.startswith("callwake: rpi3a, 4 CPUs\n") and "heard hi" in text
    assert "does not know" in tool("run", tmp_path / "a.elf", check=False).stderr


@pytest.mark.boards(*ARM_BOARDS)
def test_flash_prepares_a_card_whose_image_boots(board):
    assert "Nothing was flashed" in board.make("flash", ELF=board.build("entry").path).stdout
    card = ROOT / "build" / board.name / "sd-card"
    name, configuration = setting(board, "SD_IMAGE"), setting(board, "SD_FILES")
    assert re.search(rf"kernel[= /]+{name}$", (card / configuration).read_text(), re.M)
    with machine(board, "-kernel", card / name) as qemu:
        qemu.expect("^EL., [04] true NMIs" if board.name == "rpi4" else "^EL., 4 true NMIs")
