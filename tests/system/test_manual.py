"""Holds the manual to the source: its listings, and its table of the port's fields."""
import re

import pytest

from harness import ROOT, execute, follow, outline, parse_graph


def page(name):
    return (ROOT / "docs" / name).read_text()


def fields(header, name):
    """The members of a structure, in order."""
    source = (ROOT / "core/include/callwake" / header).read_text()
    source = re.sub(r"/\*.*?\*/", "", source, flags=re.S)
    body = re.search(rf"^struct {name} {{(.*?)^}};", source, re.S | re.M)[1]
    names = []
    for declaration in body.split(";")[:-1]:
        function = re.search(r"\(\*(\w+)\)", declaration)
        names += [function[1]] if function else re.findall(r"(\w+)(?:\[.*?\])?\s*(?:,|$)",
                                                           declaration)
    return names


def test_every_field_of_the_port_has_a_row():
    section = page("porting.md").split("\n## The port's fields\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([\w.]+)` \|", section, re.M)
    wanted = fields("port.h", "cw_port")
    wanted.remove("patch")
    wanted += [f"patch.{name}" for name in fields("patch.h", "cw_patch_options")]
    assert sorted(rows) == sorted(wanted)


def instructions(listing):
    """Each line's words, without its comment or the address in front of a label."""
    lines = (re.sub(r"//.*|\b[0-9a-f]+ (?=<)", "", line) for line in listing.splitlines())
    return [line.split() for line in lines]


@pytest.mark.boards("qemu-aarch64")
def test_one_call_runs_as_its_page_says(board, tmp_path):
    text = page("one-call.md")
    shown = follow(re.search(r"```sh\n(.*?)```", text, re.S)[1], board, tmp_path)
    assert outline(parse_graph(shown)) == ["square();"]
    assert re.search(r"```c\n(.*?)```", text, re.S)[1] in \
        (ROOT / "firmware/first/first.c").read_text()

    listings = re.findall(r"```\n<(cw_\w+)>:\n(.*?)```", text, re.S)
    assert len(listings) == 2
    for name, listing in listings:
        built = execute(f"{board.gcc_prefix}objdump", f"--disassemble={name}", "--no-show-raw-insn",
                        tmp_path / "first.elf").stdout
        built = "\n".join(re.findall(r"^ +[0-9a-f]+:\t(.*)", built, re.M))
        quoted = instructions(listing)
        assert instructions(built)[:len(quoted)] == quoted
