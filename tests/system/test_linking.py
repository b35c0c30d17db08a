"""The library under another firmware's link: in archives, and position-independent."""
import re

import pytest

from harness import ALL_ARCHES, execute, need_packages, outline
from porting import PORTS, Project

pytestmark = pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))

CLAIMS = PORTS / "claims"
MOVED = PORTS / "moved"
OWN = "started\nown trampolines: 1\n"


def compile_claims(project, flags):
    """The firmware's objects, and its trampolines."""
    *objects, trampolines = project.compile(project.start, project.machine, CLAIMS / "claims.c",
                                            CLAIMS / "trace.S", flags=flags)
    return objects, trampolines


def in_archive(member):
    execute("llvm-ar-19", "rcs", member.with_suffix(".a"), member)
    return member.with_suffix(".a")


def boot(image, *qemu):
    return image.run(cpus=1, qemu=qemu, timeout=30).text


def test_several_cpus_need_the_ports_own_trampolines(board, tmp_path):
    project = Project(board, tmp_path)
    library = project.stock_library()
    objects, trampolines = compile_claims(project, "-DCPUS=4")
    assert OWN in boot(project.link(*objects, trampolines, library))

    # lld takes a symbol from the first archive that has it, and GNU ld from the one it is in.
    archives = [in_archive(trampolines), library]
    ignored = project.link(*objects, *(reversed(archives) if project.uses_lld else archives))
    assert ("the library's trampolines were linked, and serve only one CPU: link your own, with "
            "CW_LOAD_CPU, as an object file and not from an archive") in boot(ignored)

    objects, trampolines = compile_claims(project, "-DCPUS=4 -DNO_LOAD_CPU")
    assert "the port's trampolines serve only one CPU: define CW_LOAD_CPU" in boot(
        project.link(*objects, trampolines, library))


def test_the_glue_takes_the_ports_trampolines_from_an_archive(board, tmp_path):
    project = Project(board, tmp_path)
    objects, trampolines = compile_claims(project, "")
    flags = [flag.removeprefix("-Wl,") for flag in project.glue_variable("CALLWAKE_LDFLAGS")]
    assert OWN in boot(project.link(*flags, *objects, in_archive(trampolines),
                                    project.stock_library()))


@pytest.mark.boards("qemu-riscv64")
def test_machine_mode_with_interrupts_needs_its_own_masking(board, tmp_path):
    project = Project(board, tmp_path)
    project.load_address = 0x80000000
    library = project.stock_library()

    def start(flags, wrap=lambda trampolines: trampolines):
        objects, trampolines = compile_claims(project, flags)
        return boot(project.link(*objects, wrap(trampolines), library), "-bios", "none")

    assert OWN in start("-DREPORTS_TRAPS -DCW_MACHINE_MODE=1")
    assert ("the library's trampolines were linked, and mask no interrupt in this mode: link your "
            "own, with CW_MACHINE_MODE") in start("-DREPORTS_TRAPS -DCW_MACHINE_MODE=1", in_archive)
    assert "the port's trampolines mask no interrupt in this mode: define CW_MACHINE_MODE" in start(
        "-DCPUS=4")
    # Without interrupts there is nothing to mask.
    assert OWN in start("")


def load_moved(project, inputs, status=0):
    """Links as OpenSBI does, but for --exclude-libs, which would hide the library by itself."""
    image = project.link("-pie", "--no-dynamic-linker", *inputs, script=MOVED / "moved.ld",
                         name="moved.elf")
    flat = image.path.with_suffix(".bin")
    execute("llvm-objcopy-19", "-O", "binary", image.path, flat)
    objects = project.compile(project.start, project.machine, MOVED / "loader.c",
                              flags=f"""'-DIMAGE="{flat}"'""")

    relocations = execute("llvm-readelf-19", "-r", image.path).stdout.splitlines()
    assert any("_RELATIVE" in line for line in relocations)
    assert not [line for line in relocations if re.search(r" R_(?!\w+_(RELATIVE|NONE)\b)", line)]

    run = project.link(*objects, prepare=False).run(cpus=1, timeout=30, status=status)
    run.image = image
    return run


def check_moved_image(project, library):
    objects = project.compile(project.machine, MOVED / "moved.c", MOVED / "switch.c", flags="-fPIE")
    run = load_moved(project, [*objects, library])
    assert "selftest: ok" in run.text and run.number("total") == 3 * 1 + 3 * 110
    assert outline(run.graph()) == (["step() {", "  add_one();", "}"] * 3 +
                                    ["step() {", "  add_ten();", "}"] * 3)
    assert sum("stepping" in line.text for line in run.graph()) == 6


def moved_project(board, folder, clang=False):
    project = Project(board, folder, clang=clang)
    if board.arch == "riscv64" and not clang:
        # The bare-metal ld has no -pie.
        need_packages("binutils-riscv64-linux-gnu")
        project.ld = "riscv64-linux-gnu-ld"
    return project


@pytest.mark.boards("qemu-aarch64", "qemu-riscv64")
def test_moved_image_with_the_installed_library(board, tmp_path):
    project = moved_project(board, tmp_path)
    check_moved_image(project, project.stock_library())


@pytest.mark.boards("qemu-aarch64")
@pytest.mark.parametrize("clang", [False, True])
def test_moved_image_whose_link_keeps_the_compilers_table(board, tmp_path, clang):
    """Its relocations must not touch the table that `prepare` writes."""
    project = Project(board, tmp_path, clang=clang)
    project.ld = board.gcc_prefix + "ld"
    project.leave_out_first_h()
    check_moved_image(project, project.stock_library())


@pytest.mark.boards("qemu-riscv64")
def test_moved_image_built_as_opensbi_is(board, tmp_path):
    project = moved_project(board, tmp_path)
    # Unoptimised only to save time.
    check_moved_image(project, project.own_library("-fPIE -O0"))


@pytest.mark.full
@pytest.mark.parametrize("clang, model", [(False, "-fPIC"), (True, "-fPIE")])
def test_moved_image_with_its_own_library(board, tmp_path, clang, model):
    project = moved_project(board, tmp_path, clang)
    check_moved_image(project, project.own_library(model))
