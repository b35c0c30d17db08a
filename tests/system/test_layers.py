"""The library's folders depend on each other one way, and the kernel only on what is public."""
import re

import pytest

from harness import ROOT, execute

LAYERS = (ROOT / "core/layers").read_text().split()

pytestmark = pytest.mark.arch("aarch64")


def symbols_of(objects, *options):
    """(object, symbol) for each global symbol."""
    rows = execute("llvm-nm-19", "-A", "-g", *options, *objects).stdout.splitlines()
    return [(row.split(": ")[0], row.split()[-1]) for row in rows]


def build_folder(board):
    """Of a checked build at the default options, which other tests make too."""
    board.build("lab")
    return ROOT / "build" / board.name / "gcc-O2"


def layer_of(path):
    return LAYERS.index(re.search(r"core/(\w+)/[^/]+$", str(path))[1])


def test_no_object_uses_a_later_layer(board):
    objects = [build_folder(board) / "library-checked" / f"{source.relative_to(ROOT)}.o"
               for layer in LAYERS for source in (ROOT / "core" / layer).glob("*.c")]
    homes = {symbol: path for path, symbol in symbols_of(objects, "--defined-only")}
    uses = [(path, symbol) for path, symbol in symbols_of(objects, "-u") if symbol in homes]
    assert len(uses) > 100
    assert [use for use in uses if layer_of(homes[use[1]]) > layer_of(use[0])] == []


def test_no_file_includes_a_later_layer(board):
    includes = [(path.relative_to(ROOT), folder) for layer in LAYERS
                for path in (ROOT / "core" / layer).iterdir()
                for folder in re.findall(r'^#include "(\w+)/', path.read_text(), re.M)]
    assert len(includes) > 100
    assert [each for each in includes if LAYERS.index(each[1]) > layer_of(each[0])] == []


def test_the_kernel_uses_only_the_public_interface(board):
    kernel = build_folder(board) / "kernel-restartable"
    objects = [kernel / f"{source.relative_to(ROOT)}.o" for source in ROOT.glob("core/kernel/*.c")]
    used = {symbol for _, symbol in symbols_of(objects, "-u") if symbol.startswith("cw_")}
    public = "".join(path.read_text() for path in [*ROOT.glob("core/include/**/*.h"),
                                                   ROOT / "linker/callwake.ld"])
    assert "cw_start" in used
    assert used - set(re.findall(r"\bcw_\w+", public)) == set()
