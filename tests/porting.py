"""Builds firmware as another project would: with its own compiler flags and its own link."""
import re
import shlex

from harness import ROOT, Image, execute, gcc_version, make_variable, tool

SOLO = ROOT / "firmware/solo"
PORTS = ROOT / "tests/ports"
CPU_FLAGS = {
    "aarch64": "-mgeneral-regs-only -mstrict-align -mno-outline-atomics",
    "loongarch64": "-march=loongarch64 -mabi=lp64d -mno-lsx",
    "riscv64": "-march=rv64gc -mabi=lp64d -mcmodel=medany",
    "x86_64": "-mgeneral-regs-only -mno-red-zone -fcf-protection=none",
}


class Project:
    """A firmware's build, in `folder`. It uses GCC and GNU ld where there are any."""

    def __init__(self, board, folder, cpu=None, clang=False):
        self.board = board
        self.folder = folder
        self.cpu = CPU_FLAGS[board.arch] if cpu is None else cpu
        self.uses_lld = clang or not gcc_version(board)
        if self.uses_lld:
            self.cc, self.ld = f"clang-19 --target={board.arch}-unknown-elf", "ld.lld-19"
        else:
            self.cc, self.ld = (board.gcc_prefix + name for name in ("gcc", "ld"))
        self.cflags = self.glue_variable("CALLWAKE_CFLAGS")
        self.load_address = make_variable(f"boards/{board.name}/board.mk", "LOAD_ADDRESS")
        self.machine = SOLO / board.arch / "machine.c"
        self.start = SOLO / board.arch / "start.S"

    def glue(self, *arguments):
        return execute("make", "-sf", ROOT / "glue/callwake.mk", f"CC={self.cc}", *arguments).stdout

    def glue_variable(self, name):
        return shlex.split(self.glue(f"--eval=print:; @echo $({name})", "print"))

    def leave_out_first_h(self):
        """As a build does that spells out the released flags."""
        self.cflags = [flag for flag in self.cflags if not re.search("^-include|first.h", flag)]

    def stock_library(self):
        """As `make install` installs it."""
        self.board.make("lib", TOOLCHAIN="clang" if self.uses_lld else "gcc")
        return ROOT / "build" / self.board.name / "libcallwake.a"

    def own_library(self, flags=""):
        """One that is built with this firmware's flags."""
        library = self.folder / "library/libcallwake.a"
        self.glue("-j2", f"CALLWAKE_LIB_CFLAGS={self.cpu} -g0 {flags}",
                  f"CALLWAKE_BUILD={library.parent}", "AR=llvm-ar-19", library)
        return library

    def compile(self, *sources, flags=""):
        objects = [self.folder / f"{source.name}.o" for source in sources]
        for source, output in zip(sources, objects):
            execute(*self.cc.split(), *self.cpu.split(), *self.cflags, "-O2", "-g", "-Wall",
                    "-Wextra", "-Werror", "-ffreestanding", "-fno-pie", "-fno-stack-protector",
                    f"-I{SOLO}", f"-I{PORTS}", *shlex.split(flags), "-c", source, "-o", output)
        return objects

    def link(self, *inputs, gc=True, script=SOLO / "solo.ld", name="firmware.elf", prepare=True):
        path = self.folder / name
        execute(self.ld, "--gc-sections" if gc else "--no-gc-sections", "--build-id", "-z",
                "noexecstack", "-z", "max-page-size=4096", f"-L{ROOT}/linker",
                f"--defsym=LOAD_ADDRESS={self.load_address}", *inputs, "-T", script, "-o", path)
        if prepare:
            tool("prepare", path)
        return Image(path)


def section_sizes(path):
    rows = re.findall(r"^(\.\S+) +(\d+)", execute("llvm-size-19", "-A", path).stdout, re.M)
    return {name: int(size) for name, size in rows}
