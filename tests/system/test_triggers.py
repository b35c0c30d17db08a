"""Triggers, streams, and the dumps that follow a crash or a reset."""
import json
import re

import pytest

from harness import Machine, lab, make_variable, parse_graph, tool


def fired(run):
    return [int(count) for count in re.findall(r"\(fired (\d+)\)", run.text)]


def test_conditions_know_their_types(board):
    run = lab(board, "trigger small_result ret < 0 stack", "trigger wide_result ret<0 stack",
              "trigger leaf arg1 == 7 stack", "trigger leaf arg1 != 7 stack --count 2",
              "trigger busy >= 1ms stack", "trigger busy < 1ms stack",
              ".small_result 0x12345678fffffffb", ".small_result -0xffffffff",
              ".wide_result 0x80000000", ".leaf 7 3", ".busy 2000000", ".busy 10 2", "trigger",
              cpus=1, icount=True)
    assert fired(run) == [1, 0, 3, 2, 1, 2]
    assert "\n4: leaf arg1 != 7 stack --count 2 (fired 2)\n" in run.text


def test_equality_takes_either_sign(board):
    run = lab(board, "trigger small_result ret == 0xdeadbeef stack",
              "trigger small_result ret != 0xdeadbeef stack",
              "trigger large_result arg1 == -294967296 stack",
              "trigger wide_result ret == 0xfffffffe stack",
              "trigger wide_result ret == 0xfffffffffffffffe stack",
              ".small_result 0xdeadbeef 2", ".small_result 1", ".call_typed 0", ".wide_result -2",
              "trigger")
    assert fired(run)[:2] + fired(run)[3:] == [2, 1, 0, 1]
    # Elsewhere the first register holds the address of the result.
    assert fired(run)[2] == (board.arch == "aarch64")


def test_a_rare_stack_outlasts_interrupts_and_switches(board):
    run = lab(board, "buffer 4K", "trigger small_result ret < 0 stack", "profile sleepy",
              ".both small_result -1", ".small_result -2", ".sleepy 100000 300", ".mark here",
              "show", "dump")
    for text in (run.text, run.decode("show").stdout):
        hits = re.findall(r"(\w+)-\d+ .*trigger 1: small_result returned (-\d)", text)
        assert sorted(hits) == [("left", "-1"), ("main", "-2"), ("right", "-1")]
        assert re.search(r" main-\d+ .*begin: here", text)


def test_returns_after_off_stay_with_their_thread(board):
    run = lab(board, "trigger leaf stack", "graph turn_off_inside", ".turn_off_inside 0", "dump",
              cpus=1)
    assert [line.thread for line in run.graph() if "} /* turn_off" in line.text] == ["main"]


def test_triggers_and_refusals_leave_no_gap(board):
    run = lab(board, "graph leaf", "trigger outer freeze", "trigger --remove all", "stream off",
              "dump --previous", "stream on", ".leaf 0", "show", ".leaf 0", "dump --previous",
              ".leaf 0", "stream off", cpus=1)
    assert run.decode("show").stdout.count("recording stops") == 2


def test_a_trigger_that_was_not_set_is_not_listed(board):
    run = lab(board, "patch timeout 100", ".away 1", "trigger leaf stack", ".away 0",
              "patch timeout 5000", "trigger", "trigger leaf stack", ".leaf 0", "trigger")
    assert "CPU 1 did not answer" in run.text and "\nno triggers\n" in run.text
    assert fired(run) == [1]


@pytest.mark.boards("qemu-aarch64", "qemu-x86_64")
def test_triggers_fire_in_an_nmi(board):
    run = lab(board, "graph outer leaf", "trigger middle stack", "trigger outer ret == 6 dump",
              ".nmi 1")
    assert run.calls == {"outer": 1, "leaf": 3} and " => outer" in run.decode("show").stdout


def test_show_around_keeps_records_whole(board):
    run = lab(board, ".ahead", "graph leaf --args 8 --ret", "trigger leaf arg1 == 0 stack",
              ".leaf 1 5", ".recurse 30", "off", "show --around trigger 6", cpus=1, icount=True)
    assert run.text.count(" => recurse") == 31 and run.text.count("leaf(1, ") >= 2


