"""Callbacks keep whichever FP and vector registers a firmware's CPU has, or cw_start() refuses."""
import pytest

from harness import qemu_version
from porting import PORTS, Project

FLOATS = PORTS / "floats"
RISCV = pytest.mark.boards("qemu-riscv64")
LOONGARCH = pytest.mark.boards("qemu-loongarch64")
FULL = pytest.mark.full

RV64 = "-mcmodel=medany -march=rv64"
LA64 = "-march=loongarch64 -mno-lsx -w"
WITH_V = "rv64,v=true,vlen=256,vext_spec=v1.0"
REFUSAL = "port.fp names registers that this library cannot save"


def run_floats(board, folder, cpu=None, library_cpu=None, vectors=0, qemu=()):
    """Without flags for its CPU, it gets the installed library."""
    project = Project(board, folder, library_cpu or cpu, clang=True)
    # Unoptimised only to save time.
    library = project.own_library("-O0") if cpu else project.stock_library()
    project.cpu = cpu or project.cpu
    objects = project.compile(project.start, project.machine, FLOATS / "floats.c",
                              FLOATS / board.arch / "unit.S",
                              flags=f"-DVECTORS={vectors}" if vectors else "")
    return project.link(*objects, library).run(cpus=1, qemu=qemu, timeout=30)


def check_floats(run):
    assert run.number("weight") == sum((n + 1) << n for n in range(8))
    assert (run.number("status"), run.number("callbacks")) == (0, 4)


@pytest.mark.parametrize("cpu, qemu", [
    pytest.param(f"{RV64}imafc -mabi=lp64f", ["-cpu", "rv64,d=false"], id="F", marks=RISCV),
    pytest.param(f"{RV64}imac_zfinx -mabi=lp64", ["-cpu", "rv64,f=false,d=false,zfinx=true"],
                 id="Zfinx", marks=[RISCV, FULL]),
    pytest.param(f"{LA64} -mabi=lp64f -mfpu=32", [], id="single", marks=[LOONGARCH, FULL]),
])
def test_callbacks_keep_narrow_floating_point(board, tmp_path, cpu, qemu):
    check_floats(run_floats(board, tmp_path, cpu, qemu=qemu))


@RISCV
@FULL
@pytest.mark.parametrize("library", ["gcv", "gc -DCW_SAVES_VECTORS=1"])
def test_callbacks_keep_risc_v_vectors(board, tmp_path, library):
    run = run_floats(board, tmp_path, f"{RV64}gcv -mabi=lp64d", f"{RV64}{library} -mabi=lp64d",
                     vectors=32, qemu=["-cpu", WITH_V])
    check_floats(run)
    assert run.number("changed bytes") == 0


@LOONGARCH
@pytest.mark.parametrize("vectors", [16, 32], ids=["LSX", "LASX"])
def test_callbacks_keep_loongarch_vectors(board, tmp_path, vectors):
    if qemu_version(board) < (8, 2):
        pytest.skip("this QEMU lacks LSX or LASX")
    run = run_floats(board, tmp_path, vectors=vectors)
    check_floats(run)
    assert run.number("changed bytes") == 0


@FULL
@pytest.mark.parametrize("cpu, library_cpu, vectors, qemu", [
    pytest.param(f"{RV64}gc -mabi=lp64", f"{RV64}imac -mabi=lp64", 0, [], id="no-F", marks=RISCV),
    pytest.param(f"{RV64}gcv -mabi=lp64d", f"{RV64}gc -mabi=lp64d", 32, ["-cpu", WITH_V],
                 id="no-V", marks=RISCV),
    pytest.param(f"{LA64} -mabi=lp64s -mfpu=64", f"{LA64} -mabi=lp64s -mfpu=none", 0, [],
                 id="no-FPU", marks=LOONGARCH),
])
def test_a_library_built_for_a_lesser_cpu_refuses(board, tmp_path, cpu, library_cpu, vectors, qemu):
    assert REFUSAL in run_floats(board, tmp_path, cpu, library_cpu, vectors, qemu).text
