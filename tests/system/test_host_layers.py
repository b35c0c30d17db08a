"""The host tool's folders depend one way, and one file holds what only Linux has."""
import re

from harness import ROOT, execute

LAYERS = ["base", "image", "capture", "model", "view", "target", "main.c"]
SOURCES = ROOT / "tools/callwake"
ONLY_LINUX = re.compile(r"memfd_create|prctl|pipe2|syscall|splice|sendfile|getrandom|accept4|"
                        r"(epoll|eventfd|signalfd|timerfd|inotify|pidfd)\w*")


def layer_of(source):
    return LAYERS.index(source.relative_to(SOURCES).parts[0])


def symbols(source, kind):
    built = ROOT / "build/host/objects" / f"{source.relative_to(ROOT)}.o"
    return execute("llvm-nm-19", "--just-symbol-name", "--extern-only", kind, built).stdout.split()


def uses():
    return [(source, name) for source in sorted(SOURCES.rglob("*.c"))
            for name in symbols(source, "--undefined-only")]


def test_host_objects_use_only_earlier_layers():
    home = {name: source for source in SOURCES.rglob("*.c")
            for name in symbols(source, "--defined-only")}
    inside = [(source, name) for source, name in uses() if name in home]
    assert {layer_of(source) for source, _ in inside} == set(range(len(LAYERS)))
    assert [f"{source.name} uses {name} from {home[name].relative_to(SOURCES)}"
            for source, name in inside if layer_of(home[name]) > layer_of(source)] == []


def test_host_files_include_only_earlier_layers():
    """Types and inline functions leave no symbols."""
    assert [f"{source.name} includes {header}" for source in SOURCES.rglob("*.[ch]")
            for header in re.findall(r'#include "(.*)"', source.read_text())
            if (SOURCES / header).exists() and layer_of(SOURCES / header) > layer_of(source)] == []


def test_host_calls_that_only_linux_has_are_in_one_file():
    callers = {source for source, name in uses() if ONLY_LINUX.fullmatch(name)}
    namers = {source for source in SOURCES.rglob("*.[ch]")
              if re.search(r'"/proc/|<linux/|F_[GS]ETPIPE_SZ', source.read_text())}
    assert callers | namers == {SOURCES / "base/linux.c"}
