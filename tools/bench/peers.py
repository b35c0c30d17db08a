"""make bench-peers: our instruction counts beside those of Linux ftrace, uftrace and XRay."""
import platform
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import cost
from common import (ARCH, SCRATCH, Figures, execute, figures_in, print_table, progress, require,
                    save)
from programs import SOURCES, UFTRACE, XRAY_BYTES_PER_CALL, build_loop


class Guest(NamedTuple):
    debian: str
    traced_call: str
    machine: list[str]
    options: str


GUESTS = {
    "aarch64": Guest("arm64", "__arm64_sys_getppid", ["-M", "virt", "-cpu", "cortex-a72"],
                     "console=ttyAMA0"),
    "x86_64": Guest("amd64", "__do_sys_getppid", ["-M", "pc", "-cpu", "qemu64,+rdtscp"],
                    "console=ttyS0 tsc=reliable"),
}

# The guest runs this after it has measured ftrace.
PEERS_SCRIPT = f"""#!/bin/sh -e
export PATH=/usr/bin:/bin
mkdir -p /dev/shm
echo peer plain; /loop-plain
echo peer uftrace; {' '.join(UFTRACE)} -d /tmp/data /loop-uftrace; uftrace report -d /tmp/data | cat
echo peer XRay; XRAY_OPTIONS=xray_logfile_base=/tmp/xray. /loop-xray; cat /tmp/xray.* | wc -c
"""


def copy_with_libraries(root: Path, program: Path, to: Path) -> None:
    libraries = [Path(path) for path in re.findall(r"(/\S+) \(", execute("ldd", program))]
    for source, target in [(program, to), *zip(libraries, libraries)]:
        copy = root / target.relative_to("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)


def add_user_space_peers(root: Path) -> None:
    """They are the host's own programs, so only a guest of its architecture can run them."""
    for tracer in ("plain", "uftrace", "xray"):
        copy_with_libraries(root, build_loop(tracer), Path(f"/loop-{tracer}"))
    installed = re.findall(r"^/.*(?:bin/uftrace|\.so)$", execute("dpkg", "-L", "uftrace"), re.M)
    for path in map(Path, [*installed, "/bin/sh", "/bin/cat", "/bin/mkdir", "/usr/bin/wc"]):
        copy_with_libraries(root, path, path)
    (root / "peers").write_text(PEERS_SCRIPT)
    (root / "peers").chmod(0o755)


def run_linux(guest: Guest) -> str:
    root, kernel, initrd = SCRATCH / "root", SCRATCH / "vmlinuz", SCRATCH / "initrd"
    shutil.rmtree(root, ignore_errors=True)
    for folder in ("dev", "proc", "tmp", "tracing"):
        (root / folder).mkdir(parents=True)
    if not kernel.exists():
        progress(f"downloading Debian's kernel for {guest.debian}")
        execute("tools/debian-kernel", guest.debian, kernel)
    execute(f"{ARCH}-linux-gnu-gcc", "-O2", "-static", f'-DTRACED_CALL="{guest.traced_call}"',
            SOURCES / "init.c", "-o", root / "init")
    if ARCH == platform.machine() == "x86_64":
        add_user_space_peers(root)
    execute("sh", "-c", f"(cd {root} && find . | sort | cpio --quiet -o -H newc) >{initrd}")

    progress("Linux")
    console = execute(
        f"qemu-system-{ARCH}", *guest.machine, "-accel", "tcg", "-icount", "shift=0,sleep=off",
        "-rtc", "base=2024-01-01,clock=vm", "-m", 512, "-nic", "none", "-nographic", "-no-reboot",
        "-kernel", kernel, "-initrd", initrd,
        "-append", f"{guest.options} loglevel=1 nokaslr panic=-1 cryptomgr.notests")
    require("finished" in console, f"the Linux guest failed:\n{console[-2000:]}")
    return console


def read_peers(console: str) -> dict[str, Figures]:
    linux, *rest = re.split(r"^peer (\w+)$", console, flags=re.M)
    peers = {"Linux " + re.findall(r"kernel (\S+)", linux)[0]: figures_in(linux)}
    outputs = dict(zip(rest[::2], rest[1::2]))
    if outputs:
        plain = figures_in(outputs.pop("plain"))
        calls = int(plain["calls"])
        require(re.search(rf" {calls} +subject", outputs["uftrace"]), "uftrace lost calls")
        xray_bytes = int(re.findall(r"^\d+$", outputs["XRay"], re.M)[0])
        require(xray_bytes >= XRAY_BYTES_PER_CALL * calls, "XRay lost calls")
        for name, output in outputs.items():
            peers[name] = {"graph": round(figures_in(output)["cost"] - plain["cost"], 1)}
    return peers


def main() -> None:
    require(ARCH in GUESTS, "Debian 12 has kernels for BOARD=qemu-aarch64 and qemu-x86_64 only")
    ours = {**cost.call_costs("restartable"), **cost.patching_costs(), **cost.probe_costs()}
    peers = read_peers(run_linux(GUESTS[ARCH]))
    print("Guest instructions, unless it says bytes. These are counts in QEMU, not timings.")
    print_table(["", "peer", "callwake", "its cost", "times ours"],
                [[label, name, ours[key], figures[key], figures[key] / ours[key]]
                 for key, label in {**cost.INSTRUCTIONS, **cost.BYTES}.items()
                 for name, figures in peers.items() if key in figures])
    print("Linux's callback is its function tracer, not recording. It enables among more sites:",
          int(next(iter(peers.values()))["sites"]))
    save("bench-peers", {"callwake": ours, **peers})


if __name__ == "__main__":
    main()
