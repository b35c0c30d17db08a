"""How `prepare` finds sites, the room that one link leaves for them, and the tables it writes."""
import re
import struct

import pytest

from harness import ALL_ARCHES, ROOT, execute, gcc_version, need_packages, tool
from porting import Project, section_sizes
from test_prepare import linkable_names, sections_of, site_table

pytestmark = pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))

SIMPLE = "int work(int n) { return n + 1; }"


def write_sources(folder, sources):
    for name, text in sources.items():
        (folder / name).write_text(text)
    return [folder / name for name in sources]


def build(project, sources, *link_flags, flags="", **options):
    """Links once, as the porting guide does."""
    objects = project.compile(project.start, project.machine,
                              ROOT / "tests/prepare/tables/tables.c",
                              *write_sources(project.folder, sources), flags=flags)
    return project.link(*link_flags, *objects, project.stock_library(), **options)


def boot(image):
    return image.run(cpus=1, timeout=30)


SHARED = """
    extern volatile int sink;
    int from_b(int), from_c(int);
    inline __attribute__((noinline)) int shared_inline(int n) { return sink = n + 1; }
    template <class T> __attribute__((noinline)) T shared_template(T n) { return sink = n * 2; }
"""
# The first function of b.cpp is a copy that the linker drops. In c.cpp, a later one is.
CXX = {
    "a.cpp": SHARED + """volatile int sink;
        extern "C" int work(int n) {
            return shared_inline(n) + shared_template(n) + from_b(n) + from_c(n);
        }""",
    "b.cpp": SHARED + "int from_b(int n) { return shared_inline(n) + shared_template(n); }",
    "c.cpp": SHARED + """int dead(int n) { return n + sink; }
        int from_c(int n) { return shared_template(n) + 1; }""",
}


@pytest.mark.parametrize("has_first_h, gc", [(True, True), (True, False), (False, True),
                                             (False, False)])
def test_cxx_files_share_inline_functions_and_templates(board, tmp_path, has_first_h, gc):
    if gcc_version(board) and board.arch != "riscv64":
        need_packages("g++" if board.arch == "x86_64" else f"g++-{board.arch}-linux-gnu")
    project = Project(board, tmp_path)
    if not has_first_h:
        project.leave_out_first_h()
    image = build(project, CXX, gc=gc, flags="-fno-exceptions")
    assert {name.split("(")[0].split()[-1]: calls for name, calls in boot(image).calls.items()} == {
        "work": 1, "from_b": 1, "from_c": 1, "shared_inline": 2, "shared_template<int>": 3}
    if has_first_h:
        assert ("_Z4deadi" in image.symbols) == (not gc)
        assert not [name for name in image.symbols if "cw_first" in name and "thread" not in name]


def test_our_build_drops_dead_functions(board, tmp_path):
    (tmp_path / "main.c").write_text("""#include <stdio.h>
        int main(void) { return puts("hello") < 0; }
        int dead(void) { return getchar(); }""")
    symbols = board.build(tmp_path).symbols
    # newlib has this one beside a function that every image needs.
    assert {"main", "puts"} <= set(symbols) and not {"dead", "_getchar_r", "_fwalk"} & set(symbols)


@pytest.mark.full
def test_sites_add_little_to_the_demo(board):
    def text_size(sites):
        return section_sizes(board.build("firmware/demo", CHECKED="no", SITES=sites).path)[".text"]

    assert 1 < text_size("yes") / text_size("no") <= 1.07


MANY = 3000
TINY = {"tiny.c": "".join(f"__attribute__((noinline)) int f{i}(int n) {{ return n + {i}; }}\n"
                          for i in range(MANY)) +
        f"int (*volatile all[])(int) = {{ {', '.join(f'f{i}' for i in range(MANY))} }};\n"
        f"int work(int n) {{ return all[0](n) + all[{MANY - 1}](n); }}"}


@pytest.mark.boards("qemu-aarch64")
@pytest.mark.parametrize("clang, has_first_h", [(False, True), (False, False), (True, True)])
def test_one_link_has_room_for_many_tiny_functions(board, tmp_path, clang, has_first_h):
    project = Project(board, tmp_path, clang=clang)
    if not has_first_h:
        project.leave_out_first_h()
    image = build(project, TINY, flags="-O0")
    assert boot(image).calls == {"work": 1, "f0": 1, f"f{MANY - 1}": 1}
    sizes = section_sizes(image.path)
    assert sizes[".cw_sites"] < 8 * (MANY + 50) + sizes[".text"] // 32


