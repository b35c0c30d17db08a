"""Follows the README's steps for an STM32 project with its own linker script and start-up file."""
import json
import re
import shutil

import pytest

from harness import ROOT, execute, need_packages, outline, parse_graph, tool

pytestmark = pytest.mark.boards("stm32f405")


def readme_block(language):
    section = (ROOT / "README.md").read_text().split("## Your STM32 project")[1]
    return re.search(rf"```{language}\n(.*?)```", section, re.S)[1]


@pytest.fixture
def project(board, tmp_path):
    folder = shutil.copytree(ROOT / "tests/mcu/stm32", tmp_path / "project")
    (folder / "callwake").symlink_to(ROOT)
    (folder / "readme.h").write_text(readme_block("c"))
    with open(folder / "Makefile", "a") as makefile:
        makefile.write(readme_block("make"))
    return folder


def boot(image):
    """RAM starts with junk in it, which SystemInit() must not take for an open gate."""
    junk = image.parent / "junk"
    junk.write_bytes(b"\x02" * (128 << 10))
    return execute("qemu-system-arm", "-M", "netduinoplus2", "-kernel", image, "-no-reboot",
                   "-display", "none", "-serial", "stdio", "-icount", "shift=0", "-device",
                   f"loader,file={junk},addr=0x20000000,force-raw=on", timeout=30).stdout


def calls_in(image):
    report = json.loads(tool("report", image, "-", "--json", input=boot(image)).stdout)
    return {row["name"]: row["timed"] for row in report["functions"]
            if row["name"] not in ("SysTick_Handler", "uart_write")}


def test_readme_leads_to_a_call_graph(project):
    image = project / "build/app.elf"
    execute("sh", "-ec", f"cd {project}\n" + readme_block("sh"), env={"MAKEFLAGS": "-j2"})
    graph = outline(parse_graph(tool("show", image, "-", input=boot(image)).stdout))
    assert graph[:3] == ["control_step() {", "  read_sensor();", "}"]
    assert calls_in(image) == {"control_step": 10, "read_sensor": 10}

    tool("prepare", image, "--trace", "read_*")
    assert calls_in(image) == {"read_sensor": 10}

    image.unlink()
    execute("make", "-C", project)
    assert "callwake prepare" in boot(image)


def test_cmake_without_gc_sections(project):
    need_packages("cmake")
    execute("cmake", "-S", project, "-B", project / "build", "-DCALLWAKE_CONFIG=minimal")
    execute("cmake", "--build", project / "build", "-j2")
    assert calls_in(project / "build/app.elf") == {"control_step": 10, "read_sensor": 10}


def test_clang_is_told_that_thumb_has_no_sites(board, project):
    by_glue = execute("make", "-C", project, "CC=clang-19 --target=arm-none-eabi", check=False)
    by_board = board.make("run", TOOLCHAIN="clang", check=False)
    assert "clang gives Thumb code no sites" in by_glue.stderr
    assert "clang gives Thumb code no sites" in by_board.stderr
