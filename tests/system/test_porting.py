"""The library in firmware that has its own start-up code, vectors and scheduler."""
import re
import shutil

import pytest

from harness import ALL_ARCHES, ROOT, Image, execute, outline, qemu_version, tool

pytestmark = pytest.mark.arch("aarch64", "riscv64")

COURIERS = ["ann", "bob", "cy", "di"]
CPU_IDS = [0, 2, 5]
STOPS = 5 * len(CPU_IDS)
NO_BIOS = ["-bios", "none"]
ATOMIC = {
    "aarch64": r"\s(lda?x[rp]|stl?x[rp]|cas|swp|ld(add|clr|set|eor))\w*\s",
    "riscv64": r"\s(amo\w+|lr|sc)\.[wd]",
}


def run_rota(board, app="firmware/rota", commands=None, status=0, **options):
    return board.build(app, **options).run(cpus=6, commands=commands, status=status, timeout=60,
                                           qemu=NO_BIOS if board.arch == "riscv64" else [])


def run_bare(board, qemu=(), **options):
    exit_call = ["-semihosting"] if board.arch == "aarch64" else []
    run = board.build("tests/ports/bare", **options).run(cpus=1, qemu=[*exit_call, *qemu],
                                                         timeout=30)
    assert "selftest: ok" in run.text
    assert outline(run.graph()) == ["step() {", "  add();", "}"] * 10
    return run


def test_rota_is_traced_across_switches_and_migration(board):
    run = run_rota(board)
    assert "selftest: ok" in run.text
    assert [(row["cpu"], row["lost"]) for row in run.report["cpus"]] == [(n, 0) for n in CPU_IDS]
    for name, each in {"tour": 1, "deliver": STOPS, "hand_over": STOPS}.items():
        row = run.functions[name]
        assert row["calls"] == row["timed"] == each * len(COURIERS)
    assert run.calls["machine_send_ipi"] > 0

    graph = run.graph()
    assert not [line for line in graph if "without returning" in line.text]
    for courier in COURIERS:
        lines = [line for line in graph if line.thread == courier]
        own = [(line.depth, line.text.split("(")[0]) for line in lines
               if re.match(r"(run_thread|courier|tour|deliver|hand_over)\(", line.text)]
        stop = [(3, "deliver"), (4, "hand_over")]
        assert own == [(0, "run_thread"), (1, "courier"), (2, "tour")] + stop * STOPS
        assert [line.cpu for line in lines if line.text.startswith("hand_over")] == CPU_IDS * 5
        # Every stop but the first takes a tick, which comes inside the open calls.
        ticks = [line for line in lines if line.text == "/* irq 1 */" and line.depth > 4]
        assert len(ticks) >= STOPS - 1


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("level, machine", [(1, "secure=off"), (2, "virtualization=on"),
                                            (3, "secure=on,virtualization=on")])
def test_port_at_each_exception_level(board, level, machine):
    assert run_bare(board, ["-machine", machine]).number("level") == level


def run_with_fiqs(board, commands, **options):
    machine = ["-semihosting", "-machine", "secure=on,gic-version=3"]
    return board.build("tests/ports/fiq", **options).run(cpus=1, commands=commands, icount=True,
                                                         qemu=machine, timeout=30)


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("commands", ["function step tick", "graph step tick",
                                      "function step tick --cpu 0"])
def test_fiqs_at_el3_are_masked_like_any_interrupt(board, commands):
    run = run_with_fiqs(board, commands)
    assert run.calls == {"step": run.number("steps"), "tick": run.number("ticks")}
    assert run.number("masks FIQ") == 1


@pytest.mark.arch("aarch64")
def test_a_port_may_keep_fiq_as_its_nmi(board):
    run = run_with_fiqs(board, "function step", APP_CFLAGS="-DCW_FIQ_IS_NMI=1")
    assert run.calls == {"step": run.number("steps")} and run.number("masks FIQ") == 0


