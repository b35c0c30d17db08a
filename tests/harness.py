"""Builds images with make, boots them with the host tool, and reads what they print."""
import contextlib
import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import socket
import subprocess
from collections import namedtuple
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
TOOL = ROOT / "build/host/callwake"
SCRATCH = ROOT / "build/tests"


def make_variable(path, name):
    found = re.search(rf"^{name} *:= *(.*)$", (ROOT / path).read_text(), re.M)
    return found[1].strip() if found else ""


def folders_with(pattern, is_small):
    """The boards or architectures that are microcontrollers, or those that are not."""
    def arch_of(path):
        return make_variable(path, "ARCH") or path.parent.name

    return sorted(path.parent.name for path in ROOT.glob(pattern) if is_small == bool(
        make_variable(f"arch/{arch_of(path)}/arch.mk", "MICROCONTROLLER")))


ALL_BOARDS = folders_with("boards/*/board.mk", is_small=False)
ALL_ARCHES = folders_with("arch/*/arch.mk", is_small=False)
MICROCONTROLLERS = folders_with("boards/*/board.mk", is_small=True)
ONE_THREAD = ["-accel", "tcg,thread=single"]

Symbol = namedtuple("Symbol", "address size")
Line = namedtuple("Line", "cpu thread duration depth text")


def execute(*command, check=True, timeout=900, input="", env=None):
    """Runs a command in the project's root, apart from the make that started the tests."""
    clean = {key: value for key, value in os.environ.items()
             if key not in ("MAKEFLAGS", "MFLAGS", "MAKELEVEL", "BOARD")}
    done = subprocess.run([str(word) for word in command], cwd=ROOT, env={**clean, **(env or {})},
                          input=input, capture_output=True, text=True, errors="replace",
                          timeout=timeout)
    if check and done.returncode:
        pytest.fail(f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}", pytrace=False)
    return done


def tool(*arguments, **options):
    return execute(TOOL, *arguments, **options)


def version_in(text):
    return tuple(map(int, re.search(r"(\d+)\.(\d+)", text).groups()))


def qemu_version(board):
    return version_in(execute(f"qemu-system-{board.arch}", "--version").stdout)


@functools.cache
def is_emulated(name):
    """Whether this QEMU has the board's machine."""
    program, _, machine = make_variable(f"boards/{name}/board.mk", "QEMU").split()[:3]
    return machine.split(",")[0] in execute(program, "-M", "help").stdout.split()


def gcc_version(board):
    """Empty where the board has no GCC."""
    compiler = shutil.which(f"{board.gcc_prefix}gcc")
    return version_in(execute(compiler, "-dumpfullversion").stdout) if compiler else ()


