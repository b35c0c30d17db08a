"""Finds the library's anchors: comments that start with a name in brackets.

An anchor names the statement after its comment, or the head of the `if` or `while` there.
"""
import re
from collections import namedtuple

from harness import ROOT

COMMENT = re.compile(r"/\*.*?\*/", re.S)
NAME = re.compile(r"/\*[\s*]*\[([a-z0-9_-]+)\]")

Anchor = namedtuple("Anchor", "path start end first_line last_line")


def library_files():
    patterns = ["core/*/*.[ch]", "core/include/*/*", "arch/*/patch/*", "arch/*/trace/*",
                "arch/*/include/*/*"]
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern)
                  if "kernel" not in path.relative_to(ROOT).parts)


def end_of_statement(source, start):
    is_head = re.match(r"(if|while) \(", source[start:])
    depth = 0
    for at in range(start, len(source)):
        depth += (source[at] == "(") - (source[at] == ")")
        if not depth and source[at] == (")" if is_head else ";"):
            return at + 1
    return len(source)


def find_anchors():
    anchors = {}
    for path in library_files():
        source = path.read_text()
        for comment in COMMENT.finditer(source):
            if name := NAME.match(comment[0]):
                assert name[1] not in anchors, f"two anchors are called {name[1]}"
                start = re.compile(r"\S|$").search(source, comment.end()).start()
                end = end_of_statement(source, start)
                anchors[name[1]] = Anchor(path.relative_to(ROOT), start, end,
                                          source.count("\n", 0, start) + 1,
                                          source.count("\n", 0, end) + 1)
    return anchors


def unanchored_barriers():
    """Comments that name a partner, and barriers in C, which no anchor covers."""
    anchors = find_anchors().values()
    barrier = r"\bcw_(load_acquire|store_release|fence|isa_io_barrier)\((?!pointer|void)"
    for path in library_files():
        source = path.read_text()
        places = [comment.start() for comment in COMMENT.finditer(source)
                  if re.search(r"\bpairs?[\s*]+with\b", comment[0], re.I)
                  and not NAME.match(comment[0])]
        code = COMMENT.sub(lambda comment: re.sub(r".", " ", comment[0]), source)
        places += [use.start() for use in re.finditer(barrier, code) if path.name != "atomic.h"
                   and not any(anchor.start <= use.start() < anchor.end
                               for anchor in anchors if ROOT / anchor.path == path)]
        yield from (f"{path.relative_to(ROOT)}:{source.count(chr(10), 0, at) + 1}" for at in places)
