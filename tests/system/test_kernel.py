"""The kernel: the application contract, and what a fault prints."""
import re

import pytest

from harness import qemu_version, tool


def check_runtime(run):
    lines = re.findall(r"^thread (\d) round (\d+) root (.*)$", run.text, re.M)
    assert sorted(lines) == sorted((str(thread), str(round), f"{thread ** 0.5:.3f}")
                                   for thread in range(6) for round in range(20))
    assert run.text.endswith("no newline\nexit: 7\n")


@pytest.mark.parametrize("cpus", [1, "most"])
def test_runtime(board, cpus):
    check_runtime(board.run("runtime", cpus=board.max_cpus if cpus == "most" else cpus, status=7))


def test_runtime_with_everything_traced_from_boot(board):
    run = board.run("runtime", cpus=3, commands="buffer 256K; graph *", status=7)
    check_runtime(run)
    assert {"printf", "malloc", "qsort", "k_reschedule"} <= set(run.calls)
    notes = " ".join(line.text for line in run.graph())
    assert "/* switch: work-" in notes and "/* irq " in notes


def backtrace(run):
    return re.findall(r"^  #\d+ +0x[0-9a-f]+ ([\w?]+)", run.text, re.M)


@pytest.mark.parametrize("commands", [None, "graph * !harmless"])
@pytest.mark.parametrize("mode, cause", [
    ("null", r"cannot read at 0x8 "),
    ("write-text", r"cannot write at 0x"),
    ("run-data", r"cannot execute at 0x"),
    ("abort", r"aborted by signal 6"),
    ("breakpoint", r"breakpoint at 0x"),
])
def test_fault(board, mode, cause, commands):
    if (board.name, mode) == ("qemu-loongarch64", "run-data") and qemu_version(board) < (10, 0):
        pytest.xfail("QEMU 7.2 drops the no-execute bit in LDPTE")
    run = board.run("faults", input=mode + "\n", commands=commands, status=1)
    assert re.search(rf"^panic: CPU 1, thread main: {cause}", run.text, re.M), run.text
    assert "panicked" in run.errors and "exit:" not in run.text
    names = backtrace(run)
    assert names[-4:] == ["accomplice", "main", "run_application", "k_thread_begin"], run.text
    if mode in ("null", "write-text"):
        assert names[:-4] == ["culprit"]
        assert re.search(r" (sp|rsp) [0-9a-f]{16}", run.text)


def test_the_host_names_a_backtrace_through_the_library(board):
    run = board.run("faults", input="in-library\n", status=1)
    assert "?" in backtrace(run) and "`callwake symbolize`" in run.text
    run.text = tool("symbolize", run.image.path, "-", input=run.text).stdout
    names = backtrace(run)
    assert names[-5:] == ["culprit", "accomplice", "main", "run_application", "k_thread_begin"]
    assert "?" not in names and any(name.startswith("cw_") for name in names)

    # The target gives the same names when it has them.
    named = board.build("faults", NAMES="all").run(input="in-library\n", status=1)
    assert backtrace(named)[0] == names[0] and "symbolize" not in named.text


@pytest.mark.parametrize("commands", [None, "graph *"])
def test_stack_overflow(board, commands):
    run = board.run("faults", input="overflow\n", commands=commands, status=1, timeout=30)
    assert "thread main: stack overflow" in run.text
    assert backtrace(run).count("recurse") > 50


@pytest.mark.arch("aarch64", "x86_64")
def test_large_frame_cannot_step_over_the_guard(board):
    assert "stack overflow" in board.run("faults", input="large-frame\n", status=1).text


@pytest.mark.arch("aarch64")
def test_exit_does_not_wait_for_a_reader(board, tmp_path):
    (tmp_path / "main.c").write_text("""
        #include <stdio.h>
        #include <threads.h>
        static int reader(void *unused) { for (;;) { getchar(); clearerr(stdin); } }
        int main(void) {
            thrd_t thread;
            thrd_create(&thread, reader, NULL);
            thrd_sleep(&(struct timespec){ .tv_nsec = 200000000 }, NULL);
            return printf("bye") - 3;
        }""")
    assert board.run(tmp_path, timeout=20).text.endswith("bye\nexit: 0\n")


def test_hang_times_out(board):
    run = board.run("faults", input="hang\n", timeout=1, status=1)
    assert "timed out after 1 s" in run.errors


def test_single_cpu_firmware_without_the_kernel(board):
    image = board.build("firmware/solo")
    assert not [name for name in image.symbols if name.startswith("k_")]
    assert image.run(cpus=1).calls == {"control_step": 10, "read_sensor": 10}
    # Its port functions have sites too.
    assert image.run(cpus=1, commands="graph *").calls == {"control_step": 10, "read_sensor": 10}