def test_a_command_does_not_fire_a_freeze(board):
    run = lab(board, "graph leaf", "trigger k_console_write arg2 > 60 freeze", "show", "trigger")
    assert fired(run) == [0]


def test_a_dump_waits_for_the_command_that_fired_it(board):
    run = lab(board, "graph leaf", ".leaf 0", "trigger k_console_write arg2 > 40 dump", "status")
    assert run.console.index("events: ") < run.console.index("@cw:") and run.calls == {"leaf": 1}


def test_pause_and_resume_and_removal(board):
    run = lab(board, "function leaf", "pause", "trigger middle resume",
              "trigger outer ret > 0 pause", ".leaf 0", ".outer 1", ".leaf 0",
              "trigger --remove 1", ".outer 1", "trigger",
              "trigger --remove 1", "trigger --remove all", "trigger", "list outer", "dump")
    assert run.calls == {"leaf": 3} and fired(run) == [1]
    assert "there is no trigger 1" in run.text and "\nno triggers\n" in run.text
    assert re.search(r"^outer +off ", run.text, re.M)


def test_freeze_stops_every_cpu_and_outranks_resume(board):
    run = lab(board, "graph leaf", "trigger outer freeze", ".both leaf 0 10", ".outer 1",
              "resume", ".both leaf 0 10", "status", "show --around trigger 3", "dump",
              "trigger --remove all; clear", ".leaf 0", "status")
    assert run.calls == {"leaf": 20} and run.text.count(", frozen") == 1
    assert re.search(r"trigger 1: outer\(\) \*/\nresult: 0", run.text)
    assert {line.cpu for line in parse_graph(run.text)} == {0, 1}
    assert re.findall(r"events: +made (\d+)", run.text) == ["40", "2"]


def test_freeze_stops_a_cpu_that_takes_no_interrupts(board):
    run = lab(board, "function leaf", "trigger outer freeze", ".away 3", ".outer 1", ".away 0",
              "dump")
    assert run.calls == {"leaf": 1}


def test_a_later_freeze_keeps_what_follows(board):
    run = lab(board, "function busy", "trigger outer freeze --after 4.5ms", ".outer 1",
              ".busy 1000000 10", "dump", cpus=1, icount=True)
    assert 2 <= run.calls["busy"] <= 5


def test_a_freeze_overtakes_a_later_one(board):
    run = lab(board, "function leaf", "trigger outer freeze --after 100s", "trigger busy freeze",
              ".outer 1 2", ".busy 0", "trigger", "dump")
    assert fired(run) == [1, 1] and run.calls == {"leaf": 6}


def test_freeze_passes_over_a_damaged_thread(board):
    run = lab(board, "graph leaf", ".leaf 0", ".freeze_beside_a_wild_thread 0", "status", "dump")
    assert ", frozen" in run.text and "without end" not in run.text and run.calls == {"leaf": 1}


def test_a_count_of_one_fires_once_on_two_cpus(board):
    run = lab(board, *["trigger leaf stack --count 1", ".both leaf 0 2000"] * 8, "trigger", "dump")
    assert fired(run) == [1] * 8 and run.decode("show").stdout.count("/* trigger ") == 8


def test_count_is_exact_under_contention(board):
    run = lab(board, "buffer 8M", "trigger leaf stack --count 30000", ".both leaf 0 20000",
              "trigger", "dump")
    assert fired(run) == [30000] == [run.decode("show").stdout.count("/* trigger ")]


def test_dump_action(board):
    run = lab(board, "graph outer leaf", "trigger middle ret == 4 dump", ".outer 0", ".outer 1",
              ".outer 1")
    assert run.calls == {"outer": 2, "leaf": 5} and "dumps" not in run.decode("show").stderr


def test_a_dump_keeps_floating_point_arguments(board):
    assert "~@cw:" in lab(board, ".watch_dumps 1", "trigger typed dump", ".call_typed 0").console


def streamed(run):
    status = re.findall(r"events: +made (\d+), kept (\d+), lost (\d+)", run.text)[-1]
    assert [run.report[key] for key in ("made", "events", "lost")] == list(map(int, status))
    return run.report


