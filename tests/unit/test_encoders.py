"""Each encoder agrees with the assembler, at both limits of its reach and just beyond them."""
import ctypes
import functools
import random

import pytest

from harness import ALL_ARCHES, SCRATCH, execute

AT = 1 << 40
KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30

# For each: the assembler's triple, and how it spells what the library encodes. A reach is the
# lowest and highest distance from the instruction, and the step between two.
ISAS = {
    "aarch64": dict(triple="aarch64", nop="nop", trap="brk #0xca1", saver="mov x9, x30",
                    jump=("b {}", -128 * MIB, 128 * MIB - 4, 4),
                    call=("bl {}", -128 * MIB, 128 * MIB - 4, 4)),
    "loongarch64": dict(triple="loongarch64", nop="nop", trap="break 0xca1", saver="move $t0, $ra",
                        jump=("b {}", -128 * MIB, 128 * MIB - 4, 4),
                        call=("bl {}", -128 * MIB, 128 * MIB - 4, 4)),
    "riscv64": dict(triple="riscv64", nop="nop", trap=".option rvc; c.ebreak",
                    jump=("jal zero, {}", -MIB, MIB - 2, 2)),
    "x86_64": dict(triple="x86_64", nop="{disp8} nopl 0(%rax,%rax)", trap="int3",
                   jump=("{{disp32}} jmp . + {}", 5 - 2 * GIB, 4 + 2 * GIB, 1),
                   call=("call . + {}", 5 - 2 * GIB, 4 + 2 * GIB, 1)),
}


@functools.cache
def library(arch):
    path = SCRATCH / f"encoders-{arch}.so"
    SCRATCH.mkdir(parents=True, exist_ok=True)
    execute("gcc", "-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", "-Icore", "-Icore/include",
            f"-Iarch/{arch}/patch", "tests/unit/encoders.c", "-o", path)
    loaded = ctypes.CDLL(str(path))
    for name in ("nop", "trap", "saver", "call", "jump", "emulated_pc"):
        getattr(loaded, f"encode_{name}").restype = ctypes.c_int64
    return loaded


def encode(arch, name, *arguments):
    """None if it is out of reach."""
    insn = getattr(library(arch), f"encode_{name}")(*map(ctypes.c_uint64, arguments))
    return None if insn == -1 else insn


def assemble(arch, lines, tmp_path):
    """None if the assembler refuses."""
    triple, target = ISAS[arch]["triple"], tmp_path / "a.o"
    done = execute("llvm-mc-19", f"-triple={triple}", "-filetype=obj", "-o", target,
                   input="\n".join(lines) + "\n", check=False)
    if done.returncode:
        return None
    execute("llvm-objcopy-19", "-O", "binary", "-j", ".text", target, tmp_path / "a.bin")
    code = (tmp_path / "a.bin").read_bytes()
    size = len(code) // len(lines)
    return [int.from_bytes(code[i:i + size], "little") for i in range(0, len(code), size)]


@pytest.mark.parametrize("arch", ALL_ARCHES)
def test_fixed_instructions(arch, tmp_path):
    for name in {"nop", "trap", "saver"} & set(ISAS[arch]):
        assert [encode(arch, name, AT, AT)] == assemble(arch, [ISAS[arch][name]], tmp_path), name


@pytest.mark.parametrize("arch, name", [(arch, name) for arch in ALL_ARCHES
                                        for name in ("jump", "call") if name in ISAS[arch]])
def test_branches(arch, name, tmp_path):
    spelling, lowest, highest, step = ISAS[arch][name]
    seeded = random.Random(1)
    distances = [lowest, highest, 0, step, -step]
    distances += [seeded.randrange(lowest, highest, step) for _ in range(200)]
    encoded = [encode(arch, name, AT, AT + distance, 0) for distance in distances]
    assert encoded == assemble(arch, [spelling.format(n) for n in distances], tmp_path)
    assert [encode(arch, "emulated_pc", AT, insn, 0) - AT for insn in encoded] == distances

    for beyond in [lowest - step, highest + step] + [1] * (step > 1):
        assert encode(arch, name, AT, AT + beyond, 0) is None
        # The x86 assembler wraps such a distance round instead of refusing it.
        assert assemble(arch, [spelling.format(beyond)], tmp_path) in (
            None, [encoded[beyond < 0]])


def signed(field, bits):
    return (field ^ 1 << bits - 1) - (1 << bits - 1)


TRAMPOLINES = 9
TABLE_SIZE = 4 * TRAMPOLINES


def riscv_pair(table, which):
    return encode("riscv64", "saver", AT, table), encode("riscv64", "call", AT + 4, table, which)


def test_riscv_site_reaches_the_table_from_every_offset(tmp_path):
    ours, spelled = [], []
    tables = [AT + far + offset for far in (0, 8 - 2 * GIB, 2 * GIB - 8 * KIB)
              for offset in range(-2048, 2048, 4)]
    for table in tables:
        for which in range(TRAMPOLINES):
            auipc, jalr = riscv_pair(table, which)
            high, low = auipc >> 12, signed(jalr >> 20, 12)
            assert AT + (signed(high, 20) << 12) + low - 4 * which in (table, table + TABLE_SIZE)
            ours += [auipc, jalr]
            spelled += [f"auipc t0, {high}", f"jalr t0, {low}(t0)"]
    assert ours == assemble("riscv64", spelled, tmp_path)


def test_riscv_site_has_limits():
    lowest, highest = AT - 2 * GIB - 2048, AT + 2 * GIB - 2048 - TABLE_SIZE
    assert None not in riscv_pair(lowest, 0) + riscv_pair(highest, TRAMPOLINES - 1)
    # Just below, the second copy of the table still serves.
    assert None not in riscv_pair(lowest - TABLE_SIZE + 4, 0)
    assert riscv_pair(lowest - TABLE_SIZE, 0) == riscv_pair(highest + 4, 3) == (None, None)
