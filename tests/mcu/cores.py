"""The microcontrollers' cores, and a board on which each one runs."""
import pytest

from harness import Board

# ARMv6-M code runs on the M4 here, since that machine has timers to spare.
CORES = {"v7-M": ("mps2-an386", {}), "v6-M": ("mps2-an386", {"CPU_CFLAGS": "-mcpu=cortex-m0"}),
         "v8-M": ("mps2-an505", {}), "RV32": ("hifive1", {})}


def on_cores(*names):
    """Runs a test that takes `core`, which is a Board, on each of those."""
    return pytest.mark.parametrize("core", [
        pytest.param(Board(CORES[name][0], **CORES[name][1]), id=name,
                     marks=pytest.mark.boards(CORES[name][0])) for name in names])
