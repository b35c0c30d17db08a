"""What `make install`, `make dist` and the glue give a firmware, once the checkout is gone."""
import json
import os
import re
import shutil

import pytest

from harness import ROOT, Image, copy_checkout, execute, make_variable, need_packages
from porting import section_sizes

BOARD = "qemu-riscv64"
# Where newlib has been built already.
CACHE = (os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) + "/callwake"
GLUE = "share/callwake/glue/callwake.mk"

pytestmark = pytest.mark.boards(BOARD)


@pytest.fixture(scope="module")
def packaged(tmp_path_factory):
    """Holds prefix/, from `make install`, and unpacked/, from `make dist`."""
    folder = tmp_path_factory.mktemp("packaged")
    checkout = copy_checkout(folder / "checkout", "build/host", f"build/{BOARD}/gcc-O2/library")
    execute("make", "-C", checkout, "install", "dist", f"BOARD={BOARD}", f"PREFIX={folder}/prefix")

    [archive] = checkout.glob("build/callwake-*.tar.gz")
    (folder / "unpacked").mkdir()
    execute("tar", "-xf", archive, "-C", folder / "unpacked", "--strip-components=1")
    shutil.rmtree(checkout)
    return folder


@pytest.fixture
def firmware(tmp_path):
    for folder in ("firmware/solo", "tests/ports/outside"):
        shutil.copytree(ROOT / folder, tmp_path / "firmware", dirs_exist_ok=True)
    with open(tmp_path / "firmware/solo.c", "a") as source:
        source.write("int never_called(void) { return actuator; }\n")
    return tmp_path / "firmware"


def configure(firmware, *settings, check=True):
    need_packages("cmake", "git")
    return execute("cmake", "-S", firmware, "-B", firmware / "build", *settings,
                   f"-DCMAKE_TOOLCHAIN_FILE={firmware}/toolchain.cmake", check=check)


def assert_traces(tool, image):
    console = execute(tool, "run", image, "--cpus", 1, "--timeout", 30).stdout
    report = json.loads(execute(tool, "report", image, "-", "--json", input=console).stdout)
    assert {row["name"]: row["timed"] for row in report["functions"]} == {
        "control_step": 10, "read_sensor": 10}
    execute(tool, "check", "--strict", image)
    assert "never_called" not in Image(image).symbols


@pytest.mark.parametrize("origin", ["prefix", "unpacked"])
def test_installed_make_glue(board, packaged, firmware, origin):
    execute("make", "-C", firmware, f"GLUE={packaged / origin / GLUE}")
    assert_traces(packaged / origin / "bin/callwake", firmware / "firmware.elf")


def test_installed_make_glue_refuses_an_architecture_that_it_lacks(board, packaged, firmware):
    done = execute("make", "-C", firmware, f"GLUE={packaged}/prefix/{GLUE}",
                   "CALLWAKE_LIB_CFLAGS=-march=rv32imac -mabi=ilp32", check=False)
    assert done.returncode and "no architecture that this copy" in done.stderr


def test_installed_cmake_package(board, packaged, firmware):
    configure(firmware, f"-DCMAKE_PREFIX_PATH={packaged}/prefix")
    execute("cmake", "--build", firmware / "build", "-j2")
    assert_traces(packaged / "prefix/bin/callwake", firmware / "build/firmware.elf")


def check_configurations(tool, firmware, image, build, configs):
    """`build` takes a configuration, and must rebuild all that depends on it."""
    shutil.copy(ROOT / "tests/ports/typed/typed.c", firmware / "solo.c")
    text_sizes = {}
    for config in configs:
        build(config)
        sizes = section_sizes(image)
        text_sizes[config] = sizes[".text"]
        assert_traces(tool, image)
        assert (".cw_startup" in sizes) == (sizes[".cw_names"] > 8) == (config != "minimal")

        stored = execute(tool, "prepare", image, "-c", "off", "-o", firmware / "x", check=False)
        assert ("built without the console" in stored.stderr) == (config == "minimal")
        assert bool(stored.returncode) == (config == "minimal")
    ascending = [text_sizes[name] for name in ("minimal", "console", "full") if name in configs]
    assert ascending == sorted(set(ascending))


