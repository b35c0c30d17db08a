"""make bench-program: what sites and each recorder cost the demo's scripts as a whole."""
from common import BOARD, build, figures_in, print_table, run, save, section_sizes

BUILDS = {"without the flag": "SITES=no", "plain nops": "ARMING=demand", "armed": "ARMING=boot"}


def main() -> None:
    rows: dict[str, dict[str, float]] = {}
    for label, option in BUILDS.items():
        image = build("firmware/bench/whole", option)
        figures = figures_in(run(image))
        rows[label] = {"instructions": figures["off"], "text": section_sizes(image)[".text"],
                       "sites": figures["sites"]}
    for recorder in ("function", "graph", "profile"):
        rows[f"{recorder} *"] = {**rows["armed"], "instructions": figures[recorder]}
    rows["graph * --budget 5%"] = {**rows["armed"], "instructions": figures["budget"],
                                   "sites": figures["traced"]}

    def with_increase(row: dict[str, float], key: str) -> list[float]:
        return [row[key], 100 * row[key] / rows["without the flag"][key] - 100]

    print(f"The demo's scripts on {BOARD}. These are counts in QEMU, not timings.")
    print_table(["", "instructions", "more, %", "text bytes", "more, %", "sites"],
                [[label, *with_increase(row, "instructions"), *with_increase(row, "text"),
                  row["sites"]] for label, row in rows.items()])
    save("bench-program", rows)


if __name__ == "__main__":
    main()
