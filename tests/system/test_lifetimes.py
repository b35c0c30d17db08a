"""Firmware that moves, starts over, or has a user mode."""
import re
import time

import pytest

from harness import ALL_ARCHES, Machine, execute, outline, parse_graph, tool
from test_linking import MOVED, load_moved, moved_project

pytestmark = pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))

STEP = ["step() {", "  add_ten();", "}"]


def relocate(board, folder, flags="", status=0):
    project = moved_project(board, folder)
    flags = f"-fPIE -fvisibility=hidden {flags}"
    objects = project.compile(project.machine, MOVED / "relocating.c", flags=flags)
    library = project.stock_library() if board.arch in ("aarch64", "riscv64") else \
        project.own_library("-fPIE")
    return load_moved(project, [*objects, library], status)


@pytest.mark.parametrize("flags", ["", pytest.param("-DUNASKED", marks=pytest.mark.full)])
def test_one_trace_spans_a_relocation(board, tmp_path, flags):
    run = relocate(board, tmp_path, flags)
    assert run.number("total") == 31
    assert outline(run.graph())[:7] == STEP + ["run_copy() {"] + ["  " + line for line in STEP]
    assert run.calls == {"step": 3, "add_ten": 3, "add_one": 1, "run_copy": 1}


@pytest.mark.boards("qemu-aarch64")
def test_a_move_that_cannot_be_followed_is_refused_and_harmless(board, tmp_path):
    run = relocate(board, tmp_path, """'-DALSO="; trigger step pause"'""", status=1)
    assert "the image has moved, with more on than" in run.text and "total: " in run.text


@pytest.mark.parametrize("config", ["full", pytest.param("console", marks=pytest.mark.full)])
def test_a_soft_restart_traces_again(board, config):
    run = board.build("tests/ports/restart", CONFIG=config).run(cpus=1)
    for boot in range(1, 5):
        graph = parse_graph(run.decode("show", "--dump", boot).stdout)
        assert sum(line.text.startswith("step(") for line in graph) == boot
        assert sum("stepped" in line.text for line in graph) == boot


@pytest.mark.parametrize("command", ["graph", "graph --ret --args 1", "profile"])
def test_calls_that_never_return_do_not_fill_the_shadow_stack(board, command):
    run = board.build("dead_calls").run(cpus=1, commands=f"{command} dead_calls.c:*")
    assert run.report["unhooked"] == 0
    assert run.functions["serve"]["timed"] == sum(number % 9 + 1 for number in range(1000))
    assert run.calls["take_trap"] == 1000 and run.functions["run_process"]["timed"] == 1


@pytest.mark.arch("aarch64")
def test_a_live_call_on_another_stack_is_not_taken_for_dead(board):
    run = board.build("two_stacks").run(cpus=1, commands="graph never_return on_upper on_lower")
    assert run.functions["on_lower"]["timed"] == 1000 and run.report["unhooked"] == 0


@pytest.mark.boards("qemu-riscv64")
def test_stacks_reads_a_cpu_in_user_mode(board, tmp_path):
    image = board.build("tests/ports/user")
    with Machine(image, tmp_path, cpus=1,
                 qemu=["-gdb", "unix:gdb.sock,server=on,wait=off"]) as machine:
        machine.wait_for("leaving")
        deadline = time.monotonic() + 60
        registers = ("human-monitor-command", {"command-line": "info registers"})
        user_code = image.symbols["pages"].address + 4096
        while not re.search(rf"\spc +0*{user_code:x}", machine.ask(registers)):
            assert time.monotonic() < deadline
        assert "go_to_user" in tool("stacks", image.path, "--gdb", tmp_path / "gdb.sock").stdout


@pytest.mark.boards("qemu-aarch64")
def test_a_port_gives_its_own_thread_ids(board):
    shown = board.run("thread_ids").decode("show").stdout
    assert re.findall(r"(\S+) .* work <-", shown) == ["new-4242"]


@pytest.mark.boards("qemu-riscv64", "qemu-loongarch64")
def test_run_refuses_icount_where_cpus_would_starve(board):
    image = board.build("dead_calls").path
    refused = tool("run", image, "--icount", "--cpus", 2, check=False)
    assert refused.returncode == 2 and "use --cpus 1" in refused.stderr
    assert ", 1 CPU" in execute("build/host/callwake", "run", image, "--icount").stdout
