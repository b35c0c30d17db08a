"""Callbacks, direct calls, stack traces, redirects and modules."""
import re
import zlib

import pytest

from harness import ALL_ARCHES, SCRATCH, Board, Machine, outline, parse_graph, tool

THREAD = "main run_application k_thread_begin"


def test_callbacks(board):
    board.run("callbacks", cpus=1)


@pytest.mark.boards(*(f"qemu-{arch}" for arch in ALL_ARCHES))
def test_a_hook_attaches_by_address_without_the_pattern_parser(board):
    image = board.build("tests/ports/by_address", GC_SECTIONS="yes")
    steps = re.findall(r"(\w+) error: (\d+)\s+calls: (\d+)", image.run(cpus=1).text)
    assert [(step, error != "0", int(calls)) for step, error, calls in steps] == [
        ("start", False, 0), ("first", False, 1), ("second", False, 2), ("again", False, 2),
        ("astray", True, 2), ("detach", False, 0)]

    parser = {"cw_patterns_evaluate", "cw_pattern_parse", "cw_pattern_matches"}
    assert parser <= set(board.build("callbacks").symbols)
    assert not parser & set(image.symbols)


def test_direct_calls(board):
    assert board.run("direct").number("straight") == (board.arch != "riscv64")


def recorded_stacks(text):
    return [" ".join(re.findall(r"=> (.*)", lines))
            for lines in re.findall(r"s_leaf <-\w+\n((?: => .*\n)+)", text)]


@pytest.mark.parametrize("commands", [None, "graph *"])
def test_stack_traces(board, commands):
    run = board.run("stacks", commands=commands)
    stacks = dict(re.findall(r"^(here|entry|return|interrupt): (.*)$", run.text, re.M))
    interrupt = stacks.pop("interrupt")
    assert stacks == dict.fromkeys(["here", "entry", "return"], f"s_inner s_outer {THREAD}")
    assert re.fullmatch(rf"s_handler k_interrupt .*s_outer {THREAD} \(may miss\)", interrupt)

    recorded = recorded_stacks(run.decode("show").stdout)
    assert recorded == recorded_stacks(run.text)
    assert recorded[0] == f"s_leaf s_inner s_outer {THREAD}"
    assert recorded[1].startswith("s_leaf s_handler k_interrupt ")
    assert recorded[1].endswith(f"s_outer {THREAD} (a caller may be missing after the interrupt)")


def test_redirect_and_fail(board):
    assert re.search(r"^original +redirect replace.c$", board.run("replace").text, re.M)


@pytest.mark.arch("aarch64")
def test_redirect_is_type_checked(board, tmp_path):
    (tmp_path / "main.c").write_text("""
        #include <callwake/redirect.h>
        int f(int n) { return n; }
        long g(char *p) { return *p; }
        int main(void) { return cw_redirect(f, g); }""")
    done = board.make("image", APP=tmp_path, OUT=tmp_path / "a.elf", check=False)
    assert done.returncode and "have different types" in done.stderr


def build_modules(board):
    folder = SCRATCH / board.name / "-".join(["modules", *board.options.values()])
    for name in ("first", "second", "needy"):
        board.make("module", APP=f"tests/modules/{name}", OUT=folder / f"{name}.elf")
    # make cannot see what the assembler includes, so the files' contents go into the flags.
    stamp = hash(tuple(int.from_bytes(path.read_bytes(), "little")
                       for path in sorted(folder.glob("*.elf"))))
    return board.build("modules", APP_CFLAGS=f"-Wa,-I{folder} -DFILES={stamp}")


MODULE_GRAPH = ["module_init();", "first_outer() {", "first_inner() {", "image_service();", "}",
                "}", "module_exit();", "module_init", "second_tail", "image_service();"]


def in_modules(lines):
    """Without callers, which may be inlined."""
    return [line.strip().split(" <-")[0] for line in outline(lines)]


def check_modules(run):
    assert in_modules(run.graph()) == in_modules(parse_graph(run.text)) == MODULE_GRAPH
    assert {(row["name"], row.get("module"), row["calls"]) for row in run.report["functions"]} >= {
        ("module_init", "first", 1), ("module_init", "second", 1), ("second_tail", "second", 1)}
    assert re.search(r"^first_inner +graph +first.c \[first\]$", run.text, re.M)
    assert re.findall(r"bytes of code (\w+)", run.decode("text").stdout) == ["added", "removed"] * 2