@contextlib.contextmanager
def turn_to_build(board):
    """Two makes for one board would write the same objects. A make's own time-out ends the wait."""
    SCRATCH.mkdir(parents=True, exist_ok=True)
    with open(SCRATCH / f"{board}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def copy_checkout(to, *built):
    """`built` are folders to take along, to save time: make rebuilds whatever is out of date."""
    shutil.copytree(ROOT, to, ignore=lambda folder, names: (
        {".git", "build"} if folder == str(ROOT) else ()))
    for folder in built:
        if (ROOT / folder).exists():
            shutil.copytree(ROOT / folder, to / folder)
    return to


class Board:
    """A board, and the make options that every image for it gets."""

    def __init__(self, name, **options):
        self.name = name
        self.options = options
        self.arch = make_variable(f"boards/{name}/board.mk", "ARCH")
        self.max_cpus = int(make_variable(f"boards/{name}/board.mk", "MAX_CPUS"))
        self.gcc_prefix = make_variable(f"arch/{self.arch}/arch.mk", "GCC_PREFIX")
        self.qemu = []
        self.variant = ""

    def make(self, *targets, check=True, input="", env=None, **options):
        settings = [f"{key}={value}" for key, value in {**self.options, **options}.items()]
        with turn_to_build(self.name):
            return execute("make", *targets, f"BOARD={self.name}", *settings, check=check,
                           input=input, env=env)

    def build(self, app, **options):
        """`app` is a folder in tests/target, or a path. The library gets its assertions."""
        folder = f"tests/target/{app}" if "/" not in str(app) else str(app)
        settings = tuple(sorted({"CHECKED": "yes", **self.options, **options}.items()))
        return Image(_build(self.name, folder, settings), self.qemu,
                     1 if self.name in MICROCONTROLLERS else 1024)

    def run(self, app, **options):
        return self.build(app).run(**options)


@functools.cache
def _build(board, folder, settings):
    digest = hashlib.sha1(repr((folder, settings)).encode()).hexdigest()[:8]
    path = SCRATCH / board / f"{Path(folder).name}-{digest}.elf"
    Board(board).make("image", APP=folder, OUT=path, **dict(settings))
    return path


class Image:
    def __init__(self, path, qemu=(), max_cpus=1024):
        self.path = path
        self.max_cpus = max_cpus
        self.qemu = list(qemu)

    def run(self, cpus=2, input="", commands=None, icount=False, qemu=(), status=0, timeout=120):
        """Boots it. `status` is what the host tool must exit with; None accepts any."""
        options = ["--cpus", min(cpus, self.max_cpus), "--timeout", timeout]
        options += ["--icount"] if icount and cpus == 1 else []
        # `run` refuses this on some boards, where only a program that never spins gets through.
        qemu = ["-icount", "shift=0,sleep=off", *qemu] if icount and cpus > 1 else qemu
        options += ["-c", commands] if commands else []
        done = tool("run", self.path, *options, "--", *self.qemu, *qemu, input=input, check=False,
                    timeout=timeout + 30)
        run = Run(self, done)
        if status not in (None, done.returncode):
            pytest.fail(f"exit status {done.returncode}\n{run.text[-3000:]}{done.stderr}")
        return run

    @functools.cached_property
    def symbols(self):
        rows = map(str.split, execute("llvm-nm-19", "-S", self.path).stdout.splitlines())
        return {row[3]: Symbol(int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4}

    @property
    def all_functions(self):
        """(name, address) pairs, static functions of one name included."""
        rows = map(str.split, execute("llvm-nm-19", self.path).stdout.splitlines())
        return [(row[2], int(row[0], 16)) for row in rows if len(row) == 3 and row[1] in "tTW"]

    def instructions(self, function):
        """The address of each instruction of a function."""
        start, size = self.symbols[function]
        listing = execute("llvm-objdump-19", "-d", f"--start-address={start}",
                          f"--stop-address={start + size}", self.path).stdout
        return [int(address, 16) for address in re.findall(r"^ *([0-9a-f]+):\s", listing, re.M)]


class Run:
    def __init__(self, image, done):
        self.image = image
        self.status = done.returncode
        self.console = done.stdout
        self.errors = done.stderr
        self.text = re.sub(r"@cw:.*\n", "", done.stdout)

    def decode(self, verb, *options, **more):
        return tool(verb, self.image.path, "-", *options, input=self.console, **more)

    @functools.cached_property
    def report(self):
        return json.loads(self.decode("report", "--json").stdout)

    @property
    def functions(self):
        return {row["name"]: row for row in self.report["functions"]}

    @functools.cached_property
    def raw(self):
        """The same, with the tracer's own time left in."""
        report = json.loads(self.decode("report", "--json", "--raw").stdout)
        return {row["name"]: row for row in report["functions"]}

    @property
    def calls(self):
        return {name: row["calls"] for name, row in self.functions.items()}

    def graph(self):
        return parse_graph(self.decode("show").stdout)

    def number(self, label):
        """The number after "label: " on the console."""
        return int(re.search(rf"{re.escape(label)}: (\d+)", self.text)[1])


def parse_graph(text):
    rows = re.findall(r"^ ?(\d+)\) +(\S+)-\d+ *\| (.{13,}?) \|  ( *)(.*)$", text, re.M)
    return [Line(int(cpu), thread, float(time[2:].split()[0]) if "us" in time else None,
                 len(indent) // 2, what) for cpu, thread, time, indent, what in rows]


def outline(lines):
    """A graph's calls as indented text, without interrupts, switches and gaps. Those split a leaf
    into an entry and a return, and a tick may come at any time, so the two are joined again."""
    calls = "\n".join("  " * line.depth + line.text for line in lines
                      if not line.text.startswith("/*"))
    for end, joined in (r"\}", ";"), (r"\} /\* \S+ (= .*)", r"; /* \3"):
        calls = re.sub(rf"^( *)(\S.*) \{{\n\1{end}$", rf"\1\2{joined}", calls, flags=re.M)
    return calls.splitlines()


def executed_entries(log, names):
    """The functions that QEMU entered, in order. It logs a block and then takes that back if an
    interrupt came first."""
    entered = []
    for line in log.read_text().splitlines():
        if line.startswith("Stopped"):
            entered.pop()
        elif line.startswith("Trace"):
            entered.append(names[int(line.split("/")[1], 16)])
    return entered


def lab(board, *lines, **options):
    """Runs tests/target/lab on these lines. `results` has what each command returned."""
    run = board.run("lab", input="\n".join(lines) + "\n\x04", **options)
    run.results = [int(number) for number in re.findall(r"^result: (-?\d+)$", run.text, re.M)]
    return run


@functools.cache
def glib_flags(*kinds):
    """What a program that links parts of the host tool needs: --cflags, --libs or both."""
    return execute("pkg-config", *kinds, "glib-2.0").stdout.split()


def follow(step, board, folder):
    """Runs a block of the manual's shell commands in `folder`, and returns what it printed."""
    step = re.sub(r"make image (.*) OUT=", rf"make -C {ROOT} image BOARD={board.name} \1 "
                  f"OUT={folder}/", step)
    return execute("sh", "-ec", f"cd {folder}; PATH={TOOL.parent}:$PATH\n{step}").stdout


def need_packages(*names):
    execute("tools/need-packages", *names)


class Machine:
    """An image that runs on beside the test, with QEMU's monitor on a socket in `folder`."""

    def __init__(self, image, folder, *options, qemu=(), cpus=2):
        self.folder = folder
        self.console = ""
        self.process = subprocess.Popen(
            [str(word) for word in [TOOL, "run", image.path, "--cpus", cpus, "--timeout", 100,
                                    *options, "--", "-qmp", "unix:qmp.sock,server=on,wait=off",
                                    *qemu]],
            cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)

    def __enter__(self):
        return self

    def __exit__(self, *unused):
        self.process.kill()
        self.process.communicate()

    def type(self, *lines):
        self.process.stdin.write("".join(line + "\n" for line in lines).encode())
        self.process.stdin.flush()

    def wait_for(self, text):
        """Returns the console up to the next line that holds `text`. The run's time-out ends it."""
        start = len(self.console)
        for line in self.process.stdout:
            self.console += line.decode(errors="replace")
            if text.encode() in line:
                return self.console[start:]
        pytest.fail(f"no '{text}' in: {self.console[-2000:]}")

    def ask(self, *commands):
        """Gives QMP commands, each a name or a name and its arguments; returns the last answer."""
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(60)
            link.connect(str(self.folder / "qmp.sock"))
            replies = map(json.loads, link.makefile())
            for command in ("qmp_capabilities", *commands):
                name, arguments = (command, {}) if isinstance(command, str) else command
                link.sendall(json.dumps({"execute": name, "arguments": arguments}).encode())
                reply = next(each for each in replies if "return" in each or "error" in each)
                assert "return" in reply, reply
            return reply["return"]
