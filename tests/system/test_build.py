"""The build itself: in parallel, in awkward folders, after a kill, and with other compilers."""
import os
import re
import shutil
import signal

import pytest

from harness import ROOT, Image, copy_checkout, execute, need_packages

PUNCTUATION = " \t\"#%&'()*:;<=>?[\\]`|,!~{}@é"
HELLO = '#include <stdio.h>\nint main(void) { return puts("hello") < 0; }\n'

on_one_board = pytest.mark.boards("qemu-aarch64")
glue = pytest.mark.boards("qemu-riscv64")


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def first_on_path(folder):
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def hello_in(folder):
    folder.mkdir(parents=True)
    (folder / "main.c").write_text(HELLO)
    return folder


def says_hello(path):
    return Image(path).run(cpus=1).text.endswith("\nhello\nexit: 0\n")


@on_one_board
def test_jobs_run_side_by_side(board, tmp_path):
    """Each compiler waits for the others, and then fails, so that no more are started."""
    started = tmp_path / "started"
    started.mkdir()
    script(tmp_path / "held-gcc", f"""
        case " $* " in *" -c "*) ;; *) exec {board.gcc_prefix}gcc "$@" ;; esac
        touch {started}/$$
        timeout 60 sh -c 'until [ $(ls {started} | wc -l) -ge 3 ]; do sleep 0.05; done'
        exit 1""")
    done = board.make("-j3", "lib", CROSS_COMPILE=tmp_path / "held-", check=False)
    assert len(os.listdir(started)) == 3, done.stderr


def check_folder(board, folder):
    app, out = hello_in(folder), folder / folder.name
    board.make("image", APP=app, OUT=out)
    assert says_hello(out)
    # The second build reads what the compiler wrote of the first.
    assert board.make("image", APP=app, OUT=out).stderr == ""


@on_one_board
def test_app_in_a_folder_with_punctuation(board, tmp_path):
    check_folder(board, tmp_path / PUNCTUATION.strip())


@on_one_board
@pytest.mark.full
@pytest.mark.parametrize("mark", PUNCTUATION, ids=ascii)
def test_app_in_a_folder_with_each_mark(board, tmp_path, mark):
    check_folder(board, tmp_path / f"a{mark}b")


@on_one_board
def test_names_that_make_cannot_take_are_refused(board, tmp_path):
    app = hello_in(tmp_path / "app")
    for verb, options, message in [
            ("image", {"OUT": tmp_path / "a$b.elf"}, "needs each $ in a path written as $$"),
            ("module", {"NAME": "my fix"}, "NAME=my fix may hold only letters"),
            ("image", {"NEWLIB_TARBALL": "no such.tar"}, "no such.tar is missing"),
            ("run", {"DUKTAPE_DIR": tmp_path}, "install duktape-dev or set DUKTAPE_DIR")]:
        done = board.make(verb, check=False, **{"APP": app, "OUT": tmp_path / "a.elf", **options})
        assert done.returncode and message in done.stderr

    for name in ("main copy.c", "it's.c", "a:b.S"):
        (app / name).touch()
        done = board.make("image", APP=app, OUT=tmp_path / "a.elf", check=False)
        assert done.returncode and f"make cannot build '{name}' in APP=" in done.stderr
        (app / name).unlink()
    assert os.listdir(tmp_path) == ["app"]


def newlib_of(board, **options):
    commands = board.make("-n", "-B", "module", APP="tests/modules/first", **options).stdout
    return re.search(r"-isystem (\S+/newlib-[^/]+)/include", commands)[1]


@on_one_board
def test_home_with_punctuation(board, tmp_path):
    """The cache there is a link to the usual one, to save building newlib."""
    home = tmp_path / f"home{PUNCTUATION}$x"
    app = hello_in(home / "app")
    board.make("module", APP="tests/modules/first", OUT=tmp_path / "first.elf")
    (home / ".cache").mkdir()
    (home / ".cache/callwake").symlink_to((ROOT / newlib_of(board)).parent)
    done = board.make("module", APP=str(app).replace("$", "$$"), OUT=tmp_path / "a.elf",
                      env={"HOME": str(home), "XDG_CACHE_HOME": ""})
    assert "NEWLIB" not in done.stderr and "main" in Image(tmp_path / "a.elf").symbols


