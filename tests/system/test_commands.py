"""Console commands and the pattern language."""
import re

import pytest

from harness import outline, parse_graph


def session(board, *lines):
    """Returns the run, and for each command what it printed and what it returned."""
    run = board.run("console", input="\n".join(lines) + "\n\x04")
    body = run.text.split(" CPUs\n", 1)[1].replace("work\n", "")
    return run, [(text.split("\n", 1)[1], int(result))
                 for text, result in re.findall(r"(.*?)=> (-?\d+)\n", body, re.S)]


def test_patterns(board):
    cases = {
        "step_*": ["step_10", "step_a", "step_b"],
        "step_?": ["step_a", "step_b"],
        "step_[a0-9]*": ["step_10", "step_a"],
        "step_[!a]": ["step_b"],
        "step_* !step_a": ["step_10", "step_b"],
        "step_* !step_? step_b": ["step_10", "step_b"],
        "!step_a": [],
        "twin": ["twin", "twin"],
        "other.c:*": ["twin"],
        "console/oth*:twin": ["twin"],
        "*s*t*e*p*_*1*0": ["step_10"],
    }
    _, replies = session(board, *(f"list {patterns}" for patterns in cases))
    listed = [sorted(line.split()[0] for line in text.splitlines()) for text, _ in replies]
    assert dict(zip(cases, listed)) == cases


def test_bad_commands_name_the_cause_and_change_nothing(board):
    cases = {
        "grpah *": "unknown command 'grpah'",
        "graph": "a pattern is needed",
        "graph step_a nothing": "no function matches 'nothing'",
        "graph twin_in_other_file": "only functions that have no site",
        "graph step_[a": "lacks a closing ']'",
        "graph step_a --dpeth 2": "unknown option '--dpeth'",
        "function *:mod:": "names no module",
        "off now": "unexpected 'now'",
        "buffer 4X": "'4X' is not a size",
        "buffer 99999999999999999999": "is not a size",
        "buffer 16": "at least 1024 bytes",
        "buffer 900G": "no memory for",
        "buffer 4M --keep all": "'all' is not one of: newest oldest",
        "show -1": "'-1' is not a number",
        "patch protocol fast": "not one of: swap trap rendezvous",
        "patch log 1K": "just to list the sites",
        "help \x1b[2J": "unknown command '?[2J'",
        "nonsense; off": "unknown command 'nonsense'",
    }
    _, replies = session(board, "function step_b", "work", "status", *cases, "status")
    for (line, message), (text, result) in zip(cases.items(), replies[2:]):
        assert result < 0 and text.startswith("error: ") and message in text, line
    assert replies[1] == replies[-1] and "function, 1 of" in replies[1][0]


def test_recording_follows_the_commands(board):
    run, replies = session(
        board, "function step_a", "work", "clear", "work", "pause", "work", "resume",
        "graph step_b twin step_a; graph step_b twin", "list step_?",
        "work", "off", "work", "status", "show", "dump")
    assert re.findall(r"(step_.) +(\w+) +console.c", replies[5][0]) in (
        [("step_a", "off"), ("step_b", "graph")], [("step_b", "graph"), ("step_a", "off")])
    assert "events:   made 7, kept 7, lost 0" in replies[7][0]

    assert outline(run.graph())[:2] == ["step_a <-step_b", "step_b() {"]
    assert outline(parse_graph(replies[8][0])) == outline(run.graph())
    twins = [row["file"] for row in run.report["functions"] if row["name"] == "twin"]
    assert sorted(twins) == ["console.c", "other.c"]


def test_function_layout_and_thread_names_stay_text(board):
    run, replies = session(board, "function step_b", "work", "off", "show", "dump")
    line = re.compile(r'^ {9}a"b\?\[2J-\d+ +\[000\] +\d+\.\d{6}: step_b <-step_10$', re.M)
    assert line.search(replies[2][0])[0] == line.search(run.decode("show").stdout)[0]


@pytest.mark.arch("aarch64")
def test_help_covers_every_command(board):
    names = ("list function graph profile top marks irqsoff wakeup maxstack cover probe off "
             "trigger pause resume freeze clear status "
             "buffer show dump stream redirect fail restore patch selftest help").split()
    _, replies = session(board, "help", *(f"help {name}" for name in names))
    assert [line.split()[0] for line in replies[0][0].splitlines()[:len(names)]] == names
    assert [text.split()[0] for text, _ in replies[1:]] == names