def test_stream_carries_more_than_the_buffer_holds(board):
    run = lab(board, "buffer 16K", "graph outer middle leaf k_console_write*", "stream on",
              *[".outer 1 20", ".sleepy 100000000"] * 10, "off", "status", "stream off", cpus=1,
              icount=True)
    assert streamed(run)["lost"] == 0 and run.calls["leaf"] == 600
    assert run.functions["outer"]["timed"] == 200
    assert "stream" not in {line.thread for line in run.graph() if not line.text.startswith("/*")}


def test_stream_counts_what_it_cannot_carry(board):
    run = lab(board, "buffer 16K", "graph outer middle leaf", "stream on", "clear",
              *[".both outer 1 5000", ".sleepy 50000000"] * 3, "off", "status")
    report = streamed(run)
    assert run.results[3] == -4 and report["made"] == 300000 and 2000 < report["events"] < 300000
    assert "the stream fell behind" in run.decode("show").stdout


def test_stream_keeps_its_limit_when_a_word_wraps_the_ring(board):
    """Each call takes three slots, and the bursts bring each of them to the ring's end in turn."""
    bursts = [line for extra in range(12) for line in (f".outer 1 {500 + extra}", ".drain 1")]
    run = lab(board, "buffer 4K", "graph outer middle leaf --depth 1", "stream on", *bursts, "off",
              "status", cpus=1, icount=True)
    report = streamed(run)
    assert report["made"] == 2 * sum(range(500, 512)) and report["events"] > 1000


def test_stream_counts_what_was_overwritten_before_it(board):
    run = lab(board, "buffer 4K", "function leaf", ".leaf 0 1000", "stream on", "status", cpus=1)
    assert streamed(run)["lost"] > 700


def test_draining_from_a_main_loop_is_not_traced(board):
    run = lab(board, "function leaf feed_watchdog", ".leaf 0 50", ".watch_dumps 0", "stream on",
              ".drain 0", ".leaf 0", "pause", cpus=1, icount=True)
    assert run.calls == {"leaf": 51}


def test_stream_counts_what_a_plain_port_calls_while_draining(board):
    run = lab(board, "function leaf lab.c:feed*", ".leaf 0 50", ".watch_dumps 0", ".hide_traps 1",
              "stream on", ".drain 0", "pause", "status", ".hide_traps 0", cpus=1, icount=True)
    assert run.text.count("during cw_stream_drain() counts as lost") == 1
    feeds_while_recording = run.console.split("result: ")[2].count("~")
    assert run.calls == {"leaf": 50} and streamed(run)["lost"] == feeds_while_recording > 0


def test_a_crash_in_mid_stream_sends_nothing_twice(board):
    run = lab(board, "graph outer leaf", ".outer 1 300", ".panic_at_line 5", "stream on",
              ".sleepy 900000000 10", cpus=1, status=1)
    report = json.loads(run.decode("report", "--json", check=False).stdout)
    assert report["made"] == 2400 and 0 < report["lost"] <= 512


@pytest.mark.parametrize("action, cause, last", [
    ("overflow 0", "stack overflow", "overflow"),
    ("fault_in_hook 0", "cannot write", "middle"),
    ("panic_under_a_bad_hook 0", "as planned", "panic_under_a_bad_hook"),
    ("panic_beside_a_dead_cpu 0", "as planned", "panic_beside_a_dead_cpu"),
])
def test_crash_dumps_itself(board, action, cause, last):
    run = lab(board, "buffer 16K", f"graph outer middle {last} k_console_* mtx_*", ".watch_dumps 0",
              ".mute_port 0", "." + action, status=1)
    assert cause in run.text and "second fault" not in run.text
    assert run.console.count("~@cw:") == run.console.count("@cw:") > 4
    assert re.search(r"^CPU 0: main-\d+\n  #0 +" + last, run.decode("stacks").stdout, re.M)
    assert "/* crash in " in run.decode("show", "--around", "crash").stdout


def test_untraced_crash_prints_no_dump(board):
    assert "@cw:" not in lab(board, ".overflow 0", status=1).console


