"""Reads the exports, with the viewers' own programs where Debian has them."""
import collections
import html
import re

from harness import execute, need_packages

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
SLICE_BEGINS, SLICE_ENDS, INSTANT = 1, 2, 3

Slice = collections.namedtuple("Slice", "stack began ended notes")


def export(run, name, tmp_path, *options):
    run.decode("export", "--format", name, "-o", tmp_path / name, *options)
    return tmp_path / name


def trace_cmd_report(path, *options):
    need_packages("trace-cmd")
    return execute("trace-cmd", "report", *options, "-i", path)


def read_trace_dat(path):
    done = trace_cmd_report(path, "-t", "-R")
    assert not done.stderr and "FAILED" not in done.stdout
    return done.stdout


def read_flame_graph(path):
    need_packages("libdevel-nytprof-perl")
    done = execute("perl", FLAMEGRAPH, "--minwidth=0", path)
    assert not done.stderr
    widths = collections.Counter()
    for name, count in re.findall(r"<title>(.*) \(([\d,]+) samples", done.stdout):
        widths[html.unescape(name)] += int(count.replace(",", ""))
    return widths


def fields(data):
    """A protocol buffer message, as lists of values by field."""
    found, at = collections.defaultdict(list), 0

    def varint():
        nonlocal at
        value = shift = 0
        while True:
            value |= (data[at] & 0x7f) << shift
            at, shift = at + 1, shift + 7
            if data[at - 1] < 0x80:
                return value

    while at < len(data):
        tag, value = varint(), varint()
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        found[tag >> 3].append(value)
    return found


def read_folded(path):
    lines = (line.rsplit(" ", 1) for line in path.read_text().splitlines())
    return {stack: int(count) for stack, count in lines}


def read_perfetto(path):
    """Its slices and instants, as they end. Each has the names of those around it, and its own."""
    names, stacks, slices = {}, collections.defaultdict(list), []
    for packet in map(fields, fields(path.read_bytes())[1]):
        for name in (fields(fields(data)[2][0]) for data in packet[12]):
            names[name[1][0]] = name[2][0].decode()
        for event in map(fields, packet[11]):
            stack, time, kind = stacks[event[11][0]], packet[8][0], event[9][0]
            if kind in (SLICE_BEGINS, INSTANT):
                notes = {note[10][0].decode(): note[6] for note in map(fields, event[4])}
                stack.append((names[event[10][0]] if event[10] else None, time, notes))
            if kind in (SLICE_ENDS, INSTANT):
                slices.append(Slice([name for name, *_ in stack], stack[-1][1], time, stack[-1][2]))
                stack.pop()
    assert not any(stacks.values())
    return slices


def own_times(slices, thread):
    """As a folded export has them."""
    times = collections.Counter()
    for stack, began, ended, _ in filter(lambda each: all(each.stack), slices):
        times[";".join([thread, *stack])] += ended - began
        times[";".join([thread, *stack[:-1]])] -= ended - began
    del times[thread]
    return dict(times)
