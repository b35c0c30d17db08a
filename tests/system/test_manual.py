"""Holds the manual to the source: its links, paths, listings and tables."""
import re

import pytest

from harness import ROOT, execute, follow, outline, parse_graph

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TOP_FOLDERS = "arch|boards|core|docs|firmware|glue|linker|tests|tools"
# The reader makes this one, by following boards.md.
MADE_BY_THE_READER = {"boards/rpi3a"}


def page(name):
    return (ROOT / "docs" / name).read_text()


def prose(path):
    return re.sub(r"```.*?```", "", path.read_text(), flags=re.S)


def anchors(path):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(path), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    links = [(path, link) for path in PAGES for link in re.findall(r"\]\((.*?)\)", prose(path))]
    broken = []
    for path, link in links:
        file, _, anchor = link.partition("#")
        target = path.parent / file if file else path
        if "://" not in link and (not target.exists() or anchor and anchor not in anchors(target)):
            broken.append(f"{path.name}: {link}")
    assert links
    assert broken == []


def test_every_path_exists():
    named = set()
    for path in PAGES:
        text = path.read_text()
        for name in re.findall(rf"(?<![\w/.-])(?:{TOP_FOLDERS})/[\w/.*<>-]*", text):
            named.add((path.name, re.sub(r"<\w+>", "*", name).rstrip("/.")))
        for header in re.findall(r"<(callwake[\w/]*\.\w+)>", text):
            named.add((path.name, f"[ac]*/**/include/{header}"))
    missing = [(where, name) for where, name in named
               if name not in MADE_BY_THE_READER and not any(ROOT.glob(name))]
    assert named
    assert missing == []


def test_the_layers_are_described_in_order():
    text = page("architecture.md")
    assert re.findall(r"^\| `core/(\w+)/` \|", text, re.M) == \
        (ROOT / "core/layers").read_text().split()
    assert set(re.findall(r"^\| `tools/callwake/(\w+)/` \|", text, re.M)) == \
        {path.name for path in (ROOT / "tools/callwake").iterdir() if path.is_dir()}


def test_every_switch_has_a_row():
    header = (ROOT / "core/include/callwake/config.h").read_text()
    switches = set(re.findall(r"^#ifndef (CW_\w+)", header, re.M))
    switches -= {"CW_CONFIG", "CW_MICROCONTROLLER", "CW_LOCK_FREE", "CW_CODE_BIT"}
    rows = set(re.findall(r"^\| `(\w+)` \|", page("porting.md"), re.M))
    assert switches
    assert switches - rows == set()


def fields(header, name):
    """The members of a structure, in order."""
    source = (ROOT / "core/include/callwake" / header).read_text()
    source = re.sub(r"/\*.*?\*/|^#[^\n]*", "", source, flags=re.S | re.M)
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
