"""What `prepare` may change in a file, which sites it withdraws, and what it tells the library."""
import os
import re
import resource
import signal
import struct
import subprocess

import pytest

from harness import ROOT, TOOL, Image, execute, make_variable, tool

CLANG = "clang-19"
OBJCOPY = "llvm-objcopy-19"


def sections_of(path):
    """Each section's address, and the range of the file that holds it."""
    rows = re.findall(r"\] (\.\S+) +\S+ +(\w{16}) (\w+) (\w+) ",
                      execute("llvm-readelf-19", "-SW", path).stdout)
    return {name: (int(address, 16), range(int(offset, 16), int(offset, 16) + int(size, 16)))
            for name, address, offset, size in rows}


def site_table(path):
    """The range of the file that holds the table, and in an image its counts before it."""
    address, span = sections_of(path)[".cw_sites"]
    [end] = re.findall(r"^(\w+) . cw_sites_end$", execute("llvm-nm-19", path).stdout, re.M)
    return span[:int(end, 16) - address]


def unprepared(path, folder):
    """A copy with its tables emptied, but for that of jumps."""
    data, sections = bytearray(path.read_bytes()), sections_of(path)
    for span in (site_table(path), *(sections[name][1] for name in (".cw_names", ".cw_startup")
                                     if name in sections)):
        data[span.start:span.stop] = bytes(len(span))
    copy = folder / "copy.elf"
    copy.write_bytes(data)
    return copy


def site_bytes(path):
    """The offsets in the file of each site's pointer, landing pad and two instructions."""
    address, text = sections_of(path)[".text"]
    return {text.start + function - address + at for name, function in Image(path).all_functions
            if not name.startswith("cw_") for at in range(-8, 8)}


def check_changes(path, *options):
    before, sections = path.read_bytes(), sections_of(path)
    allowed = set(sections[".cw_names"][1]) | set(site_table(path))
    allowed |= set(sections[".cw_startup"][1]) if "-c" in options else set()
    allowed |= site_bytes(path) if "--arm" in options else set()
    tool("prepare", path, *options)
    after = path.read_bytes()
    changed = {at for at, (old, new) in enumerate(zip(before, after)) if old != new}
    assert len(after) == len(before) and changed and not changed - allowed
    tool("prepare", path, *options)
    assert path.read_bytes() == after


def compressed(path):
    return bool(re.search(r"\.debug_info .* C ", execute("llvm-readelf-19", "-SW", path).stdout))


def build_solo(board, compression):
    """GNU ld links aarch64's, and lld LoongArch's."""
    options = {"TOOLCHAIN": "clang"} if board.arch == "loongarch64" else {}
    return board.build("firmware/solo", APP_CFLAGS=f"-DCOMPRESSION={compression}",
                       APP_LDFLAGS=f"--compress-debug-sections={compression}", **options)


@pytest.mark.arch("aarch64", "loongarch64")
@pytest.mark.parametrize("compression", ["none", "zlib"])
def test_only_the_tables_and_sites_change(board, compression, tmp_path):
    image = build_solo(board, compression)
    assert compressed(image.path) == (compression != "none")
    for options in [], ["--no-names"], ["-c", "graph *"], ["--arm"]:
        check_changes(unprepared(image.path, tmp_path), *options)
    run = image.run(cpus=1, commands="graph control_step --args 1")
    assert "control_step(sample=9)" in run.decode("show").stdout


@pytest.mark.arch("aarch64")
def test_only_a_modules_names_change(board, tmp_path):
    stripped, packed = tmp_path / "stripped.elf", tmp_path / "packed.elf"
    board.make("module", APP="tests/prepare/copies/module", NAME="unstripped", OUT=stripped)
    linked = max(ROOT.glob(f"build/{board.name}/**/module-unstripped/module.elf"),
                 key=os.path.getmtime)
    execute(OBJCOPY, "--compress-debug-sections", linked, packed)
    assert compressed(packed)
    for path in stripped, linked, packed:
        check_changes(unprepared(path, tmp_path))


@pytest.mark.arch("aarch64")
def test_a_failed_or_interrupted_prepare_changes_nothing(board, tmp_path):
    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    stopper, folder = tmp_path / "stop.so", tmp_path / "images"
    execute("gcc", "-shared", "-fpic", "-xc", "-", "-o", stopper,
            input="#include <signal.h>\nint rename(void) { return raise(SIGTERM); }")
    folder.mkdir()
    path = unprepared(build_solo(board, "zlib").path, folder)
    before = path.read_bytes()
    for options, how, status in [(["--arm", "-c", "x" * 2000], {}, 2),
                                 ([], {"preexec_fn": fill_the_disk}, 2),
                                 ([], {"env": {"LD_PRELOAD": stopper}}, -signal.SIGTERM)]:
        done = subprocess.run([TOOL, "prepare", path, *options], capture_output=True, timeout=60,
                              **how)
        assert done.returncode == status
        assert path.read_bytes() == before and os.listdir(folder) == [path.name]


