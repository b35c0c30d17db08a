"""The released examples and build files work unchanged. Never regenerate their archive."""
import shutil
import tarfile

import pytest

from harness import ALL_ARCHES, ROOT, Image, execute, need_packages, tool
from porting import Project

pytestmark = pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))

SOLO_CALLS = {"control_step": 10, "read_sensor": 10}


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Holds firmware/, linker/ and tests/ports/outside/ of the first release."""
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(ROOT / "tests/released/1/sources.tar.gz") as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def outside(released, tmp_path):
    for folder in "firmware/solo", "tests/ports/outside":
        shutil.copytree(released / folder, tmp_path, dirs_exist_ok=True)
    return tmp_path


def link_example(project, folder, script):
    sources = [*folder.glob("*.c"), *folder.glob(f"{project.board.arch}/*.[cS]")]
    return project.link(*project.compile(*sources, flags=f"-iquote {folder}"),
                        project.stock_library(), script=script)


@pytest.mark.boards("qemu-riscv64")
def test_the_released_makefile(board, outside):
    execute("make", "-j2", "-C", outside, f"GLUE={ROOT}/glue/callwake.mk",
            "CALLWAKE_LIB_CFLAGS=$(CPU)")
    assert Image(outside / "firmware.elf").run(cpus=1).calls == SOLO_CALLS


@pytest.mark.full
@pytest.mark.boards("qemu-riscv64")
def test_the_released_cmake_project(board, outside):
    need_packages("cmake")
    (outside / "callwakeConfig.cmake").write_text(f'include("{ROOT}/glue/callwake.cmake")')
    execute("cmake", "-S", outside, "-B", outside / "build", f"-Dcallwake_DIR={outside}",
            f"-DCMAKE_TOOLCHAIN_FILE={outside}/toolchain.cmake")
    execute("cmake", "--build", outside / "build", "-j2")
    assert Image(outside / "build/firmware.elf").run(cpus=1).calls == SOLO_CALLS


@pytest.mark.parametrize("fragment", ["included", "copied"])
def test_the_released_solo(board, released, tmp_path, fragment):
    script = (released / "firmware/solo/solo.ld").read_text()
    if fragment == "copied":
        copy = (released / "linker/callwake.ld").read_text()
        script = script.replace("INCLUDE callwake.ld", copy)
    (tmp_path / "solo.ld").write_text(script)
    image = link_example(Project(board, tmp_path), released / "firmware/solo", tmp_path / "solo.ld")
    assert image.run(cpus=1).calls == SOLO_CALLS
    assert image.run(cpus=1, commands="function read_sensor").calls == {"read_sensor": 10}


@pytest.mark.boards("qemu-aarch64")
def test_the_released_rota(board, released, tmp_path):
    folder = released / "firmware/rota"
    run = link_example(Project(board, tmp_path), folder, folder / "rota.ld").run(cpus=6, timeout=60)
    assert "selftest: ok" in run.text and run.calls["tour"] == 4


@pytest.mark.boards("qemu-aarch64")
@pytest.mark.parametrize("name", ["crash", "error", "hang", "hotfix", "slowboot", "spike"])
def test_the_released_kernel_examples_build(board, released, name):
    assert tool("sites", board.build(released / "firmware" / name).path, "main").stdout[0] == "#"


MODULE = """#include <callwake.h>
    __attribute__((noinline)) static int inner(volatile int n) { return n - 1; }
    int module_init(void) { return cw_command("function inner") || inner(1); }"""


@pytest.mark.boards("qemu-aarch64")
@pytest.mark.parametrize("has_compilers_table", [True, False])
def test_the_released_script_for_modules(board, released, tmp_path, has_compilers_table):
    """With the released fragment too, the module hands over the compiler's own table."""
    source, module = tmp_path / "old.c", tmp_path / "old.elf"
    source.write_text(MODULE)
    objects = Project(board, tmp_path, clang=True).compile(
        source, released / "linker/module_name.c", flags="""-fPIC '-DMODULE_NAME="old"'""")
    execute("ld.lld-19", "-shared", "-Bsymbolic", "--apply-dynamic-relocs", "--build-id",
            "--hash-style=sysv", "-z", "max-page-size=16", "-z", "norelro",
            "--defsym=cw_names_size=1024", "-T", released / "linker/module.ld",
            "-L", (released if has_compilers_table else ROOT) / "linker", *objects, "-o", module)
    tool("prepare", module)
    run = board.run("tests/prepare/linking", cpus=1,
                    input=tool("send", module).stdout + "dump\n\x04")
    assert run.calls == {"inner": 1}