@pytest.mark.arch("riscv64")
def test_port_in_machine_and_supervisor_mode(board):
    assert run_bare(board).number("level") == 1
    assert run_bare(board, NO_BIOS, APP_CFLAGS="-DCW_MACHINE_MODE=1").number("level") == 3


@pytest.mark.arch("riscv64")
def test_port_without_an_fpu(board, tmp_path):
    for folder in ("firmware/solo", "tests/ports/outside"):
        shutil.copytree(ROOT / folder, tmp_path, dirs_exist_ok=True)
    cpu = "-march=rv64imac_zicsr_zifencei -mabi=lp64 -mcmodel=medany"
    execute("make", "-j2", "-C", tmp_path, f"GLUE={ROOT}/glue/callwake.mk", f"CPU={cpu}",
            f"CALLWAKE_LIB_CFLAGS={cpu}")
    model = "rv64,f=false,d=false" + ",zfa=false" * (qemu_version(board) >= (8, 1))
    run = Image(tmp_path / "firmware.elf").run(cpus=1, qemu=["-cpu", model])
    assert run.calls == {"control_step": 10, "read_sensor": 10}


def test_port_without_atomics(board):
    def has_atomics(variant):
        archive = f"build/{board.name}/{variant}/libcallwake-checked.a"
        return bool(re.search(ATOMIC[board.arch], execute("llvm-objdump-19", "-d", archive).stdout))

    options = {"TOOLCHAIN": "gcc", "OPT": "-O2"}
    board.build("tests/ports/bare", **options)
    run_bare(board, ATOMICS="no", **options)
    assert has_atomics("gcc-O2") and not has_atomics("gcc-O2-no-atomics")


@pytest.mark.parametrize("arming", ["boot", "build"])
def test_sites_run_before_bss_is_clear_and_before_the_start(board, arming):
    assert run_bare(board, ARMING=arming).number("total") == 1 + 100 + 1000 + 10


def test_text_is_written_only_between_open_and_close(board):
    run = run_bare(board)
    assert run.number("pairs") > 0
    assert (run.number("mismatches"), run.number("stray bytes")) == (0, 0)


def test_hidden_threads_keep_function_safe_and_refuse_graph(board):
    options = {"app": "tests/ports/altered", "APP_CFLAGS": "-DHIDDEN_THREADS"}
    # With an option, each call takes the C path, and threads are mostly preempted there.
    for command in ("function count_call", "function count_call --cpu 0"):
        run = run_rota(board, commands=command, **options)
        assert run.report["made"] == run.number("calls") > 0
        assert list(run.calls) == ["count_call"] and "refused" not in run.text
    for command in ("graph *", "graph count_call"):
        refusal = run_rota(board, commands=command, status=1, **options)
        assert "without calls to cw_thread_switch()" in refusal.text


@pytest.mark.arch(*ALL_ARCHES)
@pytest.mark.parametrize("cpus", [1, 2])
def test_detach_waits_for_hidden_threads(board, cpus):
    board.build("tests/ports/hidden", RECORDERS="masked").run(cpus=cpus, icount=cpus == 1,
                                                              timeout=30)


def test_functions_that_a_hook_would_break_are_left_alone(board):
    # GCC has no naked functions on AArch64.
    image = board.build("tests/ports/hazards",
                        TOOLCHAIN="clang" if board.arch == "aarch64" else "gcc")
    hazards = {"naked_handler", "swap_stacks", "setjmp", "jump_back"}
    calls = {"pass": 10, "run_partner": 1, "catcher": 5, "thrower": 5}
    if board.arch == "riscv64":
        hazards.add("attributed_handler")
        calls["count_interrupt"] = 5

    run = image.run(cpus=1, timeout=30)
    assert calls.items() <= run.calls.items() and not hazards & set(run.calls)
    assert run.functions["catcher"]["timed"] == 5
    listed = re.findall(r"^note: (\w+) .*left alone$", tool("check", image.path).stdout, re.M)
    assert set(listed) == hazards