def calls_in(image, console):
    done = tool("report", image.path, "-", "--json", input=console)
    return {row["name"]: row["calls"] for row in json.loads(done.stdout)["functions"]}


def reset(machine):
    machine.ask("system_reset")
    machine.wait_for("callwake: ")


def save_ram(machine, board, path):
    start = int(make_variable(f"boards/{board.name}/board.mk", "LOAD_ADDRESS"), 16) - 0x1000
    machine.ask(("pmemsave", {"val": start, "size": 96 << 20, "filename": str(path)}))


def test_trace_outlives_a_reset(board, tmp_path):
    image = board.build("lab")
    with Machine(image, tmp_path, "--reboot", "-c", "function leaf") as machine:
        machine.wait_for("callwake: ")
        machine.type("dump --previous", "graph outer middle", ".outer 1 5", ".stop_for_good 0")
        assert "no earlier boot left a trace" in machine.wait_for("stopped")
        save_ram(machine, board, tmp_path / "hung.bin")
        reset(machine)
        machine.type(".leaf 0 2", "dump --previous")
        previous = machine.wait_for("result: ")
        machine.type("dump")
        current = machine.wait_for("result: ")
        save_ram(machine, board, tmp_path / "later.bin")

    expected = {"outer": 5, "middle": 5, "leaf": 15}
    assert calls_in(image, previous) == expected and calls_in(image, current) == {"leaf": 2}
    assert "main-" in tool("show", image.path, "-", input=previous).stdout
    for ram, options, calls in [("hung.bin", [], expected), ("later.bin", [], {"leaf": 2}),
                                ("later.bin", ["--previous"], expected)]:
        assert calls_in(image, tool("pull", image.path, "--ram", tmp_path / ram, *options).stdout) \
            == calls


@pytest.mark.parametrize("part, message", [(0, "no earlier boot left"), (1, "are damaged"),
                                           (2, "@cw:"), (3, "@cw:")],
                         ids=["header", "ring", "record", "cache-line"])
@pytest.mark.arch("aarch64")
def test_damage_over_a_reset_is_noticed(board, tmp_path, part, message):
    image = board.build("lab")
    with Machine(image, tmp_path, "--reboot") as machine:
        machine.wait_for("callwake: ")
        machine.type("function leaf", ".leaf 0 1000", "freeze", f".damage {part}",
                     ".stop_for_good 0")
        machine.wait_for("stopped")
        reset(machine)
        machine.type("dump --previous")
        console = machine.wait_for("result: ")
        save_ram(machine, board, tmp_path / "ram.bin")
    assert message in console
    if part >= 2:
        pulled = tool("pull", image.path, "--ram", tmp_path / "ram.bin", "--previous").stdout
        for dump in console, pulled:
            report = json.loads(tool("report", image.path, "-", "--json", input=dump).stdout)
            assert (report["made"], report["lost"]) == (1000, 1 if part == 2 else 8)


@pytest.mark.arch("aarch64")
def test_pull_names_what_is_wrong(board, tmp_path):
    image, other = board.build("lab"), board.build("overflow")
    with Machine(image, tmp_path, "-c", "graph main") as machine:
        machine.type(".stop_for_good 0")
        machine.wait_for("stopped")
        save_ram(machine, board, tmp_path / "ram.bin")
    (tmp_path / "zeros.bin").write_bytes(bytes(4096))
    (tmp_path / "kept.log").write_text("precious")
    for arguments, message in [([other.path, "--ram", tmp_path / "ram.bin"], "another build"),
                               ([image.path, "--ram", tmp_path / "zeros.bin"], "no sound header"),
                               ([image.path, "--gdb", tmp_path / "absent"], "cannot reach a GDB"),
                               ([image.path], "give one of --gdb")]:
        done = tool("pull", *arguments, "-o", tmp_path / "kept.log", check=False)
        assert done.returncode == 2 and message in done.stderr
        assert (tmp_path / "kept.log").read_text() == "precious"
    assert "#0  main <- run_application+" in tool("stacks", image.path, "--ram",
                                                  tmp_path / "ram.bin").stdout
