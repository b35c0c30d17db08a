"""Builds and runs layout.c."""
from harness import execute, glib_flags

SOURCES = ["tests/unit/layout.c", "tools/callwake/capture/layout.c",
           "tools/callwake/base/message.c", "core/format/wire.c"]


def test_pull_knows_the_layout_of_the_real_structures(tmp_path):
    execute("gcc", "-Wall", "-Wextra", "-Werror", "-Icore", "-Icore/include",
            "-Iarch/aarch64/include", "-Itools/callwake", *SOURCES,
            *glib_flags("--cflags", "--libs"), "-o", tmp_path / "layout")
    done = execute(tmp_path / "layout", check=False)
    assert (done.stdout, done.returncode) == ("", 0)
