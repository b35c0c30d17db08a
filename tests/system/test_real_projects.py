"""Other languages and other ways to link: each works, or is refused with its true reason."""
import re
import shutil

import pytest

from harness import ALL_ARCHES, ROOT, execute, need_packages, outline, tool
from porting import PORTS, SOLO, Project
from probes import gdb_flags

pytestmark = pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))
portable = pytest.mark.boards("qemu-aarch64")

PLACED = """
    volatile int sink;
    __attribute__((section(".one"))) void in_one(void) { sink = 1; }
    __attribute__((section(".other"))) void in_other(void) { sink += sink * 3; }"""


def with_solo(project, *sources, flags=""):
    return [*project.compile(project.start, project.machine, SOLO / "solo.c"),
            *project.compile(*sources, flags=flags), project.stock_library()]


@pytest.mark.parametrize("clang", [False, True])
def test_cxx_and_rust_read_as_they_are_written(board, tmp_path, clang):
    project = Project(board, tmp_path, clang=clang)
    if not project.uses_lld and board.arch != "riscv64":
        need_packages("g++" if board.arch == "x86_64" else f"g++-{board.arch}-linux-gnu")
    objects = project.compile(PORTS / "languages/languages.cpp",
                              flags="-std=gnu++20 -fno-exceptions -Wshadow -Wno-missing-braces")
    image = project.link(*project.compile(project.start, project.machine), *objects,
                         project.stock_library())
    run = image.run(cpus=1)
    calls = outline(run.graph())
    assert calls[:5] == ["io::put(int);", "io::put(char const*, long);", "io::constrained<int>();",
                         "<driver::Disk as driver::Device>::probe();", "driver::uart::init();"]
    assert [call.split("(")[1] for call in calls[5:9]] == 4 * ["id=7, rate=9600);"]
    assert calls[9:] == ["io::use(where=&io::port);"]


@portable
@pytest.mark.parametrize("after, sections, reason", [
    ("*(.text .text.*) }", "OVERLAY : AT(LOAD_ADDRESS + 0x400000) SUBALIGN(8) "
     "{ .one { *(.one) } .other { *(.other) } }", "is in an overlay"),
    ("cw_text_end = .;", ".far : { *(.one .other) }", "lies outside cw_text_start"),
], ids=["overlay", "outside"])
def test_code_that_cannot_have_sites_is_named(board, tmp_path, after, sections, reason):
    project, script = Project(board, tmp_path), (SOLO / "solo.ld").read_text()
    script = " ".join(script.split()).replace(after, f"{after} {sections}")
    (tmp_path / "a.ld").write_text(script.replace(".rodata :", ".rodata : AT(ADDR(.rodata))"))
    (tmp_path / "placed.c").write_text(PLACED)
    image = project.link(*with_solo(project, tmp_path / "placed.c"), gc=False,
                         script=tmp_path / "a.ld")
    assert f"warning: in_other {reason}" in tool("check", image.path).stdout
    named = tool("check", image.path, "in_one", check=False)
    assert named.returncode == 1 and reason in named.stdout
    assert "can be traced" in tool("check", image.path, "control_step").stdout


@portable
def test_kcfi_is_refused_by_name(board, tmp_path):
    project = Project(board, tmp_path, clang=True)
    (tmp_path / "a.c").write_text("void one(void) {} void (*pointer)(void) = one;")
    image = project.link(*with_solo(project, tmp_path / "a.c", flags="-fsanitize=kcfi"), gc=False,
                         prepare=False)
    done = tool("prepare", image.path, check=False)
    assert done.returncode and "one (a.c) has KCFI's type hash" in done.stderr


@portable
def test_check_blames_only_a_file_that_lacks_the_flag(board, tmp_path):
    project = Project(board, tmp_path)
    for name in ("marked", "flagless"):
        (tmp_path / f"{name}.c").write_text(
            f"#include <callwake.h>\nCW_NOTRACE void {name}(void) {{}}")
    flagless = project.compile(tmp_path / "flagless.c", flags="-fpatchable-function-entry=0")
    image = project.link(*flagless, *with_solo(project, tmp_path / "marked.c"), gc=False)
    said = tool("check", image.path).stdout
    assert "flagless.c was built without" in said and "marked.c" not in said


