"""Gated sites on the 64-bit architectures, whose text is then never written."""
from harness import tool


def test_gates_switch_under_another_cpu(board):
    image = board.build("gated", TRACE="fib weigh")
    run = image.run()
    assert run.calls == {"fib": 25} and run.functions["fib"]["timed"] == 25
    assert "gated" in run.decode("show").stdout

    refused = image.run(commands="graph compute", status=None)
    assert refused.status and "--trace" in refused.text
    assert "2 of those are gated" in tool("check", image.path).stdout
