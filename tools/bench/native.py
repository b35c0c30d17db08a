"""make bench-native: nanoseconds per call on this machine's own cores, beside uftrace and XRay."""
import re
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

from common import execute, figures_in, print_table, require, save
from programs import UFTRACE, XRAY_BYTES_PER_CALL, build_loop

REPEATS = 9
UFTRACE_BYTES_PER_EVENT = 16


class Row(NamedTuple):
    tracer: str
    options: str = ""  # a command for callwake, or uftrace's own
    events: int = 0  # for each call


ROWS = {
    "callwake, off": Row("callwake", "off"),
    "callwake function": Row("callwake", "function subject", 1),
    "callwake graph": Row("callwake", "graph subject", 2),
    "callwake graph --args 2": Row("callwake", "graph subject --args 2", 2),
    "callwake graph --ret": Row("callwake", "graph subject --ret", 2),
    "callwake graph --min 1s": Row("callwake", "graph subject --min 1s"),
    "callwake graph --depth 1": Row("callwake", "graph outer subject --depth 1"),
    "callwake profile": Row("callwake", "profile subject"),
    "unsafe hook, entry and return": Row("stamps"),
    "XRay flight recorder": Row("xray"),
    "uftrace record": Row("uftrace", "", 2),
    "uftrace -A": Row("uftrace", "-A subject@arg1,arg2", 2),
    "uftrace -R": Row("uftrace", "-R subject@retval", 2),
    "uftrace -t 1s": Row("uftrace", "-t 1s"),
    "uftrace -D 1": Row("uftrace", "-D 1"),
}


def measure(program: Path, threads: int, row: Row) -> float:
    """Fails unless the tracer has a record of every call that it should."""
    with tempfile.TemporaryDirectory() as folder:
        prefix = ["env", f"XRAY_OPTIONS=xray_logfile_base={folder}/"]
        if row.tracer == "uftrace":
            prefix = [*UFTRACE, *row.options.split(), "-d", f"{folder}/data"]
        figures = figures_in(execute(*prefix, program, threads, row.options))
        calls = int(figures["calls"])
        if row.tracer == "uftrace":
            size = sum(path.stat().st_size for path in Path(folder, "data").glob("[0-9]*.dat"))
            least = UFTRACE_BYTES_PER_EVENT * row.events * calls
            recorded = size >= least if row.events else size < calls
        elif row.tracer == "xray":
            size = sum(path.stat().st_size for path in Path(folder).iterdir())
            recorded = size >= XRAY_BYTES_PER_CALL * calls
        else:
            recorded = figures.get("events", 0) // calls == row.events
    require(recorded, f"{program.name} did not record what it should")
    return figures["cost"]


def main() -> None:
    tracers = {"plain", *(row.tracer for row in ROWS.values())}
    programs = {tracer: build_loop(tracer) for tracer in sorted(tracers)}
    costs: dict[str, list[float]] = {label: [] for label in ROWS}
    for threads in (1, 2):
        bare = statistics.median(measure(programs["plain"], threads, Row("plain"))
                                 for _ in range(REPEATS))
        for label, row in ROWS.items():
            runs = [measure(programs[row.tracer], threads, row) for _ in range(REPEATS)]
            costs[label].append(round(statistics.median(runs) - bare, 1))

    cpu = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0]
    print(f"Nanoseconds added per call, on {cpu}.")
    print_table(["", "one core", "two cores"], [[label, *row] for label, row in costs.items()])
    save("bench-native", costs)


if __name__ == "__main__":
    main()
