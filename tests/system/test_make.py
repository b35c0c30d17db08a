"""The make verbs, as the README gives them."""
import os
import json
import re
import shutil

import pytest

from harness import ALL_ARCHES, ROOT, Image, execute, gcc_version, tool

VARIES_WITH_LAYOUT = (r"floats|irqsoff|wakeup|"
                      r"boot|enable-.*|calibrate|wire|table|.*-(code|ported|ram)"
                      r"|stack-(command-.*|minimal)")
IN_ASSEMBLY = {"off", "function", "graph", "function-masked", "graph-masked", "profile", "short",
               "too-deep", "not-root", "not-thread", "not-cpu", "paused"}
HELLO = """
#include <stdio.h>
void uart_init(void) { puts(GREETING); }
int main(void) { uart_init(); return 0; }
"""


def test_run(board):
    text = board.make("run").stdout
    assert text.count("(the same when traced)") == 4 and "4 CPUs" in text
    assert "> graph *" in text and "duk_bi_array_prototype_sort() {" in text
    assert re.search(r"kept \d+, lost 0", text) and "make shell" in text
    assert len(text.splitlines()) < 50
    # However long the host held a CPU back, each of four workers had two rounds recorded.
    demo = ROOT / "build" / board.name / "demo"
    report = json.loads(tool("report", f"{demo}.elf", f"{demo}.log", "--json").stdout)
    assert [row["calls"] for row in report["functions"] if row["name"] == "js_evaluate"] == [8]


def test_shell(board):
    typed = ["function twice(n) { return 2 * n; }", "graph duk_bi_array*",
             "[3, 1, 2].sort().map(twice).join('-')", "nonsense(", "show", "x" * 5000, "exit"]
    text = board.make("shell", input="\n".join(typed) + "\n").stdout
    assert "\n2-4-6\n" in text and "SyntaxError" in text and "a line holds at most" in text
    assert "duk_bi_array_prototype_sort()" in text and text.endswith("exit: 0\n")


def test_bench_gives_the_documented_figures(board):
    """Counts repeat exactly, so a change in either direction must reach the docs."""
    text = board.make("bench").stdout
    figures = json.loads((ROOT / "build" / board.name / "bench.json").read_text())
    large = (ROOT / "docs/cost.md").read_text().split("## Microcontrollers")[0]
    documented = {key: dict(zip(ALL_ARCHES, re.sub("[,*]", "", cells).split("|")))[board.arch]
                  for key, cells in re.findall(r"^\|[^|]+\| `([\w-]+)` \|(.*)$",
                                               large, re.M)}
    assert "graph, entry and return" in text
    assert {figures.pop(f"callback-{count}") for count in (1, 10, 200)} == {figures["callback"]}

    # The table is for GCC 12, and for clang where there is no GCC. Other compilers differ in C.
    same_compiler = gcc_version(board) < (13, 0)
    for key, figure in figures.items():
        leeway = 0.05 if re.fullmatch(VARIES_WITH_LAYOUT, key) else 0
        # Which sites share a place in the dump's predictor is a matter of their addresses.
        leeway *= 2 if key == "wire" else 1
        expected = float(documented[key])
        assert figure == pytest.approx(expected, rel=leeway if same_compiler else 0.3), key
        assert key not in IN_ASSEMBLY or figure <= expected, key


def test_library_needs_no_libc_and_has_no_sites(board):
    board.make("lib")
    archive = ROOT / "build" / board.name / "libcallwake.a"
    symbols = execute("llvm-nm-19", "-g", "-j", archive).stdout.split()
    assert [name for name in symbols if not name.startswith("cw_") and ".o:" not in name] == []
    assert "__patchable" not in execute("llvm-readelf-19", "-S", archive).stdout


@pytest.fixture
def app(tmp_path):
    folder = tmp_path / "my app"
    folder.mkdir()
    (folder / "main.c").write_text(HELLO)
    return folder


