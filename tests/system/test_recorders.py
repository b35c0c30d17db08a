"""The recorders change nothing, and lose nothing silently."""
import re
from collections import Counter

import pytest

from harness import executed_entries, outline, parse_graph


def test_registers_survive(board):
    board.run("registers")


def test_registers_survive_the_masked_recorders(board):
    board.build("registers", RECORDERS="masked").run()


RETURNS = """\
t_tail_1() {
  t_tail_2() {
    t_leaf();
  }
}
t_tail_to_catcher() {
  t_catcher() {
    t_thrower() {
      t_thrower() {
      } /* t_thrower: left without returning */
    } /* t_thrower: left without returning */
    t_leaf();
  }
}
t_tail_to_catcher() {
  t_catcher() {
    t_thrower() {
      t_thrower() {
        t_leaf();
      } /* t_thrower: left without returning */
    } /* t_thrower: left without returning */
  }
}
t_quitter() {
  t_quit() {
  } /* t_quit: left without returning */
} /* t_quitter: left without returning */
t_plain_thread() {
  t_leaf();
}
t_migrate() {
  t_leaf();
}
t_command() {
t_command() {
} /* t_command */
t_recurse() {"""


def test_return_hooks(board):
    run = board.run("returns")
    lines = run.graph()
    assert "\n".join(outline(lines)).startswith(RETURNS)
    assert "\n".join(outline(parse_graph(run.text))).startswith(RETURNS)

    entry = next(i for i, line in enumerate(lines) if line.text == "t_migrate() {")
    close = next(line for line in lines[entry:] if line.text == "}" and line.depth == 0)
    assert (lines[entry].cpu, close.cpu) == (0, 1) and close.duration > 0

    recursion = run.functions["t_recurse"]
    assert (recursion["calls"], recursion["timed"], run.number("unhooked")) == (700, 512, 188)
    assert recursion["total_ns"] == recursion["max_ns"] >= recursion["self_ns"]
    for name in ("t_thrower", "t_command"):
        assert (run.functions[name]["timed"], run.functions[name]["max_ns"]) == (0, None)


def test_optimisers_change_neither_results_nor_counts(board):
    calls = {name.split(".")[0]: count for name, count in board.run("optimised").calls.items()}
    assert calls == {"on_send": 2, "on_receive": 1, "specialised": 1}


def test_sites_in_awkward_places(board):
    calls = board.run("sites").calls
    assert len(calls) == 515 and set(calls.values()) == {3}


@pytest.mark.parametrize("recorder, events_per_call", [("function", 1), ("graph", 2)])
@pytest.mark.parametrize("keep, kept, gone", [("newest", "last_call", "first_call"),
                                              ("oldest", "first_call", "last_call")])
def test_kept_plus_lost_is_made(board, recorder, events_per_call, keep, kept, gone):
    run = board.run("overflow",
                    commands=f"buffer 16K --keep {keep}; {recorder} overflow.c:*_call")
    made = 5000 * events_per_call
    on_target = re.findall(r"cpu \d: +made (\d+), kept (\d+), lost (\d+)", run.text)
    on_host = [(cpu["made"], cpu["events"], cpu["lost"]) for cpu in run.report["cpus"]]
    assert [tuple(map(int, counts)) for counts in on_target] == on_host
    assert all(counts[0] == counts[1] + counts[2] == made and counts[2] for counts in on_host)
    assert run.report["events"] + run.report["lost"] == 2 * made
    assert run.calls[kept] == 2 and gone not in run.calls
    assert f"# CPU 1: made {made}, kept {on_host[1][1]}," in run.decode("show").stdout
    assert f"lost {run.report['lost']}" in run.decode("report").stdout
    if recorder == "function":
        assert sum(run.calls.values()) == run.report["events"]
        assert run.functions[kept]["total_ns"] is None


def between_marks(names):
    return Counter(names[names.index("counting_begins"):names.index("counting_ends")])


def test_call_counts_equal_qemus_own(board, tmp_path):
    image = board.build("script")
    listing = image.run(cpus=1, commands="list; nonsense", status=2).text
    traceable = set(re.findall(r"^(\S+) +off ", listing, re.M))
    names = {address: name for name, address in image.all_functions if name in traceable}
    log = tmp_path / "exec.log"
    ranges = ",".join(f"{address:#x}+1" for address in names)

    run = image.run(cpus=1, qemu=["-d", "exec,nochain", "-dfilter", ranges, "-D", log])
    traced = [line.text.split("(")[0] for line in run.graph() if "()" in line.text]
    expected = between_marks(executed_entries(log, names))
    assert run.report["lost"] == 0
    assert len(expected) > 200 and expected["duk_err_longjmp"] >= 4
    assert between_marks(traced) == expected


def test_switching_while_another_cpu_runs(board):
    run = board.run("toggle", timeout=300)
    assert all(cpu["events"] for cpu in run.report["cpus"])
    assert run.calls["fib"] and run.calls["on_the_switching_cpu"]
    batches = re.search(r"swap (\d+), trap (\d+), rendezvous 0", run.text)
    assert int(batches[1]) + int(batches[2]) >= 400
