"""The patcher under QEMU. tests/model checks what QEMU cannot show."""
import re

import pytest

from harness import ALL_ARCHES, ONE_THREAD, ROOT

PROTOCOLS = ["swap", "trap", "rendezvous"]
EUNEXPECTED, EUNWRITABLE = 9, 10


def test_traps_are_emulated(board):
    run = board.run("trap_phase", cpus=3)
    assert re.search(r"traps emulated (\d+)", run.text)[1] == "600"


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_failures_leave_text_and_bookkeeping_in_agreement(board, protocol):
    board.run("failures", commands=f"patch protocol {protocol}")


def test_failures_when_arming_on_demand(board):
    board.run("failures", commands="patch arming demand")


@pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))
@pytest.mark.parametrize("config", ["minimal", "console", "full"])
def test_a_change_that_fails_half_way_is_undone(board, config):
    run = board.build("tests/ports/rom", CONFIG=config).run(cpus=1)
    steps = re.findall(r"(\S+) error: (\d+)\s+changed: (\d+)", run.text)
    assert [(step, int(error), changed != "0") for step, error, changed in steps] == [
        ("function", 0, True), ("rom-pointer", EUNWRITABLE, False),
        ("rom-call", EUNWRITABLE, False), ("unexpected", EUNEXPECTED, False),
        ("rom-key", EUNWRITABLE, False), ("key", 0, True), ("key-off", 0, False)]
    assert run.number("taken while off") == 0 and run.number("taken while on") == 1000
    assert run.calls["subject_000"] == run.calls["subject_233"] == 1


@pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))
@pytest.mark.parametrize("config, error, unusable", [("minimal", EUNEXPECTED, 0), ("full", 0, 1)])
def test_boot_leaves_a_breakpoint_alone(board, config, error, unusable):
    run = board.build("tests/ports/rom", CONFIG=config,
                      APP_CFLAGS="-DBREAKPOINT_AT_BOOT").run(cpus=1)
    assert [*map(run.number, ["error", "unusable", "overwritten"])] == [error, unusable, 0]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_static_keys_and_calls(board, protocol):
    run = board.run("keys", commands=f"patch protocol {protocol}")
    # x86 cannot swap, and QEMU would tear a RISC-V swap.
    used = "trap" if protocol == "swap" and board.arch in ("x86_64", "riscv64") else protocol
    assert re.search(rf"batches: .*{used} 61\b", run.text), run.text


def test_hooks_and_grace_periods(board):
    board.run("hooks")


def test_thread_parked_inside_a_site(board):
    run = board.run("race", input="with-grace\n")
    if board.arch != "x86_64":
        assert re.search(r"enabling: thread caller-\d+ was still inside a site", run.text)


@pytest.mark.arch("aarch64", "riscv64", "loongarch64")
def test_parked_thread_goes_astray_without_the_grace_period(board):
    run = board.run("race", input="without-grace\n", status=1, timeout=20)
    assert "enabling: done" in run.text and "race.c" not in run.text.split("backtrace:")[-1]


def run_arming(board, **settings):
    """It counts IPIs without the work-around that QEMU needs when its CPUs run in parallel."""
    return board.build("arming", **settings).run(qemu=ONE_THREAD)


def test_armed_at_build_boots_without_writing(board):
    run = run_arming(board, ARMING="build")
    assert run.number("written at boot") == 0 and run.number("plain when off") == (
        board.arch == "x86_64")


def test_armed_at_boot(board):
    run = run_arming(board)
    assert run.number("written at boot") > 100 and run.number("plain when off") == (
        board.arch == "x86_64")
    # One for the sites and one for the trace points' key, or three each by the trap protocol,
    # and one to start recording.
    assert run.number("IPI rounds") == (7 if board.arch == "x86_64" else 3)


def test_armed_on_demand(board):
    assert run_arming(board, ARMING="demand").number("plain when off") == 1


def test_short_soak(board):
    run = board.run("soak", input="1 150 0\n", timeout=300)
    assert run.number("batches made") >= 150
    assert all(map(run.number, ["NMIs", "hook calls", "module calls", "probe calls",
                                "lines of dumps"]))


@pytest.mark.full
def test_soak_with_masked_recorders(board):
    run = board.build("soak", RECORDERS="masked").run(input="2 1000 0\n", timeout=600)
    assert run.number("batches made") >= 1000


def test_the_soak_has_every_option():
    """It checks itself against the table's keywords, from which an option could be missing."""
    sources = "".join(path.read_text() for path in (ROOT / "core/console").glob("*.c"))
    steps = (ROOT / "tests/target/soak/steps.c").read_text()
    options = set(re.findall(r'"(--[a-z-]+)"', sources))
    assert "--stack" in options and options <= set(re.findall(r"--[a-z-]+", steps))
