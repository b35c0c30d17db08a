"""Times, pairing and limits, on dumps that are written here; and seeded round trips."""
import json
import random
import re

import pytest

from dumps import ENTRY, EXIT, SPAN_BEGIN, SPAN_END, START, STOP, SWITCH, Dump
from harness import Image, execute, lab, parse_graph, tool

pytestmark = pytest.mark.arch("aarch64")
YEAR = 365 * 24 * 3600


def report(dump):
    done = tool("report", dump.image.path, "-", "--json", input=dump.text())
    return {row["name"]: row for row in json.loads(done.stdout)["functions"]}


def show(dump, *options):
    return tool("show", dump.image.path, "-", *options, input=dump.text()).stdout


@pytest.mark.parametrize("hz, start", [(10**9, 2**64 - 1500), (62500000, 2**64 - 90),
                                       (3 * 10**9, 20 * YEAR * 3 * 10**9),
                                       (32768, 40 * YEAR * 32768)],
                         ids=["wrap", "slow-wrap", "years", "slow-years"])
def test_wrap_uptime_and_idle_gaps(board, hz, start):
    dump = Dump(board.build("lab"), hz)
    dump.add(0, 1, start, ENTRY, "outer")
    dump.call(0, 1, start + 10, 2 * hz, "leaf")
    dump.call(1, 2, start + 5 * hz, hz, "middle")
    dump.add(0, 1, start + YEAR * hz, EXIT, "outer")
    rows = report(dump)
    assert [rows[name]["total_ns"] for name in ("leaf", "middle", "outer")] == \
        [2 * 10**9, 10**9, YEAR * 10**9]
    times = [float(line.split()[0]) for line in show(dump, "--time").splitlines() if line[0] != "#"]
    assert times == sorted(times) and round(times[-1] - times[0]) == YEAR
    assert round(times[0]) == (start // hz if start < 2**63 else 0)


def test_a_mean_between_ticks_is_exact(board):
    dump = Dump(board.build("lab"), 10**7)
    for call, ticks in enumerate([1, 1, 1, 0, 0]):
        dump.call(0, 1, 10 * call, ticks, "leaf")
    assert report(dump)["leaf"]["mean_ns"] == 60


def test_calls_that_the_trace_begins_or_ends_in_are_marked(board):
    dump = Dump(board.build("lab"))
    dump.add(0, 1, 100, EXIT, "middle")
    dump.add(0, 1, 200, ENTRY, "outer")
    dump.call(0, 1, 300, 50, "leaf")
    assert {name: row["max_ns"] for name, row in report(dump).items()} == \
        {"outer": None, "leaf": 50}
    assert "} /* middle */" in show(dump) and "outer: its return is not in the trace" in show(dump)


@pytest.mark.parametrize("overwritten, expected", [(0, 2), (4, 0)])
def test_migration_through_an_overflowed_buffer(board, overwritten, expected):
    """The return and the next entry were on CPU 1, so the two on CPU 0 are no pair."""
    dump = Dump(board.build("lab"))
    dump.note(0, 0, START, 0, 1, runs=1)
    dump.add(0, 1, 10, ENTRY, "outer")
    dump.note(0, 20, SWITCH, 1, 2, runs=1)
    dump.note(1, 30, SWITCH, 3, 1, runs=2)
    dump.add(1, 1, 40, EXIT, "outer")
    dump.add(1, 1, 50, ENTRY, "outer")
    dump.note(1, 60, SWITCH, 1, 3, runs=1)
    dump.call(1, 3, 65, 1, "leaf")
    dump.note(0, 70, SWITCH, 2, 1, runs=3)
    dump.add(0, 1, 85, EXIT, "outer")
    dump.overwritten[1] = overwritten
    row = report(dump)["outer"]
    assert (row["timed"], row["max_ns"]) == (expected, 35 if expected else None)


@pytest.mark.parametrize("overwritten, expected", [(0, 2), (6, 0)])
def test_spans_through_an_overflowed_buffer(board, tmp_path, overwritten, expected):
    dump = Dump(board.build("lab"))
    dump.note(0, 0, START, 0, 1, runs=1)
    dump.mark(0, 1, 10, SPAN_BEGIN, "s")
    dump.note(0, 20, SWITCH, 1, 2, runs=1)
    dump.note(1, 30, SWITCH, 3, 1, runs=2)
    dump.mark(1, 1, 40, SPAN_END, "s")
    dump.mark(1, 1, 50, SPAN_BEGIN, "s")
    dump.note(1, 60, SWITCH, 1, 3, runs=1)
    dump.call(1, 3, 65, 1, "leaf")
    dump.note(0, 70, SWITCH, 2, 1, runs=3)
    dump.mark(0, 1, 85, SPAN_END, "s")
    dump.overwritten[1] = overwritten
    done = tool("report", dump.image.path, "-", "--json", input=dump.text())
    assert [(row["timed"], row["max_ns"]) for row in json.loads(done.stdout)["marks"]] == \
        [(expected, 35 if expected else None)]
    tool("export", dump.image.path, "-", "--format", "perfetto", "-o", tmp_path / "out",
         input=dump.text())
    assert (b"its end is not in the trace" in (tmp_path / "out").read_bytes()) == (not expected)


def test_the_table_marks_calls_that_its_times_lack(board):
    dump = Dump(board.build("lab"))
    dump.call(0, 1, 10, 5, "leaf")
    dump.add(0, 1, 20, ENTRY, "leaf")
    assert "leaf (subjects.c), 1 not timed\n" in \
        tool("report", dump.image.path, "-", input=dump.text()).stdout


@pytest.mark.parametrize("selection, counts", [
    (["--min", "1us"], [1]), (["--max", "1us"], [3, 3]), (["--from", "25us"], [4]),
    (["--to", "+15us"], [2]), (["--cpu", "0"], [7])], ids=str)
def test_folding_counts_only_what_is_selected(board, selection, counts):
    dump = Dump(board.build("lab"))
    for index in range(7):
        dump.call(0, 1, 10000 * index, 5000 if index == 3 else 10, "leaf")
    found = re.findall(r"leaf\(\);(?: /\* (\d+) times)?", show(dump, "--fold", *selection))
    assert [int(count or 1) for count in found] == counts


def test_names_stay_whole_characters_and_plain_text(board, tmp_path):
    dump = Dump(board.build("lab"))
    dump.threads = {1: "12345678\xc3\xa9", 2: "\x1b[31m\n"}
    dump.note(0, 5, SWITCH, 2, 1)
    dump.call(0, 1, 10, 5, "leaf")
    assert "12345678?-1" in show(dump)
    dump.threads[1] = "\xc2\x9b\xc2\xa9\xed\xa0\x80"  # a C1 control, a sign, a surrogate
    assert " ??\xa9???-1" in show(dump)
    tool("export", dump.image.path, "-", "--format", "trace-dat", "-o", tmp_path / "out",
         input=dump.text())
    assert b"\x1b[" not in (tmp_path / "out").read_bytes()


def link(folder, sources):
    """An image that holds only these sources' functions."""
    for name, text in sources.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    execute("clang-19", "--target=aarch64-linux-gnu", "-g", "-nostdlib", "-static", "-fuse-ld=lld",
            "-Wl,--build-id,-e0,--defsym=cw_text_start=0x1000,--defsym=cw_text_end=0x1000000",
            *(folder / name for name in sources), "-o", folder / "image.elf")
    return Image(folder / "image.elf")


def call_all(image, path):
    """Each function once, for as many microseconds as its place in the image."""
    dump = Dump(image)
    for place, address in enumerate(sorted(address for name, address in image.all_functions
                                           if name[0] != "$"), 1):
        dump.call(0, 1, 100000 * place, 1000 * place, address)
    path.write_text(dump.text())
    return image.path, path


def test_namesakes_stay_apart(board, tmp_path):
    """In files of one name, and where one build has cloned one of them."""
    def run(build, suffix):
        source = '__attribute__((used)) static int {0}(int n) __asm__("{0}{1}");' \
                 "static int {0}(int n) {{ return n; }}"
        return call_all(link(tmp_path / build, {
            "net/util.c": source.format("init", ""), "usb/util.c": source.format("init", ""),
            "a.c": source.format("poll", suffix), "b.c": source.format("poll", ".isra.0")}),
            tmp_path / build / "log")

    old, new = run("old", ""), run("new", ".part.0")
    files = {"net/util.c": 1000, "usb/util.c": 2000, "a.c": 3000, "b.c": 4000}
    rows = json.loads(tool("report", *old, "--json").stdout)["functions"]
    assert {row["file"]: row["total_ns"] for row in rows} == files
    assert tool("show", *old, "--function", "usb/util.c:*").stdout.count("init();") == 1
    rows = json.loads(tool("diff", *old, *new, "--json").stdout)["functions"]
    assert {row["file"]: (row["old"], row["new"]) for row in rows} == \
        {file: (ns, ns) for file, ns in files.items()}
    assert "one;usb/util.c:init 2000\n" in tool("export", *old, "--format", "folded", "-o-").stdout


def test_templates_go_by_their_names(board, tmp_path):
    files = call_all(link(tmp_path, {"a.cpp": """
        namespace ns {
        template <class T> T twice(T n) { return n + n; }
        template unsigned long twice(unsigned long);
        struct box { bool operator>(int); template <class T> bool operator<(T n) { return n; } };
        bool box::operator>(int n) { return *this < n; }
        }
        extern "C" int f(int n) { return n; }"""}), tmp_path / "log")
    shown = tool("show", *files, "--function", "ns::*", "--function", "f").stdout
    assert set(re.findall(r"\|  (\S.*)\(\);", shown)) == \
        {"ns::twice<unsigned long>", "ns::box::operator>", "ns::box::operator< <int>", "f"}
    assert "twice" in tool("show", *files, "--function", "ns::twice<unsigned long>").stdout


def test_nothing_pairs_across_a_pause(board):
    dump = Dump(board.build("lab"))
    dump.add(0, 1, 10, ENTRY, "outer")
    dump.note(0, 20, STOP, 1, 0)
    dump.note(0, 30, START, 1, 1)
    dump.add(0, 1, 40, EXIT, "outer")
    assert report(dump)["outer"]["timed"] == 0


def test_the_target_pairs_as_the_host_does(board):
    """Across switches, CPUs, a longjmp and a pause, and deeper than the target times calls."""
    run = lab(board, "graph outer middle leaf recurse sleepy jumper thrower", ".both outer 1 3",
              ".both sleepy 1000000", ".jumper 0", "pause", ".outer 1", "resume", ".recurse 60",
              "off", "show", "dump")
    on_target, on_host = parse_graph(run.text), run.graph()
    assert len(on_host) > 180 and max(line.depth for line in on_host) == 60
    assert on_target == [line._replace(duration=None) if line.text == "}" and line.depth >= 48
                         else line for line in on_host]


def test_later_patterns_override_earlier_ones(board):
    dump = Dump(board.build("lab"))
    for index, name in enumerate(["outer", "middle", "leaf"]):
        dump.call(0, 1, 10 * index, 5, name)
    for patterns, expected in [(["subjects.c:*", "!*l*", "leaf"], ["outer", "leaf"]),
                               (["leaf", "!*l*"], []), (["!middle"], ["outer", "leaf"])]:
        options = [f"--function={pattern}" for pattern in patterns]
        assert re.findall(r"(\w+)\(\);", show(dump, *options)) == expected
    for pattern, message in [("lefa", "no function matches 'lefa'"), ("", "no function matches ''"),
                             ("[a", "the pattern '[a' lacks a closing")]:
        done = tool("show", dump.image.path, "-", "--function=leaf", f"--function={pattern}",
                    input=dump.text(), check=False)
        assert done.returncode == 2 and message in done.stderr


def test_a_moved_image_resolves(board):
    dump = Dump(board.build("lab"), moved_by=0xffff8000c0001000)
    dump.call(0, 1, 10, 5, "leaf")
    assert list(report(dump)) == ["leaf"]


def test_percentiles(board):
    dump = Dump(board.build("lab"))
    for index, duration in enumerate(random.Random(1).sample(range(1, 201), 200)):
        dump.call(0, 1, 1000 * index, duration, "leaf")
    row = report(dump)["leaf"]
    assert [row[key + "_ns"] for key in ("min", "p50", "p90", "p99", "max", "mean")] == \
        [1, 100, 180, 198, 200, 100]


@pytest.mark.parametrize("seed", range(5))
def test_random_schedules_give_the_true_times(board, seed):
    chance, dump, time = random.Random(seed), Dump(board.build("lab")), 0
    names = ["outer", "middle", "leaf"]
    truth = {name: {"calls": 0, "self_ns": 0, "switched_ns": 0, "total_ns": 0} for name in names}
    stacks, runs, running = {thread: [] for thread in range(1, 6)}, {}, {0: 1, 700: 2}
    for step in range(100000):
        ticks, cpu = chance.randrange(1, 50), chance.choice(list(running))
        time += ticks
        for thread, stack in stacks.items():
            if stack:
                part = "self_ns" if thread in running.values() else "switched_ns"
                truth[stack[-1]][part] += ticks
            for name in set(stack):
                truth[name]["total_ns"] += ticks
        thread, choice = running[cpu], chance.random()
        if choice < 0.1 or step < 20:
            other = running[cpu] = chance.choice(sorted(set(stacks) - set(running.values())))
            runs[other] = runs.get(other, 0) + 1
            dump.note(cpu, time, SWITCH, thread, other, runs[other])
        elif choice < 0.55 and step < 1000 and thread in runs:
            stacks[thread].append(chance.choice(names))
            truth[stacks[thread][-1]]["calls"] += 1
            dump.add(cpu, thread, time, ENTRY, stacks[thread][-1])
        elif stacks[thread]:
            dump.add(cpu, thread, time, EXIT, stacks[thread].pop())
        if step > 1000 and not any(stacks.values()):
            break
    rows = report(dump)
    assert {name: {key: rows[name][key] for key in truth[name]} for name in names} == truth


def test_claims_beyond_the_limits_are_refused(board):
    many, deep, newer, fast = (Dump(board.build("lab")) for _ in range(4))
    for cpu in range(1025):
        many.call(cpu, 1, 0, 1, "leaf")
    for time in range(65537):
        deep.add(0, 1, time, ENTRY, "leaf")
    newer.version, fast.hz = 3, 10**12
    for dump, message in [(many, "more than 1024 CPUs"), (deep, "more than 65536 deep"),
                          (newer, "format 3, and this callwake reads"),
                          (fast, "makes no sense")]:
        done = tool("report", dump.image.path, "-", input=dump.text(), check=False)
        assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


def test_diff_gates(board, tmp_path):
    for name, app, duration in [("old", "lab", 1000), ("same", "lab", 1040), ("slow", "lab", 1060)]:
        dump = Dump(board.build(app, APP_CFLAGS="" if name == "old" else "-O1"))
        dump.call(0, 1, 0, duration, "leaf")
        dump.call(0, 1, 5000, 100000, "outer")
        (tmp_path / name).write_text(dump.text())
    old, new = board.build("lab", APP_CFLAGS="").path, dump.image.path

    def diff(name, *options):
        return tool("diff", old, tmp_path / "old", new, tmp_path / name, *options, check=False)

    assert diff("same", "--fail-over", "5%").returncode == diff("slow").returncode == 0
    assert diff("slow", "--fail-over", "5%", "--ignore-under", "1us").returncode == 0
    done = diff("slow", "--fail-over", "5%")
    assert done.returncode == 1 and "+6.0% ! leaf (subjects.c)" in done.stdout
    assert json.loads(diff("slow", "--json").stdout)["functions"][0]["new"] == 1060
    assert diff("slow", "--fail-over", "lots").returncode == 2

    dump.untallied = 1
    (tmp_path / "full").write_text(dump.text())
    assert diff("full", "--fail-over", "50%").returncode == 3

    dump.untallied, dump.overwritten[0] = 0, 2
    (tmp_path / "lossy").write_text(dump.text())
    assert diff("lossy", "--fail-over", "5%").returncode == 3
