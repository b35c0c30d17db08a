"""Builds and runs layout.c."""
import pytest

from harness import execute, glib_flags

SOURCES = ["tests/unit/layout.c", "tools/callwake/capture/layout.c",
           "tools/callwake/base/message.c", "core/format/wire.c"]
FLAGS = ["-Wall", "-Wextra", "-Werror", "-Icore", "-Icore/include", "-Itools/callwake"]


@pytest.mark.parametrize("arch, target, word_size", [
    ("aarch64", "aarch64", 8), ("cortex_m", "thumbv7m-none-eabi", 4),
    ("cortex_m", "thumbv6m-none-eabi", 4), ("riscv32", "riscv32", 4)])
def test_pull_knows_the_layout_of_the_real_structures(tmp_path, arch, target, word_size):
    execute("gcc", *FLAGS, "-Iarch/aarch64/include", *SOURCES, *glib_flags("--cflags", "--libs"),
            "-o", tmp_path / "layout")
    execute("clang-19", f"--target={target}", "-ffreestanding", *FLAGS, f"-Iarch/{arch}/include",
            "-c", "tests/unit/real_layout.c", "-o", tmp_path / "real.o")
    execute("llvm-objcopy-19", "-O", "binary", "-j", ".rodata", tmp_path / "real.o",
            tmp_path / "real")
    done = execute("sh", "-c", f"{tmp_path}/layout {word_size} < {tmp_path}/real", check=False)
    assert (done.stdout, done.returncode) == ("", 0)
