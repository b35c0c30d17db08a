"""`probe`: lines, inlined functions and single instructions."""
import collections
import itertools
import json
import re

import pytest

from harness import ROOT, Machine, execute, executed_entries, follow, qemu_version, tool
from viewers import export

SOURCE = (ROOT / "tests/target/lines/lines.c").read_text().splitlines()
PROBES_AT_ONCE = 64
one_board = pytest.mark.arch("aarch64")


def line(label):
    return f"lines.c:{next(n for n, text in enumerate(SOURCE, 1) if f'/* {label} */' in text)}"


def play(board, commands, *lines, status=0, **options):
    return board.build("lines", **options).run(
        commands=commands, input="\n".join(lines or ["work"]) + "\n\x04", status=status)


def passes(run, *options):
    return re.findall(r"/\* probe \S+, (in .*) \*/", run.decode("show", *options).stdout)


def hits(run):
    return {row["place"]: row["hits"] for row in run.report["probes"]}


def planned(board, *words):
    return tool("probe", board.build("lines").path, *words).stdout.strip()


BUILDS = [{}, pytest.param({"OPT": "-O0"}, marks=pytest.mark.full),
          pytest.param({"TOOLCHAIN": "clang"}, marks=pytest.mark.full)]


@pytest.mark.parametrize("options", BUILDS, ids=str)
def test_each_pass_of_a_line_has_its_variables(board, options):
    run = play(board, f"probe {line('IN_LOOP')} i, square; probe {line('INLINED')} value",
               **options)
    assert passes(run) == ["in first_user: value=5", "in second_user: value=-4",
                           "in first_user: value=6",
                           *(f"in loop: i={i}, square={i * i}" for i in range(4))]
    assert hits(run) == {line("IN_LOOP"): 4, line("INLINED"): 3}
    assert (run.report["made"], run.report["lost"]) == (7, 0)


def test_every_inlined_copy_is_found(board):
    run = play(board, f"probe store_scaled value scale; probe {line('INLINED')}; probe loop turns")
    assert [text for text in passes(run) if ":" in text] == [
        "in first_user: value=5, scale=3", "in second_user: value=-4, scale=-4",
        "in first_user: value=6, scale=3", "in loop: turns=4"]
    assert hits(run) == {"store_scaled": 3, line("INLINED"): 3, "loop": 1}


def test_the_manuals_example_counts_each_copy_of_a_loops_test(board, tmp_path):
    page = (ROOT / "docs/line-probes.md").read_text()
    said = follow(re.search(r"```sh\n(.*?)```", page, re.S)[1], board, tmp_path)
    assert "probe is_digit, in parse_number: c=" in said
    assert re.findall(r"^ +(\d+)  (\S+)", said, re.M) == [("24", "is_digit"), ("5", "parser.c:50")]


def test_values_have_their_types_or_an_excuse(board):
    run = play(board, f"probe {line('TYPED')} ratio label colour on_stack total pair gone")
    assert passes(run) == ['in typed: ratio=1.25, label="text", colour=GREEN, on_stack=-3, '
                           "total=-7, pair=<not captured>, gone=<optimised out>"]
    assert "gone is optimised out" in run.errors


def test_variables_on_the_stack_are_read_whole_and_alone(board):
    run = play(board, f"probe {line('STACKED')} one two first four eight")
    assert passes(run)[0] == (f"in stacked: one={0x81}, two={0x8182}, first=1, four={0x81828384}, "
                              f"eight={0x8182838485868788}")


@pytest.mark.arch("loongarch64")
def test_a_frame_pointer_that_is_not_set_yet_is_not_followed(board):
    run = play(board, "probe stacked first eight last")
    assert passes(run)[1] == "in stacked: first=3, eight=<not captured>, last=4"


def test_a_trigger_tests_a_probes_variables(board):
    place = line("IN_LOOP")
    run = play(board, f"probe {place} i square; trigger {place} i>0 && square & 4 freeze; "
               "probe store_scaled value; trigger store_scaled value < 0 stack")
    shown = run.decode("show").stdout
    assert passes(run)[-1] == "in loop: i=2, square=4" and hits(run)[place] == 3
    assert re.search(r"value=-4 \*/\n.*trigger 2: second_user.*\n => second_user\n", shown)
    assert shown.count("trigger") == 2


def test_probes_are_listed_and_removed(board):
    run = play(board, "probe store_scaled; probe loop", "work", "probe --remove 1", "work", "probe",
               "show", "probe --remove store_scaled", "off", "work")
    assert "probe 1: store_scaled (hits 3, ended)\nprobe 2: loop (hits 2, at 1 address)" in run.text
    assert "/* probe loop, in loop */" in run.text
    assert "is not the number or the place of a probe that is set" in run.text
    assert hits(run) == {"store_scaled": 3, "loop": 2}