def test_modules(board):
    run = build_modules(board).run()
    assert run.number("beyond reach") == 1
    check_modules(run)


@pytest.mark.arch("aarch64")
def test_modules_nearby_and_armed_on_demand(board):
    run = build_modules(board).run(commands="patch arming demand", qemu=["-m", "128M"])
    assert run.number("beyond reach") == 0
    check_modules(run)


@pytest.mark.parametrize("commands", [None, "graph leaf frameless_* use_libgcc --ret"],
                         ids=["untraced", "traced"])
def test_rmmod_is_refused_only_while_a_thread_is_inside(board, commands):
    run = board.run("vacate", cpus=1, icount=True, commands=commands)
    verdicts = re.findall(r"^(\w+), (.*): (.*)$", run.text, re.M)
    assert len(verdicts) == 10
    for place, doing, verdict in verdicts:
        refusal = "a thread is still inside the module|a hooked return still leads into lodger"
        assert re.fullmatch(refusal if place == "inside" else "unloaded", verdict), (place, doing)


def as_sent(file):
    """What `callwake send` prints, for any file."""
    lines = [file[start:start + 38].hex() for start in range(0, len(file), 38)]
    return "\n".join(["insmod", *lines, f".{zlib.crc32(file):08x}\n"])


def errors(run):
    return re.findall(r"^error: (.*)", run.text, re.M)


@pytest.mark.arch("aarch64")
def test_refused_insmod_consumes_its_lines(board):
    whole = as_sent(bytes(200))
    second_line = whole.index("\n", 10) + 1
    damaged = [whole[:second_line] + text + whole[second_line + 1:]
               for text in (".", "x", "\n", "0" * 159 + ".\n")]
    run = board.run("receive", input=(
        f"{''.join(damaged)}{whole}too long\n{whole[7:]}no memory\n{whole}off\n"))
    assert errors(run) == [
        *["insmod: the module was damaged or cut short on its way"] * len(damaged),
        "insmod: that is not an ELF file",
        "too long: the module has 200 bytes, and at most 100 can be sent",
        "insmod: no memory to receive a module"]
    assert re.findall(r"^done: (.*)", run.text, re.M) == ["off"]


@pytest.mark.arch("aarch64")
def test_end_of_input_ends_insmod_and_the_console(board):
    run = board.run("receive", input="insmod\n7f454c46")
    assert "error: insmod: the module was cut short: its last line never came" in run.text


@pytest.mark.arch("aarch64")
def test_insmod_gives_up_on_a_silent_sender(board, tmp_path):
    """--icount skips the half minute."""
    with Machine(board.build("receive"), tmp_path, "--icount", cpus=1) as machine:
        machine.type("insmod", "7f454c46")
        machine.wait_for("insmod: the module was cut short: its last line never came")
        machine.type("off")
        machine.wait_for("done: off")


def test_hotfix_example(board, tmp_path):
    board.make("module", APP="firmware/hotfix/fix", OUT=tmp_path / "fix.elf")
    module = tool("send", tmp_path / "fix.elf").stdout
    damaged = module[:500] + "01"[module[500] == "0"] + module[501:]
    run = board.run("firmware/hotfix", cpus=4, input=(
        f"check\n{damaged}{module}redirect days_in_year fixed_days_in_year\ncheck\nrmmod fix\n"
        "restore days_in_year\nrmmod fix\ncheck\nstatus\n"))
    assert re.findall(r"(\d+) wrong answers of 1600, on 4 CPUs", run.text) == ["12", "0", "12"]
    assert errors(run) == [
        "insmod: the module was damaged or cut short on its way",
        "rmmod: a redirect or a hook on days_in_year still leads into fix"]
    assert "module: " not in run.text


@pytest.mark.arch("aarch64")
def test_production_build_cannot_change_behaviour(board):
    image = Board(board.name, PRODUCTION="yes", GC_SECTIONS="no").build("console")
    assert not [name for name in image.symbols if re.search("redirect|k_module|cw_module", name)]
    run = image.run(input=f"redirect step_a step_b\nfail step_a --return 1\n{as_sent(bytes(99))}"
                          "rmmod fix\nfunction step_a\nwork\ndump\n")
    assert errors(run) == ["unknown command 'redirect'; try 'help'",
                           "unknown command 'fail'; try 'help'",
                           "insmod: a production build has no modules",
                           "rmmod: a production build has no modules"]
    assert run.calls == {"step_a": 1}
