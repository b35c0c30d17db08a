"""The target tests under other compilers and options, and with hardened code."""
import re

import pytest

import test_hooks
import test_kernel
import test_make
import test_patching
import test_recorders
import test_sweep
from harness import Board, execute, gcc_version, outline

# Every pair of compiler, optimisation and --gc-sections occurs, on each board. The first row is
# what `make test` runs anyway where there is a GCC.
MATRIX = [("gcc", "-O2", "yes"), ("gcc", "-O0", "no"), ("gcc", "-Os", "yes"),
          ("clang", "-O2", "no"), ("clang", "-O0", "yes"), ("clang", "-Os", "no")]
CLANG_ONLY = [("clang", "-O0", "no"), ("clang", "-Os", "yes")]


def run_target_tests(board):
    test_make.test_library_needs_no_libc_and_has_no_sites(board)
    test_kernel.test_runtime_with_everything_traced_from_boot(board)
    test_kernel.test_fault(board, "null", "cannot read", "graph *")
    test_kernel.test_stack_overflow(board, "graph *")
    test_kernel.test_single_cpu_firmware_without_the_kernel(board)
    test_recorders.test_registers_survive(board)
    test_recorders.test_return_hooks(board)
    test_recorders.test_sites_in_awkward_places(board)
    test_recorders.test_kept_plus_lost_is_made(board, "graph", 2, "newest", "last_call",
                                               "first_call")
    test_recorders.test_switching_while_another_cpu_runs(board)
    test_patching.test_traps_are_emulated(board)
    test_patching.test_failures_when_arming_on_demand(board)
    test_patching.test_static_keys_and_calls(board, "swap")
    test_patching.test_hooks_and_grace_periods(board)
    test_patching.test_thread_parked_inside_a_site(board)
    test_sweep.test_sweep(board)
    test_hooks.test_callbacks(board)
    test_hooks.test_direct_calls(board)
    test_hooks.test_stack_traces(board, "graph *")
    test_hooks.test_redirect_and_fail(board)
    test_hooks.test_modules(board)


def run_in(board, toolchain, opt, gc_sections):
    if toolchain == "gcc" and not gcc_version(board):
        pytest.skip("there is no GCC for this board")
    run_target_tests(Board(board.name, TOOLCHAIN=toolchain, OPT=opt, GC_SECTIONS=gc_sections))


@pytest.mark.full
@pytest.mark.parametrize("toolchain, opt, gc_sections", MATRIX[1:])
def test_matrix(board, toolchain, opt, gc_sections):
    run_in(board, toolchain, opt, gc_sections)


@pytest.mark.full
@pytest.mark.arch("loongarch64")
@pytest.mark.parametrize("toolchain, opt, gc_sections", CLANG_ONLY)
def test_matrix_of_clang(board, toolchain, opt, gc_sections):
    run_in(board, toolchain, opt, gc_sections)


def hardened(board, **options):
    board = Board(board.name, HARDEN="yes", **options)
    # QEMU's own signing algorithm is far faster than the architected one.
    board.qemu = ["-cpu", "max,pauth-impdef=on" if board.arch == "aarch64" else "max"]
    return board


@pytest.mark.full
@pytest.mark.arch("aarch64", "x86_64")
def test_hardened_code_gives_the_same_events(board):
    def events(board):
        lines = board.run("console", commands="graph step_* twin", input="work\n\x04").graph()
        return [text.strip().split("(")[0] for text in outline(lines) if "(" in text]

    assert events(hardened(board)) == events(board) == ["step_10", "step_b", "step_a", "twin",
                                                        "twin"]
    run_target_tests(hardened(board))


@pytest.mark.full
@pytest.mark.arch("aarch64")
def test_protections_are_enforced(board):
    run = hardened(board).run("faults", input="bad-branch\n", commands="graph *", status=1)
    assert "no landing pad" in run.text
    hardened(board).run("faults", input="bad-return\n", commands="graph *", status=1)
    board.run("faults", input="bad-return\n", commands="graph *", status=42)


@pytest.mark.arch("aarch64")
def test_sve_arguments_survive(board):
    board.run("sve", cpus=1, qemu=["-cpu", "max"])


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("flags, leaves_by", [("", "br"), ("-mbranch-protection=bti", "ret")])
def test_hooked_returns_branch_unless_there_are_landing_pads(board, flags, leaves_by):
    """The library is built without the protection both times, so only `prepare` can tell."""
    image = board.build("firmware/first", APP_CFLAGS=flags)
    listing = execute("llvm-objdump-19", "--disassemble-symbols=cw_return_trampoline", image.path)
    assert set(re.findall(r"\t(br|ret)\b", listing.stdout)) == {leaves_by}
    assert image.run(cpus=1, commands="graph square").functions["square"]["timed"] == 1