def test_a_callback_changes_registers(board):
    run = play(board, f"probe {line('ANSWER')}", f"callback {line('ANSWER')}")
    assert run.number("changed") == 123457


@one_board
@pytest.mark.full
def test_a_production_build_has_no_callbacks(board):
    run = play(board, "probe answer", "callback answer", PRODUCTION="yes")
    assert "a production build has no callbacks" in run.text


def test_a_fault_in_a_slot_is_the_instructions_own(board):
    commands = planned(board, "crash+*").splitlines()
    plain, probed = (play(board, "marks", *lines, "crash", status=1)
                     for lines in ([], [text for text in commands if text[0] != "#"]))
    assert re.search(r"#0 .*", probed.text)[0] == re.search(r"#0 .*crash.*", plain.text)[0]


@pytest.mark.arch("riscv64")
def test_a_slot_that_no_jump_reaches_from_ends_in_a_trap(board):
    run = play(board, "; ".join(planned(board, "far_away+*").splitlines()))
    assert sorted(hits(run).values()) == [1, 2, 2, 2]


def test_what_cannot_be_probed_is_refused(board):
    image = board.build("lines")
    refusals = {"loop+0": "its function's site", "cw_probe_hit": "in the library",
                "k_arch_vectors+0": "the path of traps", "_start+0": "a CPU's start",
                "k_breakpoint": "path of traps", "untraced": "CW_NOTRACE",
                "lines.c:1": "the next that has is", "absent.c:3": "a file called absent.c",
                "absent": "no function is called 'absent'", "loop+9000": "has only",
                "loop+1": "no instruction|site", "loop absent": "no variable 'absent'"}
    for place, reason in refusals.items():
        done = tool("probe", image.path, *place.split(), check=False)
        assert done.returncode == 2 and re.search(reason, done.stderr), place
    assert planned(board, "keyed+*").count("it is a static key") == 1
    assert board.arch == "x86_64" or planned(board, "swap_if_zero+*").count("exclusive") >= 3


@pytest.mark.boards("stm32f405")
def test_code_in_flash_is_refused(board):
    done = tool("probe", board.build("depth", CHECKED="no").path, "main", check=False)
    assert "its code may be in flash" in done.stderr


@one_board
def test_the_target_checks_the_plan(board):
    good = planned(board, "loop")
    other = tool("probe", board.build("depth").path, "main").stdout.strip()
    run = play(board, None, "probe loop", good[:-6] + good[-5:], other, "work", "probe")
    assert re.findall(r"error: probe: (.*)", run.text) == [
        "the host must plan it: type what `callwake probe IMAGE.elf loop` prints",
        "the plan is damaged or cut short", "the plan is for another build of the image"]
    assert "no probes" in run.text


@one_board
def test_the_target_checks_the_bytes(board, tmp_path):
    image = board.build("lines")
    code = image.path.read_bytes()
    command = planned(board, "answer")
    start = image.symbols["answer"].address - image.symbols["_start"].address + code.index(
        b"ARM\x64") - 56 + 8
    changed = tmp_path / "changed.elf"
    changed.write_bytes(code[:start] + bytes.fromhex("1f2003d5") + code[start + 4:])
    said = tool("run", changed, input=f"{command}\nprobe\n\x04").stdout
    assert "is not the image's" in said and "no probes" in said


@one_board
def test_every_view_shows_them(board, tmp_path):
    run = play(board, "graph first_user; probe store_scaled value")
    # A tick may come at any time.
    shown = re.sub(r".*(irq|interrupt).*\n", "", run.decode("show").stdout)
    assert re.search(r"first_user\(\) {\n.*    /\* probe store_scaled", shown)
    assert len(passes(run, "--function", "second_user")) == 1
    assert "        3  store_scaled (value)" in run.decode("report").stdout
    assert '\n"store_scaled","value","",3,' in run.decode("report", "--by", "probe", "--csv").stdout
    within = json.loads(run.decode("report", "--json", "--root", "first_user").stdout)
    assert within["probes"][0]["hits"] == 2
    for kind in "perfetto", "trace-dat":
        exported = export(run, kind, tmp_path).read_bytes()
        assert b"probe store_scaled, in second_user: value=-4" in exported
    tree = run.decode("report", "--tree", "--root", "first_user").stdout
    assert re.search(r"  first_user\n(.*    \[.*\n)* +2 +- +-    \[probe store_scaled\]\n", tree)
    said = run.decode("export", "--format", "folded", "-o", tmp_path / "folded").stderr
    assert "3 hits of probes have no duration" in said
    assert export(play(board, "probe store_scaled"), "folded", tmp_path).read_text() == (
        "main;first_user;[probe store_scaled] 2\nmain;second_user;[probe store_scaled] 1\n")
    (tmp_path / "log").write_text(run.console)
    assert re.search(r"3 +3 .*probe store_scaled", run.decode("diff", tmp_path / "log").stdout)


