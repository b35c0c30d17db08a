"""libFuzzer under sanitizers: a fixed number of seeded runs, or for a time under `make fuzz`."""
import base64
import functools
import platform
import re
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import ROOT, SCRATCH, execute, glib_flags, lab, need_packages, tool

pytestmark = [
    pytest.mark.full,
    pytest.mark.boards("qemu-x86_64"),
    pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host"),
]

FUZZ = SCRATCH / "fuzz"
RUNS = 5000
FLAGS = """-std=gnu11 -O1 -g -D_GNU_SOURCE -Dmain=unused_main -fno-pie -Icore -Icore/include
    -Iarch/x86_64/include -Iarch/x86_64/patch -Itools/callwake -Ibuild/host
    -Ifirmware/bench/process -Icore/kernel -Iarch/x86_64/kernel -Iboards/qemu-x86_64
    -idirafter core/kernel/include""".split()
SANITIZERS = ["-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all",
              "-fno-sanitize=function"]  # one path carries callbacks of several pointer types


def sources(*patterns):
    return [str(path.relative_to(ROOT)) for each in patterns for path in sorted(ROOT.glob(each))]


def tool_sources():
    return execute("make", "-sf", "tools/make/build.mk", "--eval=say: ; @echo $(TOOL_SOURCES)",
                   "say").stdout.split()


@functools.cache
def compiled(source):
    output = FUZZ / (source.replace("/", "-") + ".o")
    flags = ["-fpatchable-function-entry=13,8"] if source.endswith("subjects.c") else SANITIZERS
    execute("clang-19", *FLAGS, *glib_flags("--cflags"), *flags, "-c", source, "-o", output)
    return output


def link(name, files, *flags):
    need_packages("libclang-rt-19-dev", "g++")
    FUZZ.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(2) as pool:
        objects = list(pool.map(compiled, [f"tests/fuzz/{name}.c", *files]))
    execute("clang-19", "-no-pie", *SANITIZERS, *objects, *flags, "-o", FUZZ / name)
    return FUZZ / name


def link_with_library(name, *more):
    parts = [f"core/{part}/*.c" for part in (ROOT / "core/layers").read_text().split()]
    library = [path for path in sources(*parts, "arch/x86_64/patch/*.c", "arch/x86_64/trace/*.[cS]")
               if not path.endswith(("masked.S", "only_cpu.c"))]
    program = link(name, [*more, *library, *sources("firmware/bench/process/*.[cS]"),
                          "tests/fuzz/subjects.c"],
                   "-Llinker", "-Tfirmware/bench/process/process.ld",
                   "-Wl,--build-id,-z,noexecstack,--defsym=cw_names_size=0x100000")
    tool("prepare", program)
    return program


@pytest.fixture
def fuzz(request):
    def run(program, seeds, least_coverage=300, **env):
        corpus = FUZZ / f"{program.name}-corpus"
        shutil.rmtree(corpus, ignore_errors=True)
        corpus.mkdir()
        for number, seed in enumerate(seeds):
            (corpus / str(number)).write_bytes(seed)
        seconds = request.config.getoption("fuzz_seconds")
        length = [f"-max_total_time={seconds}"] if seconds else [f"-runs={RUNS}", "-seed=1"]
        env["ASAN_OPTIONS"] = "detect_leaks=0:allocator_may_return_null=1:max_allocation_size_mb=64"
        log = execute(program, corpus, *length, "-timeout=30", "-close_fd_mask=3",
                      f"-artifact_prefix={program}-", env=env, timeout=(seconds or 0) + 600).stderr
        print(re.search(r"#\d+\sDONE.*", log)[0])
        # Seeds that were all turned away at the door would test nothing.
        assert int(re.search(r"INITED cov: (\d+)", log)[1]) > least_coverage
    return run


@pytest.mark.parametrize("form", ["chunks", "text"])
def test_dump_decoder(board, fuzz, form):
    run = lab(board, "graph outer middle jumper thrower --args 2 --ret", "function leaf --stack",
              "profile leaf", "trigger middle stack", "irqsoff", "wakeup", "maxstack leaf",
              "cover outer jumper", ".both outer 1 2", ".jumper 0", ".mark text", "off", "dump",
              commands="patch log 16K; probe leaf")
    assert min(run.results) == 0 and run.report["probes"][0]["hits"]
    lines = re.findall(r"@cw:(.*)\$", run.console)
    frames = [base64.b64decode(line + "==")[2:-4] for line in lines]
    chunks = b"\0" + b"".join(len(frame).to_bytes(2, "little") + frame for frame in frames)

    # The tool's own build has made the objects that hold no decoding.
    program = link("dumps", tool_sources(),
                   *sources("build/host/encode/*.o", "build/host/inspect/*.o"),
                   *glib_flags("--libs"), "-liberty", "-lcapstone",
                   "-ldw", "-lelf", "-lz", "-lm", "-lstdc++",
                   "-Wl,--wrap=exit")
    # Mending a damaged line takes many guesses, so the text has only one long line.
    longest = min(len(line) for line in lines if len(line) >= 200)
    text = "".join(f"[0.1] @cw:{line}$\r\n" for line in lines if len(line) <= longest).encode()
    fuzz(program, [chunks if form == "chunks" else text], FUZZ_IMAGE=str(run.image.path))


COMMANDS = [
    "graph * !leaf --root outer --depth 2 --min 1ns --args 2 --ret --cpu 0 --thread c*\nshow\ndump",
    "function subjects.c:l?af m[a-z]* #1-2 --stack; status; list *:mod:x; show 3",
    "profile *\ntop 2\npause\nresume\nfreeze\nclear\nmarks\nhelp graph\nselftest",
    "graph *; trigger leaf arg1 == 3 freeze --after 1us --count 1\nshow --around trigger",
    "graph *; trigger middle duration > 1ns stack; trigger outer ret != 0x10 dump\ntrigger",
    "buffer 8K --keep oldest; patch log 4K; patch protocol rendezvous; graph *\npatch; stream on",
    "gr\tou\t\x1b[D\x7f\x01\x05\x17\n\x1b[A\x15dump --previous",
]


def test_command_parser(board, fuzz):
    fuzz(link_with_library("commands"), [line.encode() for line in COMMANDS])


def test_plan_reader(board, fuzz):
    image = board.build("lines").path
    planned = tool("probe", image, "loop+*").stdout + tool("probe", image, "typed", "ratio").stdout
    seeds = [digits.encode() for digits in re.findall(r"@(\S+)\S{4}$", planned, re.M)]
    fuzz(link("plans", sources("core/format/*.c")), seeds, least_coverage=40)


def test_module_loader(board, fuzz, tmp_path):
    (tmp_path / "seed.c").write_text("long outer(long); long (*hook)(long) = outer;"
                                     "long twice(long n) { return outer(n) + hook(n); }"
                                     "long (*own)(long) = twice;")
    board.make("module", APP=tmp_path, OUT=tmp_path / "seed.elf", NAME="seed")
    seed = (tmp_path / "seed.elf").read_bytes()
    fuzz(link_with_library("modules", "core/kernel/module_elf.c"),
         [seed, seed.replace(b"seed\0", b"se\1d\0")])
