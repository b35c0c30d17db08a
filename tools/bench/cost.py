"""make bench: what tracing costs, in guest instructions and in bytes."""
import json
import re

from common import (BOARD, SCRATCH, TOOL, Figures, build, execute, figures_in, print_table,
                    require, run, save, section_sizes)

CALLS = 200000  # as in firmware/bench/calls
CONFIGS = ["minimal", "console", "full"]
FIRST_SHADOW_STACK = 129 * 32  # struct cw_cpu's first_frames

# What `cw_command()` or the recorders alone do not link, and a firmware with threads would.
PORT_CALLS = ["cw_thread_add", "cw_thread_remove", "cw_thread_switch", "cw_trap_enter",
              "cw_trap_exit", "cw_record_irq", "cw_record_mark", "cw_crash", "cw_crash_dump"]

INSTRUCTIONS = {
    "off": "off",
    "function": "function",
    "graph": "graph, entry and return",
    "function-masked": "function, interrupts masked",
    "graph-masked": "graph, interrupts masked",
    "instrumented": "-finstrument-functions, storing a timestamp",
    "profile": "profile, entry and return",
    "values": "graph --args 2 --ret",
    "short": "too short for --min",
    "kept": "within --depth",
    "too-deep": "left out by --depth",
    "not-root": "left out by --root",
    "not-thread": "left out by --thread",
    "not-cpu": "left out by --cpu",
    "paused": "made while paused",
    "watched": "graph beside a duration trigger",
    "callback": "empty entry callback, no FP",
    **{f"callback-{count}": f"the same beside {count} unrelated" for count in (1, 10, 200)},
    "callback-fp": "empty entry callback that may use FP",
    "floats": "graph --args 2 --ret, with floats",
    "maxstack": "maxstack",
    "cover": "cover",
    "covered": "cover, once it has been given again",
    "irqsoff": "irqsoff, for each stretch",
    "wakeup": "wakeup, for each block, wake-up and switch",
    "probe": "probe, for each hit",
    "probe-value": "the same with a variable in a register",
    "probe-stack": "the same with one on the stack",
    "probe-global": "the same with a global one",
    "boot": "boot, per site",
    "enable-all": "enabling all, per site",
    "enable-one": "enabling one by name among 10,000",
    "calibrate": "measuring the costs, at the first graph",
}
BYTES = {
    "buffer": "buffer, per graph call",
    "wire": "on the wire, per graph call",
    "table": "table, per site, besides names",
    **{f"{config}-{part}": f"CONFIG={config} at -Os: {label}" for config in CONFIGS
       for part, label in [("code", "code and constants"),
                           ("ported", "the same with threads, marks and crashes"),
                           ("ram", "RAM, without buffer and shadow stacks")]},
}


def call_costs(recorders: str) -> Figures:
    image = build("firmware/bench/calls", f"RECORDERS={recorders}")
    console = run(image)
    require(re.search(rf"^ *{CALLS} .* traced_subject$", console, re.M),
            "the profile did not count every call")
    return figures_in(console)


def probe_costs() -> Figures:
    return figures_in(run(build("firmware/bench/probe")))


def patching_costs() -> Figures:
    image = build("firmware/bench/scale")
    figures = figures_in(run(image))
    return {**{key: figures[key] for key in ("boot", "enable-all", "enable-one", "calibrate")},
            "table": round(section_sizes(image)[".cw_sites"] / figures["sites"], 1)}


def wire_cost() -> float:
    """Everything that the demo's dump sends, with two characters for each line's end."""
    image, log = build("firmware/demo"), SCRATCH / "demo.log"
    console = run(image)
    log.write_text(console)
    report = json.loads(execute(TOOL, "report", image, log, "--json"))
    calls: int = sum(row["calls"] for row in report["functions"])
    return round(sum(len(line) + 2 for line in re.findall(r"@cw:\S+", console)) / calls, 1)


def code_bytes(sections: dict[str, int]) -> int:
    """Without the room that `prepare` fills: names, sites and start-up commands."""
    return sections[".library.text"] + sections.get(".library.rodata", 0)


def library_size(config: str) -> Figures:
    # An erratum's stubs take a page each, and whether there are any is a matter of addresses.
    options = [f"CONFIG={config}", "OPT=-Os", "NAMES=no", "ERRATA_LDFLAGS="]
    image = build("firmware/bench/size", *options)
    if BOARD.startswith("qemu-"):
        require("@cw:" in run(image), f"the {config} image made no dump")
    sections = section_sizes(image)
    keep = "APP_LDFLAGS=" + " ".join(f"--undefined={name}" for name in PORT_CALLS)
    ported = section_sizes(build("firmware/bench/size", *options, keep))
    return {f"{config}-code": code_bytes(sections), f"{config}-ported": code_bytes(ported),
            f"{config}-ram": sections[".library.data"] + sections[".library.bss"]
            - FIRST_SHADOW_STACK}


def command_stacks() -> Figures:
    """These images have no drivers but the generic boards'."""
    if not BOARD.startswith("qemu-"):
        return {}
    full, minimal = (figures_in(run(build("firmware/bench/stack", f"CONFIG={config}", "OPT=-Os")))
                     for config in ("full", "minimal"))
    return {**{f"stack-command-{key}": figure for key, figure in full.items()},
            "stack-minimal": max(minimal.values())}


def main() -> None:
    masked = call_costs("masked")
    figures = {**call_costs("restartable"), **patching_costs(), **probe_costs(),
               "wire": wire_cost(),
               "function-masked": masked["function"], "graph-masked": masked["graph"],
               **command_stacks()}
    for config in CONFIGS:
        figures.update(library_size(config))
    stacks = {key: key.removeprefix("stack-").replace("-", " ") for key in figures
              if key.startswith("stack-")}

    print(f"What tracing costs on {BOARD}. Instructions are counted in QEMU, and are not timings.")
    tables = {"Instructions added": INSTRUCTIONS, "Bytes": BYTES, "Bytes of stack": stacks}
    for heading, rows in tables.items():
        print()
        print_table([heading, ""], [[label, figures[key]] for key, label in rows.items()])
    save("bench", {key: figures[key] for rows in tables.values() for key in rows})


if __name__ == "__main__":
    main()