@one_board
def test_hits_outlast_the_buffer_and_can_be_pulled(board, tmp_path):
    image = board.build("lines")
    with Machine(image, tmp_path, "-c", f"buffer 1K; probe {line('IN_LOOP')} i",
                 qemu=["-gdb", "unix:gdb.sock,server=on,wait=off"]) as machine:
        machine.type(*["work"] * 50, "freeze")
        machine.wait_for("result: 0")
        pulled = tool("pull", image.path, "--gdb", tmp_path / "gdb.sock").stdout
    report = json.loads(tool("report", image.path, "-", "--json", input=pulled).stdout)
    assert report["probes"][0]["hits"] == report["made"] == 200 > report["events"]


@pytest.mark.parametrize("order", ["patch log 1M; probe answer", "probe answer; patch log 1M"])
def test_the_text_log_has_the_trap_and_the_slot(board, tmp_path, order):
    run = play(board, order, "dump", "off", "dump")
    slots = run.image.symbols["cw_probe_slots"].address
    probed = run.image.symbols["answer"].address + (5 if board.arch == "x86_64" else 8)

    def code_at(path, address):
        return execute("llvm-objdump-19", "-dz", f"--start-address={address}",
                       f"--stop-address={address + 8}", path).stdout.split(">:")[-1]

    for dump, changed in (1, [True, True]), (2, [True, False]):
        run.decode("text", "--dump", dump, "-o", tmp_path / "then.elf")
        assert [code_at(tmp_path / "then.elf", address) != code_at(run.image.path, address)
                for address in (slots, probed)] == changed


def count_executions(board, image, functions, tmp_path):
    """What QEMU runs of them in the work, without probes; and what the work prints."""
    marks = {image.symbols[name].address: name for name in ("work_begins", "work_ends")}
    ranges = [f"{address:#x}+1" for address in marks]
    ranges += ["{:#x}+{}".format(*image.symbols[name]) for name in functions]
    stepping = (["-singlestep"] if qemu_version(board) < (8, 1)
                else ["-accel", "tcg,one-insn-per-tb=on"])
    run = image.run(cpus=1, input="work\n\x04", qemu=[
        *stepping, "-d", "exec,nochain", "-dfilter", ",".join(ranges), "-D", tmp_path / "log"])
    names = {address: address for name in functions for address in range(
        image.symbols[name].address, sum(image.symbols[name]))}
    executed = executed_entries(tmp_path / "log", {**names, **marks})
    in_work = executed[executed.index("work_begins") + 1:executed.index("work_ends")]
    # QEMU logs each turn of an x86 `rep`.
    return (collections.Counter(address for address, _ in itertools.groupby(in_work)),
            re.search("sorted .*", run.text)[0])


@pytest.mark.full
def test_every_instruction_of_real_functions(board, tmp_path):
    image = board.build("every_instruction")
    stems = r"duk_bi_array_prototype_sort|duk__array_(qsort|sort_\w+)|memcpy|strtod|_strtod_l"
    functions = [name for name in image.symbols if re.fullmatch(rf"({stems})(\.\w+\.\d)?", name)]
    truth, result = count_executions(board, image, functions, tmp_path)
    assert "1,3,3,5,7,8,9;10,9,a,b,c,,," in result

    lines = [text for name in functions
             for text in tool("probe", image.path, f"{name}+*").stdout.splitlines()]
    commands = [text for text in lines if not text.endswith("it is in its function's site")]
    assert len(lines) == sum(len(image.instructions(name)) for name in functions) > 1000
    assert [text for text in commands if text.startswith("#")] == []
    script = "".join("\n".join([*commands[first:first + PROBES_AT_ONCE], "work\nprobe;off;clear\n"])
                     for first in range(0, len(commands), PROBES_AT_ONCE))
    run = image.run(cpus=1, input=script + "\x04", timeout=600)
    assert set(re.findall("sorted .*", run.text)) == {result}
    counted = {image.symbols[name].address + int(offset, 16): int(count) for name, offset, count in
               re.findall(r"probe \d+: (\S+)\+(\w+) \(hits (\d+)", run.text)}
    assert len(counted) == len(commands)
    assert counted == {address: truth[address] for address in counted}
    assert sum(map(bool, counted.values())) > len(counted) / 3


@pytest.mark.arch("riscv64")
def test_every_instruction_on_one_architecture(board, tmp_path):
    test_every_instruction_of_real_functions(board, tmp_path)