def test_image_of_any_folder_boots_under_plain_qemu(board, app):
    out = app / "out dir" / "hello.elf"
    board.make("image", APP=app, OUT=out, APP_CFLAGS='-DGREETING=\\"hi\\"')
    machine = {"x86_64": [], "aarch64": ["-M", "virt", "-cpu", "cortex-a53"]}
    done = execute(f"qemu-system-{board.arch}", *machine.get(board.arch, ["-M", "virt"]), "-kernel",
                   out, "-nic", "none", "-display", "none", "-serial", "stdio", timeout=60)
    assert done.stdout.endswith("1 CPU\nhi\nexit: 0\n")


@pytest.mark.arch("aarch64")
def test_builds_are_incremental(board, app):
    def compiled(flags):
        done = board.make("image", APP=app, OUT=app / "a.elf", APP_CFLAGS=flags)
        return len(re.findall(r"^  (CC|LINK)", done.stderr, re.M))

    compiled('-DGREETING=\\"a\\"')
    assert compiled('-DGREETING=\\"a\\"') == 0
    assert compiled('-DGREETING=\\"b\\"') == 2
    assert "\nb\n" in Image(app / "a.elf").run().text


@pytest.mark.arch("aarch64")
def test_bad_options_name_the_cause(board, app):
    for options, message in [({"APP": "/absent", "OUT": "a"}, "is not a folder"),
                             ({"APP": "docs", "OUT": "a"}, "holds no *.c"),
                             ({"APP": app}, "usage: make image"),
                             ({"TOOLCHAIN": "tcc"}, "not one of: gcc clang")]:
        done = board.make("image", check=False, **options)
        assert done.returncode and message in done.stderr


@pytest.mark.arch("aarch64")
def test_bare_metal_gcc_is_preferred_when_on_the_path(board, tmp_path):
    for name in ("gcc", "ld", "ar"):
        wrapper = tmp_path / f"aarch64-none-elf-{name}"
        wrapper.write_text(f'#!/bin/sh\necho {name} >>{tmp_path}/used\n'
                           f'exec {shutil.which(board.gcc_prefix + name)} "$@"\n')
        wrapper.chmod(0o755)
    for old in ROOT.glob(f"build/{board.name}/gcc-O2-*/library"):
        shutil.rmtree(old)
    board.make("image", APP="firmware/solo", OUT=tmp_path / "solo.elf",
               env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    assert set((tmp_path / "used").read_text().split()) == {"gcc", "ld", "ar"}
    assert Image(tmp_path / "solo.elf").run(cpus=1).calls["control_step"] == 10


def need_packages(tmp_path, user, tools):
    """Runs the set-up script with only stand-ins on the PATH. `here` is installed."""
    scripts = {"dpkg-query": 'case "$*" in *here) echo installed;; esac', "id": f"echo {user}",
               "apt-get": f'echo "$*" >>{tmp_path}/apt', "sudo": 'echo sudo; exec "$@"'}
    for name in tools + ["id"]:
        (tmp_path / name).write_text(f"#!/bin/sh\n{scripts[name]}\n")
        (tmp_path / name).chmod(0o755)
    for name in ("head", "env"):
        os.symlink(shutil.which(name), tmp_path / name)
    return execute("tools/need-packages", "here", "absent", env={"PATH": str(tmp_path)},
                   check=False)


@pytest.mark.parametrize("user, uses_sudo", [(0, False), (1000, True)])
def test_only_missing_packages_are_installed(tmp_path, user, uses_sudo):
    done = need_packages(tmp_path, user, ["dpkg-query", "apt-get", "sudo"])
    assert done.returncode == 0 and "packages: absent\n" in done.stderr
    assert (tmp_path / "apt").read_text().endswith("--no-install-recommends absent\n")
    assert ("sudo" in done.stderr) == uses_sudo


@pytest.mark.parametrize("tools, status, message", [
    (["dpkg-query", "apt-get"], 1, "As root, run: apt-get install absent"),
    ([], 0, "needs the equivalents of: here absent"),
])
def test_packages_are_listed_where_they_cannot_be_installed(tmp_path, tools, status, message):
    done = need_packages(tmp_path, 1000, tools)
    assert done.returncode == status and message in done.stderr
