"""An interrupt, an NMI and a migration at every instruction of a site and of the trampolines."""
import json
import re

import pytest

END_OF_FILE = "\x04"
NMI, EVERY_DISTURBANCE = 2, 7
TRAMPOLINES = ["cw_function_trampoline", "cw_graph_trampoline", "cw_common_trampoline",
               "cw_return_trampoline", "cw_profile_trampoline"]
SLOW_PATHS = ["cw_this_thread", "cw_hook_dispatch", "cw_hook_call", "walk_list", "record_entry",
              "cw_return_slow", "cw_ring_put"]


def addresses(image, functions):
    return [address for name in functions for address in image.instructions(name)]


def sweep(image, points, mutation="none", status=0):
    listing = " ".join(f"{address:x}\n" for address in points)
    return image.run(input=f"{mutation}\n{listing}{END_OF_FILE}", status=status, timeout=300)


def counts_of(run):
    return [tuple(map(int, pair)) for pair in re.findall(r": (\d+) calls, (\d+) in", run.text)]


def traced(run):
    report = json.loads(run.decode("report", "--json", "--trace").stdout)
    return {row["name"]: row for row in report["functions"]}


def traced_calls(run):
    return {name: row["calls"] for name, row in traced(run).items()}


def calls_while_recording(run):
    counts = counts_of(run)
    return {name: counts[0][i] + counts[2][i] - counts[1][i]
            for i, name in enumerate(["subject", "in_handler"])}


def check_sweep(image, required, also=()):
    points = addresses(image, ["subject"] + TRAMPOLINES)
    run = sweep(image, points + addresses(image, ["cw_profiled_return", *also]))
    hits = {int(address, 16): int(bits) for address, bits
            in re.findall(r"^hits (\w+) (\d)$", run.text, re.M)}
    assert [hex(point) for point in points if hits[point] & required != required] == []

    recorded = calls_while_recording(run)
    assert run.report["lost"] == 0
    assert traced_calls(run) == recorded
    assert traced(run)["subject"]["timed"] == recorded["subject"] // 2
    before, after = counts_of(run)[-2:]
    assert run.calls == {"subject": after[0] - before[0], "in_handler": after[1] - before[1]}
    assert hits[image.symbols["cw_profiled_return"].address] & required == required

    texts = {line.text for line in run.graph() if not line.text.startswith("/*")}
    assert texts - {"in_handler() {"} == {"subject <-outer", "in_handler <-handle", "subject();",
                                          "subject() {", "in_handler();", "}"}


def test_sweep(board):
    check_sweep(board.build("sweep", ARMING="build"), EVERY_DISTURBANCE)


def test_sweep_of_the_masked_recorders(board):
    check_sweep(board.build("sweep", ARMING="build", RECORDERS="masked"), NMI)


@pytest.mark.full
def test_sweep_of_the_slow_paths(board):
    check_sweep(board.build("sweep", ARMING="build"), EVERY_DISTURBANCE, also=SLOW_PATHS)


@pytest.mark.parametrize("mutation", ["without-rewind", "without-lane"])
def test_sweep_fails(board, mutation):
    image = board.build("sweep", ARMING="build")
    run = sweep(image, addresses(image, TRAMPOLINES), mutation, status=None)
    # A commit by addition keeps the count right, and leaves damaged slots instead.
    assert ("events().made - events_before is" in run.text or
            traced_calls(run) != calls_while_recording(run))