CLANG_CONVENTIONS = "most all none swift"
X86_SAVERS = "handler outer inner saving_one saving_all"
# For each architecture: its flags, QEMU's CPU, and the subjects that stay traceable.
MACHINES = {
    "aarch64": (["-march=armv8-a+sve"], "max,pauth-impdef=on", "vector_pcs sve"),
    "x86_64": (["-mno-red-zone", "-mno-omit-leaf-frame-pointer"], None, "vector ms"),
    "riscv64": (["-march=rv64gcv", "-mcmodel=medany", "-mno-relax", "-gdwarf-4"], "rv64,v=true",
                "plain"),
    "loongarch64": (["-mno-lsx"], None, "plain"),
}
WITHDRAWN = {
    ("aarch64", "gcc"): "",
    ("aarch64", "clang"): f"{CLANG_CONVENTIONS} changed",
    ("x86_64", "gcc"): X86_SAVERS,
    ("x86_64", "clang"): f"{CLANG_CONVENTIONS} {X86_SAVERS} regcall",
    ("riscv64", "clang"): "argument result vector_cc",
    ("loongarch64", "clang"): "argument result",
}


def build_conventions(board, compiler, folder, *flags):
    def setting(name):
        return make_variable(f"arch/{board.arch}/arch.mk", name)

    command = ([CLANG, f"--target={setting('CLANG_TARGET')}"] if compiler == "clang" else
               [f"{board.gcc_prefix}gcc", "-fno-ipa-ra", "-fno-ipa-icf"])
    execute(*command, "-c", "-O2", "-g", "-ffreestanding", "-fno-pie", "-ffunction-sections",
            "-falign-functions=8", "-fno-omit-frame-pointer", *MACHINES[board.arch][0], *flags,
            f"-fpatchable-function-entry={setting('SITE_NOPS')}", "-o", folder / "subjects.o",
            f"tests/prepare/conventions/subjects/{board.arch}.c")
    return board.build("tests/prepare/conventions", APP_LIBS=folder / "subjects.o",
                       APP_CFLAGS=f"-I{folder}")


def withdrawn_from(image):
    return set(re.findall(r"^note: subject_(\w+) .*is unsafe to hook: .*; it is left alone$",
                          tool("check", image.path, "--all").stdout, re.M))


def check_conventions(board, folder, *flags):
    _, cpu, traceable = MACHINES[board.arch]
    for compiler in [compiler for arch, compiler in WITHDRAWN if arch == board.arch]:
        (folder / compiler).mkdir()
        image = build_conventions(board, compiler, folder / compiler, *flags)
        run = image.run(cpus=1, qemu=["-cpu", cpu] if cpu else [])
        assert run.calls == {f"subject_{name}": 1 for name in traceable.split()}
        assert withdrawn_from(image) == set(WITHDRAWN[board.arch, compiler].split())
        if (board.arch, compiler) == ("x86_64", "clang"):
            assert not re.search(r"subject_ms\(a=-?\d", run.decode("show").stdout)


def test_other_calling_conventions(board, tmp_path):
    check_conventions(board, tmp_path)


@pytest.mark.full
@pytest.mark.parametrize("flag", ["-O1", "-Os", "-gz"])
def test_other_calling_conventions_with(board, flag, tmp_path):
    check_conventions(board, tmp_path, flag)


@pytest.mark.arch("aarch64")
def test_a_site_stays_withdrawn_without_dwarf(board, tmp_path):
    image = Image(tmp_path / "stripped.elf")
    execute(OBJCOPY, "--strip-debug", build_conventions(board, "clang", tmp_path).path, image.path)
    tool("prepare", image.path, "--arm")
    run = image.run(cpus=1, qemu=["-cpu", MACHINES[board.arch][1]])
    assert set(run.calls) == {"subject_vector_pcs", "subject_sve"}


@pytest.mark.arch("aarch64")
def test_a_site_that_was_armed_unawares_is_disarmed(board, tmp_path):
    """As by an older tool, which knew nothing of conventions."""
    path = tmp_path / "armed.elf"
    tool("prepare", build_conventions(board, "clang", tmp_path).path, "--arm", "-o", path)
    address, text = sections_of(path)[".text"]
    wanted, data = path.read_bytes(), bytearray(path.read_bytes())
    most, sve = (text.start + Image(path).symbols[name].address - address
                 for name in ("subject_most", "subject_sve"))
    data[most - 8:most + 8] = data[sve - 8:sve + 8]
    path.write_bytes(data)
    assert "error: subject_most" in tool("check", path, check=False).stdout
    assert tool("sites", path, "subject_most").stdout.startswith("#")
    tool("prepare", path)
    assert path.read_bytes() == wanted


@pytest.mark.arch("riscv64")
def test_the_symbol_tells_of_vectors_without_dwarf(board, tmp_path):
    image = build_conventions(board, "clang", tmp_path, "-g0")
    assert withdrawn_from(image) == {"argument", "result"}


