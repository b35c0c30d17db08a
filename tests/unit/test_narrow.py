"""The library on 32-bit targets: it compiles cleanly, and its logic gives the same results."""
import functools
import platform
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from dumps import NOTE, read_chunks, read_records
from harness import ROOT, SCRATCH, execute, need_packages

SOURCES = [path.relative_to(ROOT) for layer in (ROOT / "core/layers").read_text().split()
           for path in sorted((ROOT / "core" / layer).glob("*.c"))]
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wshadow", "-Wundef"]

# These need a linker script, or the trampolines' assembly.
NOT_ON_THE_HOST = {"calibrate.c", "image.c", "only_cpu.c", "rig.c", "selftest.c"}
RECORDS_CHUNK = 3
CALL_TICKS = [0, 1000, 5000001000, 5000001000, 5000004000, 5000004000]
COMPILERS = {32: "i686-linux-gnu-gcc", 64: "gcc"}


def compile_all(folder, sources, *command):
    def compile_one(source):
        target = folder / f"{str(source).replace('/', '-')}.o"
        execute(*command, "-c", source, "-o", target)
        return target

    folder.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(compile_one, sources))


@pytest.mark.parametrize("config, march", [
    ("full", "rv32imac"),
    pytest.param("console", "rv32imc", marks=pytest.mark.full),
    pytest.param("minimal", "rv32imc", marks=pytest.mark.full)])
def test_it_compiles_without_warnings_or_calls_for_atomics(config, march, tmp_path):
    """Compilers call a function for each atomic access that the CPU cannot make."""
    need_packages("gcc-riscv64-unknown-elf")
    objects = compile_all(tmp_path, SOURCES, "riscv64-unknown-elf-gcc", f"-march={march}",
                          "-mabi=ilp32", "-O1", *WARNINGS, "@glue/library.flags", "-Icore",
                          f"-DCW_CONFIG=CW_CONFIG_{config}", "-Icore/include",
                          "-Iarch/riscv64/include", "-Iarch/riscv64/patch")
    needed = set(execute("llvm-nm-19", "-u", "-j", *objects).stdout.split())
    assert "cw_clock" in needed
    assert [name for name in needed if re.match("__atomic|__sync", name)] == []


@functools.cache
def program(bits):
    need_packages("gcc-i686-linux-gnu", "libc6-dev-i386-cross")
    folder = SCRATCH / f"narrow-{bits}"
    sources = [*(path for path in SOURCES if path.name not in NOT_ON_THE_HOST),
               "arch/aarch64/patch/cache.c", "arch/aarch64/patch/irq.c",
               "tests/unit/narrow/narrow.c", "tests/model/uncalibrated.c"]
    objects = compile_all(folder, sources, COMPILERS[bits], "-O1", "-fno-pie", *WARNINGS,
                          "-DCW_CHECKED=1", "-DCW_SELFTEST=0", "-DCW_PROBES=0",
                          "-Itests/unit/narrow", "-Icore",
                          "-Icore/include", "-Iarch/aarch64/include", "-Iarch/aarch64/patch")
    execute(COMPILERS[bits], "-static", "-Wl,--section-start=.sites=0x20000000", *objects, "-o",
            folder / "narrow")
    return folder / "narrow"


def run(*lines):
    """What the 32-bit program prints, once the 64-bit one has printed the same."""
    if platform.machine() != "x86_64":
        pytest.skip("only an x86 host runs the 32-bit program")
    narrow, wide = (execute(program(bits), input="\n".join(lines) + "\n").stdout
                    for bits in (32, 64))
    assert narrow == wide
    return narrow


def event_times(text):
    """From the oldest, in ticks since the first."""
    records = sorted(record for kind, body in read_chunks(text) if kind == RECORDS_CHUNK
                     for record in read_records(body))
    times = [time for _, _, time, what, _ in records if what % 4 != NOTE]
    return [time - times[0] for time in times]


def test_graph_and_its_dump():
    text = run("graph *", ".call", "show", "dump")
    assert re.findall(r"([\d.]+) us", text) == ["5000000.000", "3.000", "5000004.000"]
    assert event_times(text) == CALL_TICKS


def test_minimum_duration_arguments_and_results():
    text = run("graph * --min 4500ms --args 1 --ret", ".call", "show")
    assert re.findall(r"([\d.]+) us", text) == ["5000000.000", "5000004.000"]
    assert "(6) {" in text and re.search(r"\(7\).* = 1", text)


def test_profile():
    rows = [line.split() for line in run("profile *", ".call", ".call", "top").splitlines()[-2:]]
    assert [row[:3] for row in rows] == [["4", "10000006.000", "10000006.000"],
                                         ["2", "10000008.000", "2.000"]]


def test_trigger_on_a_duration_and_a_later_freeze():
    text = run("graph *", "trigger #2 > 4500ms freeze --after 5s", ".call", ".call", ".call",
               "trigger", "show")
    assert "(fired 1)" in text and "took 5000000.000 us" in text
    assert "made 8, kept 8" in text


def test_stream():
    text = run("stream on", "graph *", *[".call"] * 100, ".drain", "stream off")
    assert event_times(text) == [call * CALL_TICKS[-1] + ticks for call in range(100)
                                 for ticks in CALL_TICKS]