# The check that must fail, and what it must say.
FAULTS = {
    "NO_IPI": ("every CPU answers", r"port\.send_ipi .* CPU [25] did not answer"),
    "STOPPED_CLOCK": ("the clock runs forwards", "CW_READ_CLOCK: on CPU 0 it stands still"),
    "SKEWED_CLOCK": ("all clocks agree", r"CW_READ_CLOCK: CPU [02] is at least \d+ ticks behind"),
    "DAMAGING_CLOCK": ("the macros change no", "CW_READ_CLOCK: .* changed register (10|29)$"),
    "DAMAGING_RESTORE": ("registers survive", "CW_IRQ_RESTORE .* changed register (7|15)$"),
    "UNWRITABLE_TEXT": ("every CPU sees patched code", r"port\.open_text: the text takes no write"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_selftest_names_the_fault(board, fault):
    claim, blame = FAULTS[fault]
    # Armed at build, so that cw_start() writes nothing and leaves the finding to selftest.
    run = run_rota(board, "tests/ports/altered", status=1, APP_CFLAGS=f"-D{fault}", ARMING="build")
    assert f"selftest: FAILED: {claim}" in run.text
    assert re.search(blame, run.text, re.M)


@pytest.mark.arch("aarch64")
def test_selftest_does_not_spin_on_top_of_its_own_thread(board):
    assert board.run("restless").text.count("selftest: ok: memory") == 8


@pytest.mark.arch(*ALL_ARCHES)
def test_selftest_passes_the_kernel(board):
    run = board.run("tests/ports/kernel")
    assert run.text.count("selftest: ok: registers survive") == 2


@pytest.mark.arch(*ALL_ARCHES)
def test_the_freertos_header_reports_tasks_and_ticks(board):
    run = board.build("tests/ports/freertos").run(cpus=1)
    lines = run.graph()

    def count(thread, text):
        return sum(line.thread == thread and line.text.startswith(text) for line in lines)

    assert run.number("intact") == 2
    assert (run.functions["descend"]["calls"], run.functions["descend"]["timed"]) == (5, 3)
    assert [count("left", "xTaskIncrementTick("), count("left", "/* irq 7")] == [1, 1]
    # Two of these are replays, which are no interrupts.
    assert [count("right", "xTaskIncrementTick("), count("right", "/* irq 7")] == [4, 2]
    assert count("right", "/* end of irq 7") == 2


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("setting, remedy", [
    ("configENABLE_TRUSTZONE=1 -DINCLUDE_vTaskDelete=1", "tasks cannot be deleted"),
    ("configNUM_THREAD_LOCAL_STORAGE_POINTERS=4", "define CW_FREERTOS_OWN_POINTERS"),
])
def test_the_freertos_header_refuses_what_it_cannot_serve(board, setting, remedy):
    done = execute(f"{board.gcc_prefix}gcc", "-E", "-ffreestanding", *f"-D{setting}".split(),
                   "-Icore/include", "-Iarch/aarch64/include", "core/include/callwake/freertos.h",
                   check=False)
    assert done.returncode and remedy in done.stderr


@pytest.mark.arch("riscv64")
def test_selftest_explains_a_clock_that_traps(board):
    run = run_rota(board, "tests/ports/altered", status=1, APP_CFLAGS="-DTRAPPING_CLOCK")
    assert "FAILED: the clock can be read" in run.text and "mcounteren" in run.text


@pytest.mark.arch(*ALL_ARCHES)
def test_several_cpus_without_an_assembly_file(board):
    if board.arch == "riscv64":
        run = run_rota(board, "tests/ports/numbered")
    else:
        run = board.build("tests/ports/numbered", CHECKED="no").run(cpus=4)
    assert "selftest: ok: memory" in run.text and "selftest: note" not in run.text
