"""make bench-listing: the instructions that enabling all runs for each site, and how often."""
import re
from collections import Counter
from pathlib import Path

from common import ARCH, BOARD, SCRATCH, TOOL, build, execute, figures_in, require, save

RARE = 0.1  # runs per site; what a command does only once stays below this

Listing = dict[str, list[tuple[int, str]]]


def disassemble(image: Path) -> Listing:
    """Each function's instructions, with their addresses."""
    text = execute("llvm-objdump-19", "-d", "--no-show-raw-insn", image)
    functions = re.findall(r"^[0-9a-f]+ <(.+)>:\n((?: *[0-9a-f]+:.*\n)+)", text, re.M)
    listing: Listing = {}
    for name, body in functions:
        lines = re.findall(r"([0-9a-f]+):\s+(.*)", body)
        listing.setdefault(name, []).extend((int(at, 16), what) for at, what in lines)
    return listing


def count_between_landmarks(log: Path, landmark: int) -> Counter[int]:
    runs: Counter[int] = Counter()
    passed = 0
    with log.open() as lines:
        for line in lines:
            if line.startswith("Trace"):
                address = int(line.split("/")[1], 16)
                passed += address == landmark
                if passed == 1:
                    runs[address] += 1
    require(passed == 2, "QEMU's log does not hold both landmarks")
    return runs


def single_stepping() -> list[str]:
    """QEMU 9 has only the new option, and QEMU 7 only the old one."""
    has_new = "one-insn-per-tb" in execute(f"qemu-system-{ARCH}", "--help")
    return ["-accel", "tcg,one-insn-per-tb=on"] if has_new else ["-singlestep"]


def main() -> None:
    image = build("firmware/bench/listing")
    listing = disassemble(image)
    log = SCRATCH / "listing.exec"
    # On the host's clock, a machine that logs every step is too slow to calibrate its timers.
    console = execute(TOOL, "run", image, "--cpus", 1, "--icount", "--timeout", 600, "--",
                      *single_stepping(), "-d", "exec,nochain", "-D", log)
    sites = figures_in(console)["sites"]
    runs = count_between_landmarks(log, listing["landmark"][0][0])
    log.unlink()

    costs = {name: sum(runs[at] for at, _ in code) / sites for name, code in listing.items()}
    hot = {name: round(costs[name], 1)
           for name in sorted(costs, key=lambda name: -costs[name]) if costs[name] >= 1}
    for name, cost in hot.items():
        print(f"\n{name}: {cost} per site")
        for at, instruction in listing[name]:
            if runs[at] / sites >= RARE:
                print(f"{runs[at] / sites:6.1f}  {at:x}  {instruction.expandtabs()}")
    print(f"\n{sum(costs.values()):.0f} instructions for each of {sites:.0f} sites on {BOARD}.")
    save("bench-listing", hot)


if __name__ == "__main__":
    main()
