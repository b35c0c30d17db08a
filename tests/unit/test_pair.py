"""Builds and runs pairing.c."""
from harness import execute


def test_pairing_engine_under_sanitizers(tmp_path):
    execute("gcc", "-O1", "-g", "-Wall", "-Wextra", "-Werror", "-fsanitize=address,undefined",
            "-fno-sanitize-recover=all", "-Icore", "-Icore/include", "-Iarch/aarch64/include",
            "tests/unit/pairing.c", "core/format/pair.c", "-lcmocka", "-o", tmp_path / "pairing")
    assert execute(tmp_path / "pairing").stdout.count("[       OK ]") == 4
