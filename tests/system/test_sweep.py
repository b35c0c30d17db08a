"""An interrupt, an NMI and a migration at every instruction of a site and of the trampolines."""
import json
import re

import pytest

END_OF_FILE = "\x04"
NMI, EVERY_DISTURBANCE = 2, 7
TRAMPOLINES = ["cw_function_trampoline", "cw_graph_trampoline", "cw_common_trampoline",
               "cw_return_trampoline", "cw_profile_trampoline", "cw_filtered_function_trampoline",
               "cw_filtered_graph_trampoline", "cw_watched_graph_trampoline", "cw_filtered_return"]
SLOW_PATHS = ["cw_this_thread", "cw_hook_dispatch", "cw_hook_call", "walk_list", "record_entry",
              "cw_enter_slow", "cw_return_slow", "cw_ring_put"]


def addresses(image, functions):
    return [address for name in functions for address in image.instructions(name)]


def sweep(image, points, mutation="none", status=0):
    listing = " ".join(f"{address:x}\n" for address in points)
    return image.run(input=f"{mutation}\n{listing}{END_OF_FILE}", status=status, timeout=300)


def traced(run):
    report = json.loads(run.decode("report", "--json", "--trace").stdout)
    return {row["name"]: row for row in report["functions"]}


def traced_calls(run):
    return {name: row["calls"] for name, row in traced(run).items() if name != "outer"}


def calls_while_recording(run):
    return {"subject": run.number("recorded"), "in_handler": run.number("recorded in handlers")}


def check_sweep(image, required, also=()):
    points = addresses(image, ["subject"] + TRAMPOLINES)
    run = sweep(image, points + addresses(image, ["cw_profiled_return", *also]))
    hits = {int(address, 16): int(bits) for address, bits
            in re.findall(r"^hits (\w+) (\d)$", run.text, re.M)}
    assert [hex(point) for point in points if hits[point] & required != required] == []

    assert run.report["lost"] == 0
    assert traced_calls(run) == calls_while_recording(run)
    assert traced(run)["subject"]["timed"] == run.number("timed")
    assert run.calls["subject"] == run.number("profiled")
    assert run.calls["in_handler"] == run.number("profiled in handlers")
    assert hits[image.symbols["cw_profiled_return"].address] & required == required

    texts = {line.text for line in run.graph() if not line.text.startswith("/*")}
    shapes = {re.sub(r"\(.+\)", "()", re.sub(r" /\* .*= \d+ \*/", "", text)) for text in texts}
    assert shapes - {"in_handler() {"} == {"subject <-outer", "in_handler <-handle", "subject();",
                                           "subject() {", "in_handler();", "outer() {", "outer();",
                                           "}"}
    values = re.findall(r"subject\(a=(\d+), b=(\d+), c=(\d+).* = (\d+)", "\n".join(texts))
    assert values and all((b, c, result) == ("2", "3", f"{int(a) * 100 + 23}")
                          for a, b, c, result in values)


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
