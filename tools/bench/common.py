"""What the benchmarks share. Each is started by make, in the project's root."""
import json
import re
import subprocess
import sys
from pathlib import Path

BOARD, ARCH = sys.argv[1:3]
TOOL = "build/host/callwake"
SCRATCH = Path("build", BOARD, "bench")

Figures = dict[str, float]


def execute(*command: object, timeout: int = 900) -> str:
    """Returns what a command prints. Ends the benchmark if it fails."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                          errors="replace", timeout=timeout, close_fds=False)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"bench: {complaint}")


def progress(text: str) -> None:
    print(f"  {text}", file=sys.stderr)


def build(app: str, *options: str) -> Path:
    brief = [option.split()[0] for option in options]
    image = SCRATCH / "-".join([Path(app).name, *brief, "image.elf"])
    progress(" ".join([app, *brief]))
    execute("make", "image", f"BOARD={BOARD}", f"APP={app}", f"OUT={image}", *options)
    return image


def run(image: Path, cpus: int = 1) -> str:
    return execute(TOOL, "run", image, "--cpus", cpus, "--icount", "--timeout", 600)


def figures_in(text: str) -> Figures:
    return {key: float(value) for key, value in re.findall(r"^figure (\S+) (\S+)", text, re.M)}


def section_sizes(image: Path) -> dict[str, int]:
    rows = re.findall(r"^(\.\S+) +(\d+)", execute("llvm-size-19", "-A", image), re.M)
    return {name: int(size) for name, size in rows}


def print_table(heading: list[str], rows: list[list[object]]) -> None:
    def text(cell: object) -> str:
        return f"{cell:,.1f}".removesuffix(".0") if isinstance(cell, (int, float)) else str(cell)

    lines = [heading, *([text(cell) for cell in row] for row in rows)]
    widths = [max(len(line[column]) for line in lines) for column in range(len(heading))]
    for label, *cells in lines:
        padded = [cell.rjust(width) for cell, width in zip(cells, widths[1:])]
        print(label.ljust(widths[0]), *padded, sep="  ")


def save(name: str, figures: object) -> None:
    path = Path("build", BOARD, f"{name}.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(figures, indent=2) + "\n")
    print(f"As JSON: {path}")