@pytest.mark.boards("qemu-aarch64")
def test_link_time_optimisation_counts_each_site_once(board, tmp_path):
    project = Project(board, tmp_path)
    files = {f"f{i}.c": f"__attribute__((noipa)) int f{i}(int n) {{ return n; }}"
             for i in range(20)}
    files["work.c"] = ("".join(f"int f{i}(int);" for i in range(20)) + "int work(int n) { return " +
                       " + ".join(f"f{i}(n)" for i in range(20)) + "; }")
    whole = tmp_path / "whole.o"
    execute(project.cc, "-r", "-flto", "-flinker-output=nolto-rel", "-O2", "-ffunction-sections",
            *project.compile(*write_sources(tmp_path, files), flags="-flto"), "-o", whole)
    image = build(project, {}, whole)
    assert len(boot(image).calls) == 21
    sizes = section_sizes(image.path)
    # Only with GCC 12 can the link tell that no site is missing from the compiler's list.
    spare = sizes[".text"] // 32 if gcc_version(board) >= (13, 0) else 0
    assert sizes[".cw_sites"] < 8 * 100 + spare


@pytest.mark.boards("qemu-aarch64", "qemu-loongarch64")
def test_prepare_tells_the_room_that_it_needs(board, tmp_path):
    project = Project(board, tmp_path)
    cramped = build(project, {"work.c": SIMPLE}, "--defsym=cw_sites_size=8", prepare=False)
    refusal = tool("prepare", cramped.path, check=False)
    sizes = tool("prepare", cramped.path, "--sizes").stdout.split()
    assert refusal.returncode == 2 and f"link with {sizes[0]}\n" in refusal.stderr

    image = build(project, {"work.c": SIMPLE}, *sizes)
    assert boot(image).calls == {"work": 1}
    # The format is as docs/formats.md has it, and the host numbers the sites as the table does.
    span = site_table(image.path)
    table = image.path.read_bytes()[span.start:span.stop]
    entries = [offset for offset, _ in struct.iter_unpack("<2I", table[16:])]
    assert struct.unpack_from("<3I", table) == (1, len(entries), 0) and entries == sorted(entries)
    number = int(tool("sites", image.path, "work").stdout.strip("#\n"))
    assert int(project.load_address, 0) + entries[number - 1] == image.symbols["work"].address


def test_an_image_that_is_not_prepared_boots_and_says_so(board, tmp_path):
    image = build(Project(board, tmp_path), {"work.c": SIMPLE}, prepare=False)
    run = boot(image)
    assert "no sites; run `callwake prepare`" in run.text.split("started: 1")[0]
    assert run.number("key set") == 0

    tool("prepare", image.path)
    run = boot(image)
    assert "callwake prepare" not in run.text and run.number("key set") == 1
    assert run.calls == {"work": 1}


OWN_NOPS = """#include <callwake/key.h>
    extern struct cw_key verbose;
    volatile int sink;
    __attribute__((noinline)) CW_NOTRACE void delay(void) { __asm__ volatile("nop"); }
    __attribute__((noinline)) CW_NOTRACE void keyed(void) { if (cw_key_is_on(verbose)) sink++; }
    __attribute__((noinline)) void target(void) { sink++; }
    CW_DEFINE_STATIC_CALL(call, target);
    int work(int n) { delay(); keyed(); call(); return n; }"""


def test_nops_of_a_functions_own_are_no_site(board, tmp_path):
    image = build(Project(board, tmp_path), {"work.c": OWN_NOPS}, flags="-fomit-frame-pointer")
    assert boot(image).calls == {"work": 1, "target": 1}
    for name in "delay", "keyed", "call":
        assert "has no site" in tool("check", image.path, name, check=False).stdout


def all_names(path):
    span = sections_of(path)[".cw_names"][1]
    table = path.read_bytes()[span.start:span.stop]
    _, count = struct.unpack_from("<2I", table)
    return {table[name:table.index(0, name)].decode()
            for _, _, name, *_ in struct.iter_unpack("<6I", table[8:8 + 24 * count])}