# GCC does the folding on aarch64, and lld on LoongArch.
FOLDING = {
    "aarch64": {"APP_CFLAGS": "-fipa-icf"},
    "loongarch64": {"TOOLCHAIN": "clang", "APP_CFLAGS": "-DICF", "APP_LDFLAGS": "--icf=safe"},
}


def check_warnings(run):
    folded = ("'flash_ready' applies to all of flash_ready|uart_ready, which were folded into one "
              "function")
    inlined = re.compile(r"limit is inlined into (first_host, second_host|second_host, first_host)"
                         r", where it is not replaced; mark it CW_REPLACEABLE")
    warnings = re.findall(r"^warning: (.*)$", run.text, re.M)
    assert warnings[:2] == [folded] * 2
    assert len(warnings) == 6 and all(map(inlined.fullmatch, warnings[2:]))
    assert run.text.count("refused: flash_ready|uart_ready were folded") == 4
    assert run.text.count("flash_ready|uart_ready()") == 3


@pytest.mark.arch(*FOLDING)
def test_folded_and_inlined_functions(board):
    image = board.build("tests/prepare/copies", **FOLDING[board.arch])
    run = image.run(cpus=1)
    check_warnings(run)
    assert run.calls == {"uart_ready": 2, "flash_ready": 1}
    assert run.decode("show", "--function", "flash_ready").stdout.count("_ready()") == 1
    for arguments in ["--all"], ["uart_ready"]:
        text = tool("check", image.path, *arguments).stdout
        assert re.search(r"warning: flash_ready \(module/subjects.c\), uart_ready .* folded", text)
        assert "has_no_work" not in text


@pytest.mark.arch("aarch64")
def test_folded_and_inlined_functions_in_a_module(board, tmp_path):
    board.make("module", APP="tests/prepare/copies/module", OUT=tmp_path / "module.elf",
               **FOLDING[board.arch])
    run = board.run("tests/prepare/linking", cpus=1,
                    input=tool("send", tmp_path / "module.elf").stdout + "\x04")
    check_warnings(run)
    assert run.calls == {"flash_ready|uart_ready": 3}


@pytest.mark.arch("aarch64")
def test_without_dwarf_an_alias_may_be_a_folded_function(board, tmp_path):
    image = Image(tmp_path / "stripped.elf")
    execute(OBJCOPY, "--strip-debug", board.build("tests/prepare/linking").path, image.path)
    tool("prepare", image.path)
    run = image.run(cpus=1, input="fail replace --return 9\n\x04")
    assert "warning: replace and substitute are one function, and both are replaced" in run.text


def test_modules_link_against_globals_only(board, tmp_path):
    lines = ""
    for name in "good", "bad":
        board.make("module", APP=f"tests/prepare/linking/{name}", OUT=tmp_path / name)
        lines += tool("send", tmp_path / name).stdout
    run = board.run("tests/prepare/linking", cpus=1,
                    input=f"{lines}fail replace --return 9\nfail twin --return 9\n\x04")
    assert (run.number("apply"), run.number("replace")) == (12347, 9)
    assert "warning" not in run.text
    errors = re.findall(r"^error: (.*)", run.text, re.M)
    assert len(errors) == 2
    assert "the module needs private_function" in errors[0] and "2 functions" in errors[1]


PRIVATE = 1 << 27


def linkable_names(path):
    """Reads the table as docs/formats.md describes it."""
    span = sections_of(path)[".cw_names"][1]
    table = path.read_bytes()[span.start:span.stop]
    _, count = struct.unpack_from("<2I", table)
    return {table[name:table.index(0, name)].decode()
            for _, _, name, _, _, types in struct.iter_unpack("<6I", table[8:8 + 24 * count])
            if not types & PRIVATE}


@pytest.mark.arch("aarch64")
@pytest.mark.parametrize("linker", ["aarch64-linux-gnu-ld", "ld.lld-19"])
def test_hidden_symbols_that_a_linker_made_local_stay_linkable(board, linker, tmp_path):
    execute(f"{board.gcc_prefix}gcc", "-c", "-fpic", "-fvisibility=hidden", "-xc", "-", "-o",
            tmp_path / "a.o", input="int hidden_variable; static void private(void) {}"
            "void hidden_function(void) { private(); }")
    (tmp_path / "a.ld").write_text("""SECTIONS {
        .text 0x1000 : { cw_text_start = .; *(.text) cw_text_end = .; }
        INCLUDE callwake.ld
        .bss : { *(.bss) }
    }""")
    image = tmp_path / "a.elf"
    execute(linker, "-shared", "-Llinker", "-T", tmp_path / "a.ld", tmp_path / "a.o", "-o", image)
    assert re.search(r" t hidden_function", execute("llvm-nm-19", image).stdout)
    tool("prepare", image)
    names = linkable_names(image)
    assert {"hidden_function", "hidden_variable"} <= names and "private" not in names
