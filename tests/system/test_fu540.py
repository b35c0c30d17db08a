"""The HiFive Unleashed's ways in, and its clocks."""
import re

import pytest

pytestmark = pytest.mark.boards("hifive-unleashed")

UNDER_OPENSBI = ["-M", "start-in-flash=off", "-bios", "default"]


def test_entry_in_machine_mode(board):
    run = board.run("fu540", status=1)
    for label, core_hz in [("divisor on the crystal", 33.33e6), ("divisor at 1 GHz", 1e9)]:
        assert core_hz / 2 / (run.number(label) + 1) == pytest.approx(115200, rel=0.005)
    # Its last instruction shows that it has left M-mode, and that such a fault is passed on.
    assert re.search(r"^panic: .* illegal instruction .*^  #0 .* main\+", run.text, re.M | re.S)


def test_entry_under_opensbi(board):
    """OpenSBI picks any hart to boot, and keeps the clock's register to itself."""
    run = board.run("probed", cpus=4, qemu=UNDER_OPENSBI)
    assert "OpenSBI" in run.text and run.calls == {"branch": 20, "leaf": 20}
    assert {line.cpu for line in run.graph()} == {0, 1, 2, 3}
    # The clock runs. Without the tracer's own time, such short calls may rightly come to 0.
    assert run.raw["branch"]["total_ns"] > 0