@on_one_board
@pytest.mark.full
def test_checkout_and_cache_with_punctuation(board, tmp_path):
    checkout = tmp_path / f"my{PUNCTUATION}checkout"
    shutil.copytree(ROOT, checkout, ignore=shutil.ignore_patterns("build", ".git"))
    assert "sort() {" in board.make("-C", checkout, "run", CACHE="../my cache (1)").stdout
    assert sorted(os.listdir(tmp_path)) == [checkout.name, "my cache (1)"]


@on_one_board
def test_each_newlib_tarball_has_its_own_cache(board, tmp_path):
    folders = []
    for content in ("old", "new", "old"):
        (tmp_path / "newlib.tar").write_text(content)
        folders.append(newlib_of(board, NEWLIB_TARBALL=tmp_path / "newlib.tar"))
    assert folders[0] == folders[2] != folders[1]


def kill_in(program, arguments, output, folder, *build):
    """Kills a whole build when `program`, given such `arguments`, has half written `output`."""
    shim = folder / "killer" / program
    script(shim, f"""
        {shutil.which(program)} "$@" || exit
        case " $* " in {arguments}) ;; *) exit 0 ;; esac
        for word; do [ "$last" != -o ] || after_o=$word; last=$word; done
        truncate -s 100 "{output}"
        kill -KILL 0""")
    done = execute("setsid", *build, env=first_on_path(shim.parent), check=False)
    assert done.returncode == -signal.SIGKILL, done.stderr
    shim.unlink()


@pytest.fixture(scope="module")
def spare_checkout(tmp_path_factory):
    """Other tests are using the real one's host tool."""
    built = [f"build/qemu-aarch64/gcc-O2/{part}" for part in ("library", "kernel-restartable")]
    return copy_checkout(tmp_path_factory.mktemp("spare") / "checkout", "build/host", *built)


@on_one_board
@pytest.mark.parametrize("program, arguments, output, stale", [
    ("aarch64-linux-gnu-gcc", "*main.c*", "$after_o", None),
    ("aarch64-linux-gnu-ar", "*", "$2", "build/qemu-aarch64/gcc-O2/libcallwake.a"),
    ("aarch64-linux-gnu-ld", "*", "$after_o", None),
    ("gcc", "*-ldw*", "$after_o", "build/host/callwake"),
    ("cp", "*", "$last", None),
], ids=["compile", "archive", "link", "tool", "copy"])
def test_a_killed_build_leaves_nothing_half_made(board, spare_checkout, tmp_path, program,
                                                 arguments, output, stale):
    app, out = hello_in(tmp_path / "app"), tmp_path / "a.elf"
    build = ["make", "-C", spare_checkout, "image", f"BOARD={board.name}", f"APP={app}",
             f"OUT={out}"]
    execute(*build)
    (app / "main.c").touch()
    if stale:
        os.utime(spare_checkout / stale, (1, 1))
    out.write_text("precious")
    kill_in(program, arguments, output, tmp_path, *build)
    assert out.read_text() == "precious"
    execute(*build)
    assert says_hello(out)


@on_one_board
def test_a_killed_link_of_a_module_is_repeated(board, tmp_path):
    app, out = hello_in(tmp_path / "app"), tmp_path / "a.elf"
    build = ["make", "module", f"BOARD={board.name}", f"APP={app}", f"OUT={out}"]
    kill_in("ld.lld-19", "*-shared*", "$after_o", tmp_path, *build)
    execute(*build)
    assert "main" in Image(out).symbols


@pytest.fixture
def firmware(tmp_path):
    """A project with a space in its path, which has callwake in vendor/."""
    folder = tmp_path / "my project"
    for source in ("firmware/solo", "tests/ports/outside"):
        shutil.copytree(ROOT / source, folder, dirs_exist_ok=True)
    (folder / "vendor").symlink_to(ROOT)
    return folder