def test_make_glue_follows_the_configuration(board, packaged, firmware):
    def build(config, check=True):
        return execute("make", "-j2", "-C", firmware, f"GLUE={packaged}/prefix/{GLUE}",
                       f"CALLWAKE_CONFIG={config}", check=check)

    check_configurations(packaged / "prefix/bin/callwake", firmware, firmware / "firmware.elf",
                         build, ["full", "minimal", "console", "full"])
    assert "is up to date" in build("full").stdout
    for bad in "tiny", "minimal full", "":
        assert f"CALLWAKE_CONFIG={bad} is not one of: minimal console" in build(bad, False).stderr


def test_cmake_glue_follows_the_configuration(board, packaged, firmware):
    def build(config):
        configure(firmware, f"-DCMAKE_PREFIX_PATH={packaged}/prefix", f"-DCALLWAKE_CONFIG={config}")
        execute("cmake", "--build", firmware / "build", "-j2")

    check_configurations(packaged / "prefix/bin/callwake", firmware,
                         firmware / "build/firmware.elf", build, ["minimal", "console"])
    refused = configure(firmware, "-DCALLWAKE_CONFIG=tiny", check=False)
    assert refused.returncode and "CALLWAKE_CONFIG=tiny is not one of" in refused.stderr


def make_repository(checkout):
    copy_checkout(checkout)
    need_packages("git")
    git = ["git", "-C", checkout, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in ("init -b main", "add -A", "commit -m copy"):
        execute(*git, *command.split())
    return checkout


@pytest.mark.full
def test_a_clone_installs_what_builds_and_runs(board, tmp_path):
    clone, prefix = tmp_path / "clone", tmp_path / "prefix"
    execute("git", "clone", f"file://{make_repository(tmp_path / 'origin')}", clone)
    execute("make", "-C", clone, "install", f"BOARD={BOARD}", f"PREFIX={prefix}")
    shutil.rmtree(clone)
    assert_builds_and_runs(prefix, tmp_path)


@pytest.mark.full
def test_cmake_fetches_from_a_git_url(board, firmware, tmp_path):
    checkout = make_repository(tmp_path / "checkout")
    configure(firmware, f"-DCALLWAKE_URL=file://{checkout}")
    shutil.rmtree(checkout)

    execute("cmake", "--build", firmware / "build", "-j2")
    assert_traces(firmware / "build/_deps/callwake-src/build/host/callwake",
                  firmware / "build/firmware.elf")


def test_installed_headers_compile_as_cxx(board, packaged):
    include = packaged / "prefix/include"
    headers = [include / "callwake.h", *include.glob("callwake/*.h")]
    assert len(headers) > 5
    compiler = make_variable(f"arch/{board.arch}/arch.mk", "GCC_PREFIX") + "g++"
    for header in headers:
        execute(compiler, "-std=c++11", "-Wall", "-Wextra", "-Wshadow", "-Werror", "-ffreestanding",
                "-fsyntax-only", f"-I{include}", f"-I{include}/callwake/{board.arch}", "-xc++", "-",
                input=f"#include <{header.relative_to(include)}>\n")


def test_installed_man_page_renders(board, packaged):
    need_packages("man-db")
    done = execute("man", "--warnings", "-l", packaged / "prefix/share/man/man1/callwake.1",
                   env={"LC_ALL": "C.UTF-8", "MANWIDTH": "80"})
    assert done.stderr == ""
    for word in ("SYNOPSIS", "prepare", "check", "report"):
        assert word in done.stdout


def test_everything_installed_tells_one_version(board, packaged, tmp_path):
    version = (ROOT / "VERSION").read_text().strip()
    assert execute(packaged / "prefix/bin/callwake", "--version").stdout == f"callwake {version}\n"
    assert execute("pkg-config", "--modversion", "callwake-riscv64", env={
        "PKG_CONFIG_PATH": f"{packaged}/unpacked/lib/pkgconfig"}).stdout.strip() == version

    need_packages("cmake")
    (tmp_path / "asks.cmake").write_text(
        f'find_package(callwake 99 CONFIG PATHS "{packaged}/unpacked")')
    assert f"version: {version}" in execute("cmake", "-P", tmp_path / "asks.cmake").stderr


def test_pkg_config_builds_a_firmware(board, packaged, firmware):
    execute("sh", "-ec", f"""cd {firmware}
        riscv64-unknown-elf-gcc -march=rv64gc -mabi=lp64d -mcmodel=medany -O2 -g -ffreestanding \
            -I. -nostdlib -Wl,--gc-sections,--defsym=LOAD_ADDRESS=0x80200000 solo.c \
            riscv64/machine.c riscv64/start.S $(pkg-config --variable=gcc_cflags callwake-riscv64) \
            $(pkg-config --cflags --libs callwake-riscv64) -T solo.ld -o firmware.elf
        $(pkg-config --variable=tool callwake-riscv64) prepare firmware.elf""",
            env={"PKG_CONFIG_PATH": f"{packaged}/unpacked/lib/pkgconfig"})
    assert_traces(packaged / "unpacked/bin/callwake", firmware / "firmware.elf")


@pytest.mark.parametrize("typed, offered", [("re", "report"), ("show --fo", "--fold")])
def test_bash_completes_verbs_and_options(board, packaged, typed, offered):
    assert execute("bash", "-ec", f"""
        . {packaged}/prefix/share/bash-completion/completions/callwake
        COMP_WORDS=(callwake {typed}) COMP_CWORD={len(typed.split())}
        _callwake {packaged}/prefix/bin/callwake
        echo "${{COMPREPLY[@]}}" """).stdout == offered + "\n"


def assert_builds_and_runs(prefix, folder):
    tool, image = prefix / "bin/callwake", folder / "my $app.elf"
    before = sorted(prefix.rglob("*"))
    execute(tool, "build", prefix / "share/callwake/firmware/thermostat", "-o", image,
            "CONFIG=console", env={"XDG_CACHE_HOME": str(folder / "cache"), "CACHE": CACHE})
    console = execute(tool, "run", image, "--cpus", 1, "-c", "graph read_*").stdout
    assert "read_adc();" in execute(tool, "show", image, "-", input=console).stdout
    assert sorted(prefix.rglob("*")) == before


def test_the_archive_builds_and_runs_an_application(board, packaged, tmp_path):
    assert_builds_and_runs(packaged / "unpacked", tmp_path)


def test_the_archives_tool_is_static_and_can_be_linked_again(board, packaged, tmp_path):
    unpacked = packaged / "unpacked"
    assert "INTERP" not in execute("llvm-readelf-19", "-l", unpacked / "bin/callwake").stdout
    notices = unpacked / "share/doc/callwake/notices"
    readme = (notices / "README").read_text()
    assert {"glibc", "glib2.0", "elfutils", "libiberty"} <= set(re.findall(r"^\S+", readme, re.M))
    assert (notices / "libdw-dev.copyright").exists() and (notices / "LGPL-2.1").exists()
    shutil.copy(unpacked / "lib/callwake/callwake.o", tmp_path)
    relink = re.search(r"cc callwake.o.*", readme)[0]
    assert execute("sh", "-ec", f"cd {tmp_path}; g{relink}; ./callwake --version").stdout


def test_installed_docs_have_no_dead_links(board, packaged):
    pages = list((packaged / "prefix/share/doc/callwake").rglob("*.md"))
    links = [(page, link) for page in pages
             for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text())]
    assert links and [(page.name, link) for page, link in links
                      if not (page.parent / link).exists()] == []
