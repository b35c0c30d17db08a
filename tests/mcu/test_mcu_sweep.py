"""An interrupt, an NMI and a switch at every instruction of a microcontroller's recorders."""
import re

import pytest

from cores import on_cores

INTERRUPT, NMI, SWITCH = range(3)
LAP = 130  # calls that overwrite the whole ring
SMALL = {"BUFFER": 1792, "STACK_SIZE": 2048}
MODES = pytest.mark.parametrize("command, events", [("function *", 1), ("graph *", 2)])


def sweep(core, command, disturbance, burst=1, privileged=True, instructions=600):
    is_riscv = core.arch == "riscv32"
    image = core.build("tests/mcu/sweep", CHECKED="no", **(SMALL if is_riscv else {}))
    run = image.run(input=f"{command}\n{disturbance} {burst} {int(privileged)} {instructions}\n",
                    qemu=["-icount", f"shift={10 if is_riscv else 7},sleep=off"])
    run.hits = {int(address, 16) for address in re.findall(r"^hit (\w+)", run.text, re.M)}
    return run


def check_counts(run, events_a_call):
    assert run.number("made") == run.report["made"] == events_a_call * run.number("calls")


@on_cores("v7-M", "v6-M", "v8-M", "RV32")
@pytest.mark.parametrize("disturbance", [INTERRUPT, SWITCH])
@MODES
def test_no_record_or_register_is_harmed(core, disturbance, command, events):
    run = sweep(core, command, disturbance)
    check_counts(run, events)
    assert run.number("missed") == 0
    assert len(run.hits) >= 18 * events


@on_cores("v7-M")
@pytest.mark.parametrize("disturbance", [INTERRUPT, NMI, SWITCH])
@pytest.mark.parametrize("privileged", [True, False])
def test_lock_free_recorders_take_an_exception_anywhere(core, disturbance, privileged):
    run = sweep(core, "graph *", disturbance, privileged=privileged,
                instructions=2400 if disturbance == NMI else 1200)
    check_counts(run, 2)
    assert run.number("missed") == 0
    leave = run.image.instructions("cw_return_trampoline")
    assert set(leave[:22]) <= run.hits


@on_cores("v7-M")
def test_thread_that_is_away_for_a_lap_spoils_nothing(core):
    run = sweep(core, "graph *", SWITCH, burst=LAP, instructions=250)
    check_counts(run, 2)
    assert run.number("spoilt") == 0


@on_cores("v7-M")
def test_handler_that_laps_a_writer_spoils_a_slot_visibly(core):
    run = sweep(core, "graph *", INTERRUPT, burst=LAP, instructions=250)
    check_counts(run, 2)
    assert run.number("spoilt") > 0


@on_cores("v7-M", "v6-M", "RV32")
@pytest.mark.parametrize("disturbance", [INTERRUPT, SWITCH])
def test_options_keep_every_register(core, disturbance):
    run = sweep(core, "graph * --args 2 --ret", disturbance, instructions=1500)
    check_counts(run, 2)