def test_fibre_under_the_scheduler(board):
    run = board.run("fibre")
    assert run.functions["nap"]["timed"] == 3
    assert {line.thread for line in run.graph() if "nap(" in line.text} == {"fibre"}


@pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES), "stm32f405")
@pytest.mark.parametrize("flags", ["", "-flto"])
def test_make_image_takes_a_whole_project(board, tmp_path, flags):
    app = shutil.copytree(ROOT / "tests/project", tmp_path / "my project")
    target = {"cortex_m": "thumbv7em-none-eabihf", "riscv64": "riscv64-none-elf -march=rv64gc"}
    execute("clang-19", *f"--target={target.get(board.arch, board.arch)}".split(), "-xc", "-",
            "-c", "-o", tmp_path / "a.o", input="int prebuilt(int value) { return value + 1; }")
    execute("llvm-ar-19", "rcs", app / "shapes/libprebuilt.a", tmp_path / "a.o")
    gates = {"TRACE": "scale *::perimeter"} if board.arch == "cortex_m" else {}
    run = board.build(app, APP_CFLAGS=flags, **gates).run(commands="graph scale.c:* *::perimeter")
    assert run.number("perimeter") == 41 and "destroyed" in run.text
    assert outline(run.graph())[:2] == ["(anonymous namespace)::square::perimeter() {",
                                        "  scale();"]


@pytest.mark.boards("qemu-aarch64", "qemu-riscv64", "qemu-x86_64", "stm32f405")
def test_gdb_sees_through_hooked_returns(board):
    session = board.make("debug", APP="tests/mcu/probed", ADAPTER="qemu", GDB_FLAGS=gdb_flags(
        "break probed.c:8", "continue", "backtrace")).stdout
    callers = re.findall(r"^#\d+ .*?(\S+) \(", session, re.M)
    assert callers[0:6:2] == ["leaf", "branch", "main"]


def link_regions(board, folder, veneers=True, flags=""):
    """The second region lies beyond the reach of aarch64's and LoongArch's calls."""
    project = Project(board, folder)
    distance = 0xc0000 if board.arch == "x86_64" else 0x9000000  # that start.S maps only 2 MiB
    script = (SOLO / "solo.ld").read_text().replace("cw_text_end = .;", "")
    script = script.replace("boot_note PT_NOTE;", "fast PT_LOAD; boot_note PT_NOTE;")
    script = script.replace("stack_top = .;", f"""stack_top = .; fast_load = ALIGN(4096);
        .fast LOAD_ADDRESS + {distance} : AT(fast_load) SUBALIGN(8) {{
            fast_start = .; *(.fast .cw_veneers) fast_end = .; cw_text_end = .; }} :fast""")
    (folder / "a.ld").write_text("EXTERN(cw_veneers)\n" * veneers + script)
    objects = project.compile(project.start, project.machine, PORTS / "regions/regions.c",
                              flags=flags)
    return project.link(*objects, project.stock_library(), "--defsym=cw_sites_size=4096",
                        script=folder / "a.ld")


def test_a_far_text_region_is_traced(board, tmp_path):
    needs_veneers = board.arch in ("aarch64", "loongarch64")
    run = link_regions(board, tmp_path, veneers=needs_veneers).run(cpus=1)
    assert run.calls == {"fast_handler": 2, "fast_filter": 2}
    assert outline(run.graph())[:3] == ["fast_handler() {", "  fast_filter();", "}"]


@portable
def test_a_region_that_cannot_be_traced_gets_its_remedy(board, tmp_path):
    image = link_regions(board, tmp_path, veneers=False)
    assert "add EXTERN(cw_veneers)" in tool("check", image.path, check=False).stdout
    late = link_regions(board, tmp_path, flags="-DCOPIES_LATE=1").run(cpus=1, status=1)
    assert "2 were not in place for cw_start(), so copy all code before" in late.text


VECTORS = {
    "aarch64": (2048, "adr x0, table; msr vbar_el1, x0"),
    "loongarch64": (4096, "la.pcrel $t0, table; csrwr $t0, 0xc"),
}