@glue
def test_make_glue_in_an_awkward_folder_after_kills(board, firmware, tmp_path):
    done = execute("make", "-C", firmware, "GLUE=../my\\ project/vendor/glue/callwake.mk",
                   check=False)
    assert done.returncode and "included by a path with a space" in done.stderr

    build = ["make", "-j2", "-C", firmware, "GLUE=vendor/glue/callwake.mk",
             f"AR={board.gcc_prefix}ar", "CALLWAKE_LIB_CFLAGS=$(CPU)"]
    library = [*build, "callwake-build/libcallwake.a"]
    kill_in(f"{board.gcc_prefix}gcc", "*core/base/lock.c*", "$after_o", tmp_path, *library)
    kill_in(f"{board.gcc_prefix}ar", "*", "$2", tmp_path, *library)
    execute(*build)
    assert Image(firmware / "firmware.elf").run(cpus=1).calls["control_step"] == 10


@glue
@pytest.mark.full
def test_cmake_glue_in_an_awkward_folder_after_a_kill(board, firmware, tmp_path):
    need_packages("cmake")
    lists = firmware / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("find_package(callwake REQUIRED)",
                                               "add_subdirectory(vendor)"))
    compiler = tmp_path / "killer" / f"{board.gcc_prefix}gcc"
    passing_on = f'exec {shutil.which(compiler.name)} "$@"'
    script(compiler, passing_on)
    execute("cmake", "-S", firmware, "-B", firmware / "build",
            f"-DCMAKE_TOOLCHAIN_FILE={firmware}/toolchain.cmake",
            env=first_on_path(compiler.parent))

    build = ["cmake", "--build", firmware / "build", "-j2"]
    kill_in(compiler.name, "*solo.ld*", "$after_o", tmp_path, *build)
    script(compiler, passing_on)
    assert "Linking C executable" in execute(*build).stdout
    assert Image(firmware / "build/firmware.elf").run(cpus=1).calls["control_step"] == 10
    assert "Linking" not in execute(*build).stdout


def planned(board, verb, folder, **options):
    """The packages that a verb would ask for, and the programs that it would then run."""
    lines = board.make("-n", "-B", verb, env=first_on_path(folder), **options).stdout.splitlines()
    return lines[0].split()[1:], " ".join(lines[1:]).split()


@pytest.mark.arch("aarch64", "loongarch64")
def test_a_gcc_on_the_path_is_used_without_its_package(board, tmp_path):
    folder = tmp_path / "my tools"
    script(folder / f"{board.gcc_prefix}gcc", "echo 14")
    packages, words = planned(board, "lib", folder)
    assert packages == [] and f"{board.gcc_prefix}gcc" in words


@pytest.mark.boards("qemu-riscv64")
def test_an_llvm_on_the_path_is_used_if_its_version_is_right(board, tmp_path):
    for name in ("clang-77", "ld.lld", "llvm-ar"):
        script(tmp_path / name, 'case "$*" in *--version) echo "LLVM 77.1.0" ;; *) echo / ;; esac')
    packages, words = planned(board, "lib", tmp_path, TOOLCHAIN="clang", LLVM_VERSION=77)
    assert packages == [] and {"clang-77", "llvm-ar"} <= set(words)

    script(tmp_path / "llvm-ar", "echo LLVM 7.1.0")
    packages, words = planned(board, "lib", tmp_path, TOOLCHAIN="clang", LLVM_VERSION=77)
    assert packages == ["llvm-77"] and "llvm-ar-77" in words


@pytest.mark.full
def test_a_command_runs_in_a_fresh_debian(tmp_path):
    if execute("unshare", "--mount", "true", check=False).returncode:
        pytest.skip("needs root, and mounts of its own")
    done = execute("tools/in-debian", "trixie", "sh", "-c",
                   "cat /etc/debian_version; command -v gcc; make help; exit 7",
                   env={"TMPDIR": str(tmp_path)}, check=False)
    assert re.match(r"13\.\d+\nmake run ", done.stdout), done.stderr
    assert done.returncode == 7 and os.listdir(tmp_path) == []
