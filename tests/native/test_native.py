"""The x86-64 library on the host's own cores, the only real ones that these tests can reach."""
import functools
import json
import platform
import re

import pytest

from harness import ROOT, SCRATCH, execute, make_variable, need_packages, tool

pytestmark = [
    pytest.mark.arch("x86_64"),
    pytest.mark.skipif((platform.system(), platform.machine()) != ("Linux", "x86_64"),
                       reason="needs an x86-64 Linux host"),
]

MILLISECONDS = 1500
FLAGS = """-std=gnu11 -O2 -g -Wall -Wextra -Werror -D_GNU_SOURCE -fno-pie -fcf-protection=none
    -fno-optimize-sibling-calls -Icore -Icore/include -Iarch/x86_64/include
    -Itests/target""".split()
LINK_FLAGS = """-no-pie -pthread -Wl,--build-id,-z,noexecstack -Llinker
    -Tfirmware/bench/process/process.ld"""


@functools.cache
def program(board):
    """Links the very library that firmware gets."""
    path, traced = SCRATCH / "native", SCRATCH / "native.o"
    SCRATCH.mkdir(parents=True, exist_ok=True)
    board.make("lib")
    execute("gcc", *FLAGS, "-c", "tests/native/native.c", "-o", traced, "-falign-functions=8",
            "-fno-reorder-functions",
            f"-fpatchable-function-entry={make_variable('arch/x86_64/arch.mk', 'SITE_NOPS')}")
    execute("gcc", *FLAGS, *LINK_FLAGS.split(), traced, "tests/native/machine.c",
            "tests/native/trampolines.S", "tests/target/straddle/straddlers.S",
            f"build/{board.name}/libcallwake.a", "-o", path)
    tool("prepare", path)
    return path


@pytest.mark.parametrize("protocol", ["trap", "rendezvous"])
def test_patching_on_real_cores(board, protocol):
    output = execute(program(board), protocol, MILLISECONDS, timeout=120).stdout
    counts = {name: int(count) for name, count in re.findall(r"(\w+):? (\d+)", output)}
    assert counts[protocol] >= 4 * counts["switches"] > 0, output
    assert bool(counts["emulated"]) == (protocol == "trap"), output


MAKEFILE = """
CALLWAKE_LIB_CFLAGS = -fPIE
include {root}/glue/callwake.mk
PORT = {root}/firmware/bench/process
throw: $(CALLWAKE_LIB)
\tgcc -O2 -fPIE $(CALLWAKE_CFLAGS) -fpatchable-function-entry=0 -c $(PORT)/*.[cS]
\tg++ -O2 -g -pie -fPIE -fno-reorder-blocks-and-partition -fno-reorder-functions -I$(PORT) \\
\t\t$(CALLWAKE_CFLAGS) $(CALLWAKE_LDFLAGS) -T$(PORT)/process.ld -Wl,--wrap=__cxa_throw \\
\t\t{root}/tests/native/throw.cpp *.o $^ -o $@
\t$(CALLWAKE) prepare $@
"""


def test_cpp_in_a_position_independent_program(board, tmp_path):
    need_packages("g++")
    (tmp_path / "Makefile").write_text(MAKEFILE.format(root=ROOT))
    execute("make", "-j2", "-C", tmp_path, "CC=gcc")
    assert "terminate called" in execute(tmp_path / "throw", check=False).stderr

    console = execute(tmp_path / "throw", "unhook").stdout
    assert console.startswith("released\ncaught: no such sector\nreleased\n")
    report = json.loads(tool("report", tmp_path / "throw", "-", "--json", input=console).stdout)
    assert {row["name"]: (row["calls"], row["timed"]) for row in report["functions"]} == {
        "disk::read(int)": (2, 1), "disk::read(char const*)": (2, 1), "f": (1, 1),
        "disk::guard::~guard()": (2, 2)}
    assert "  disk::read(int) {\n" in tool("show", tmp_path / "throw", "-", input=console).stdout
