"""Builds and runs logic.c."""
from harness import execute, glib_flags

SOURCES = ["tests/unit/logic.c", "core/format/printf.c", "core/base/sort.c", "core/format/span.c",
           "core/format/chunk.c", "core/format/wire.c", "tools/callwake/capture/capture.c",
           "tools/callwake/capture/records.c",
           "tools/callwake/base/message.c", "tools/callwake/base/cleanup.c",
           "tools/callwake/capture/lines.c", "tools/callwake/base/files.c"]


def test_logic_under_sanitizers(tmp_path):
    execute("gcc", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-D_GNU_SOURCE",
            "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-Icore", "-Icore/include",
            "-Iarch/aarch64/include", "-Itools/callwake", *SOURCES, "-lcmocka", "-lz",
            *glib_flags("--cflags", "--libs"), "-o", tmp_path / "logic")
    # The host tool leaves its input to be freed at exit.
    done = execute(tmp_path / "logic", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert done.stdout.count("[       OK ]") == 6