@pytest.mark.boards("qemu-aarch64", "qemu-loongarch64")
@pytest.mark.parametrize("section, status", [(".text.vectors", 1), (".vectors", 0)])
def test_check_catches_vectors_that_subalign_has_moved(board, tmp_path, section, status):
    project, (alignment, code) = Project(board, tmp_path), VECTORS[board.arch]
    (tmp_path / "a.S").write_text(f'{code}; .section {section}, "ax"; .balign {alignment}\n'
                                  "table: nop\n")
    image = project.link(*with_solo(project, tmp_path / "a.S"), gc=False)
    done = tool("check", image.path, check=False)
    assert (done.returncode, f"not aligned to {alignment}" in done.stdout) == (status, bool(status))


@portable
@pytest.mark.parametrize("own", [
    "#define CW_NO_STDBOOL\ntypedef enum { false, true } bool;",
    "#define bool int\n#define true 1\n#define false 0",
])
def test_headers_compile_beside_a_firmwares_own_bool(board, tmp_path, own):
    headers = [path.name for path in (ROOT / "core/include/callwake").glob("*.h")
               if path.name != "freertos.h"]
    (tmp_path / "a.c").write_text(
        own + "".join(f"\n#include <callwake/{name}>" for name in headers) + """
        #include <callwake.h>
        _Static_assert(sizeof(bool) == 4 && sizeof((struct cw_port){ 0 }.basic_nop) == 1, "");
        void mark(void) { cw_mark_value("own", true); }""")
    Project(board, tmp_path).compile(tmp_path / "a.c")


@portable
def test_the_glue_serves_a_plain_ld(board, tmp_path):
    project, image = Project(board, tmp_path), tmp_path / "a.elf"
    execute(project.ld, *project.glue_variable("CALLWAKE_LD_ARGS"), *with_solo(project),
            f"--defsym=LOAD_ADDRESS={project.load_address}", "-T", SOLO / "solo.ld", "-o", image)
    tool("prepare", image)
    assert "warning" not in tool("check", image).stdout


TYPED, AS_REGISTERS = "read_sensor(sample=9)", "read_sensor(arg1=9)"


@portable
@pytest.mark.parametrize("flags, afterwards, shown, note", [
    ("-gz", "", TYPED, ""),
    ("-gsplit-dwarf", "", TYPED, ""),
    ("-gsplit-dwarf", "rm *.dwo", AS_REGISTERS, "its .dwo file is not"),
    ("-g1", "", AS_REGISTERS, "not -g1"),
    ("", "separate", TYPED, ""),
    ("", "separate; rm a.debug", AS_REGISTERS, "a.debug is not beside the image"),
    ("", "separate; echo >>a.debug", AS_REGISTERS, "is from another build"),
    ("", "llvm-objcopy-19 -g firmware.elf", AS_REGISTERS, "no debug information"),
])
def test_debug_information_is_used_or_its_lack_explained(board, tmp_path, flags, afterwards, shown,
                                                         note):
    project = Project(board, tmp_path)
    objects = project.compile(project.start, project.machine, SOLO / "solo.c", flags=flags)
    image = project.link(*objects, project.stock_library())
    run = image.run(cpus=1, commands="graph read_sensor --args 1")
    execute("sh", "-ec", f"""cd {tmp_path}
        separate() {{
            llvm-objcopy-19 --only-keep-debug firmware.elf a.debug
            llvm-objcopy-19 -g --add-gnu-debuglink=a.debug firmware.elf
        }}
        {afterwards}""")
    done = run.decode("show")
    assert shown in done.stdout and note in done.stderr and bool(note) == bool(done.stderr)


@portable
def test_a_loader_that_drops_the_tables_is_told_so(board, tmp_path):
    """As `objcopy -j .text -j .data --gap-fill=0xff` does."""
    image = link_regions(board, tmp_path)
    (tmp_path / "gap").write_bytes(b"\xff" * 4096)
    execute("aarch64-linux-gnu-objcopy", f"--update-section=.cw_sites={tmp_path / 'gap'}",
            image.path)
    assert ".cw_ sections were not loaded" in image.run(cpus=1, status=1).text