@pytest.mark.boards("qemu-aarch64", "qemu-loongarch64")
def test_the_librarys_names_are_left_out_unless_asked(board, tmp_path):
    project = Project(board, tmp_path)
    image = build(project, {"work.c": SIMPLE}, "--defsym=cw_names_size=65536")
    listing = execute("llvm-nm-19", "--defined-only", project.stock_library()).stdout
    library = set(re.findall(r" [tT] (\w+)$", listing, re.M)) & set(image.symbols)
    library -= {"write_text", "cw_probe_slots"}
    assert len(library) > 100
    assert {"work", "solo_start"} <= all_names(image.path) and not library & all_names(image.path)
    tool("prepare", image.path, "--library-names")
    assert library <= all_names(image.path)

    # A loader of modules needs the public ones.
    names = linkable_names(board.build("tests/prepare/linking").path)
    assert {"cw_hook_attach", "cw_command"} <= names and "cw_hook_dispatch" not in names


JUMPS = 40
# The table lists them in the order of the source, and the script lays the functions out by name.
KEYS = """#include <callwake/key.h>
    struct cw_key key;
    static int target(void) { return 1; }
""" + "".join(f"int f{n:02}(void) {{ return cw_key_is_on(key) ? {n} : -1; }}\n" if n % 3 else
              f"CW_DEFINE_STATIC_CALL(f{n:02}, target);\n"
              for n in (i * 7 % JUMPS for i in range(JUMPS)))
SCRIPT = """SECTIONS {
    .text 0x10000 : SUBALIGN(8) { cw_text_start = .; *(SORT(.text.*)) *(.text) cw_text_end = .; }
    .data : { *(.data .data.*) }
    INCLUDE callwake.ld
    .bss : { *(.bss .bss.*) }
}"""


def loaded_jumps(path, bias):
    """The table as a loader leaves it that moves the image by `bias`."""
    address, span = sections_of(path)[".cw_sites"]
    data = path.read_bytes()[span.start:span.stop]
    words = {address + 8 * i: word for i, (word,) in enumerate(struct.iter_unpack("<Q", data))}
    listing = execute("llvm-readobj-19", "-r", path).stdout
    for at, addend in re.findall(r"^ +(0x\w+) R_\w+_RELATIVE - ?(0x\w+)?$", listing, re.M):
        if int(at, 16) in words:
            words[int(at, 16)] = (int(addend, 16) if addend else words[int(at, 16)]) + bias
    table = list(words.values())[-3 * JUMPS:]
    return list(zip(table[::3], table[1::3], table[2::3]))


@pytest.mark.boards("qemu-aarch64")
@pytest.mark.parametrize("link", ["aarch64-linux-gnu-ld", "aarch64-linux-gnu-ld -pie",
                                  "ld.lld-19 -pie", "ld.lld-19 -pie --pack-dyn-relocs=relr"])
def test_jumps_are_sorted_with_their_relocations(board, tmp_path, link):
    source, script = write_sources(tmp_path, {"keys.c": KEYS, "a.ld": SCRIPT})
    path, bias = tmp_path / "a.elf", (1 << 32) * ("-pie" in link)
    execute(*link.split(), "-Llinker", "-T", script, "-o", path,
            *Project(board, tmp_path).compile(source, flags="-fPIE"))
    before = loaded_jumps(path, bias)
    assert before != sorted(before) and all(at > bias and key > bias for at, _, key in before)
    for _ in range(2):
        tool("prepare", path)
        assert loaded_jumps(path, bias) == sorted(before)


@pytest.mark.boards("qemu-riscv64")
@pytest.mark.parametrize("target, complaint", [("mipsel", "no encoder for ELF machine 8"),
                                               ("aarch64_be", "is big-endian")])
def test_an_unknown_architecture_is_named(board, tmp_path, target, complaint):
    execute("clang-19", f"--target={target}-none-elf", "-c", "-xc", "-", "-o", tmp_path / "a.o",
            input=SIMPLE)
    done = tool("check", tmp_path / "a.o", check=False)
    assert done.returncode == 2 and complaint in done.stderr
