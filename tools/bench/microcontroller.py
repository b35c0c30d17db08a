"""make bench on a microcontroller: what tracing costs, in guest instructions and in bytes."""
import os
import re

from common import BOARD, SCRATCH, Figures, build, figures_in, print_table, require, run, save

FIRST_SHADOW_STACK = {"minimal": 32 * 16, "console": 64 * 16}  # struct cw_cpu's first_frames
GATES = 8

INSTRUCTIONS = {
    "not-gated": "not gated",
    "gated-off": "gated and off",
    "function": "function",
    "graph": "graph, entry and return",
    "instrumented": "-finstrument-functions, storing a timestamp",
    "values": "graph --args 2 --ret",
    "short": "too short for --min",
    "profile": "profile, entry and return",
    "maxstack": "maxstack",
    "cover": "cover",
}
BYTES = {f"{config}-{part}": f"CONFIG={config}: {label}" for config in FIRST_SHADOW_STACK
         for part, label in [("flash", "flash"), ("ram", "RAM, without buffer, frames and gates")]}
GROWTH = {"sites-text": "by sites", "instrumented-text": "by -finstrument-functions"}


def input_sections(app: str, part: str, file: str, *options: str) -> list[tuple[str, int]]:
    """The names and sizes that a part of the linker's map gives for matching files."""
    path = SCRATCH / "link.map"
    path.parent.mkdir(parents=True, exist_ok=True)
    # The symbol makes it link again, and so write the map.
    image = build(app, *options, f"APP_LDFLAGS=-static -Map={path} --defsym=pid={os.getpid()}")
    require("@cw:" in run(image) or "footprint" not in app, f"{image} made no dump")
    dropped, kept = path.read_text().split("Linker script and memory map")
    rows = re.findall(r"^ (\.\S+)\s+0x\w+\s+0x(\w+) (\S+)", kept if part == "kept" else dropped,
                      re.M)
    return [(name, int(size, 16)) for name, size, source in rows if re.search(file, source)]


def total(sections: list[tuple[str, int]], names: str) -> int:
    return sum(size for name, size in sections if re.match(rf"\.({names})", name))


def library_size(config: str) -> Figures:
    sections = input_sections("firmware/bench/footprint", "kept", "libcallwake|trampolines",
                              f"CONFIG={config}", f"GATES={GATES}")
    return {f"{config}-flash": total(sections, r"text|s?rodata|s?data(?!\.cw_sites_start)|cw_"),
            f"{config}-ram": total(sections, "s?data|s?bss") - FIRST_SHADOW_STACK[config]
            - total(sections, r"s?bss\.cw_gates|data.cw_sites_start")}


def text_growth() -> Figures:
    plain, sites, instrumented = (
        total(input_sections("firmware/bench/engine", "dropped", "duktape", f"APP_CFLAGS={flags}"),
              "text|s?rodata")
        for flags in ("-DPLAIN -fpatchable-function-entry=0", "-DSITES",
                      "-DINSTRUMENTED -fpatchable-function-entry=0 -finstrument-functions"))
    return {"sites-text": round(100 * (sites / plain - 1), 1),
            "instrumented-text": round(100 * (instrumented / plain - 1), 1)}


def main() -> None:
    figures = {**figures_in(run(build("firmware/bench/gates"))), **text_growth()}
    for config in FIRST_SHADOW_STACK:
        figures.update(library_size(config))
    print(f"What tracing costs on {BOARD}. Instructions are counted in QEMU, and are not timings.")
    tables = {"Instructions added": INSTRUCTIONS, "Bytes": BYTES,
              "Percent added to Duktape's text": GROWTH}
    for heading, rows in tables.items():
        print()
        print_table([heading, ""], [[label, figures[key]] for key, label in rows.items()])
    save("bench", figures)


if __name__ == "__main__":
    main()
