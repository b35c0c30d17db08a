"""The real library on simulated CPUs; and with each protective step taken out in turn."""
import functools
import re

import pytest

from anchors import find_anchors, unanchored_barriers
from harness import ALL_ARCHES, ROOT, SCRATCH, execute
from mutations import RELAXED, REWRITTEN

SMALL = ["enable", "disable", "trap", "trap-late", "rendezvous", "join"]
LARGER = ["trap-nmi", "rendezvous-nmi", "rendezvous-late", "demand", "join-late"]
SEEDED = ["enable-all", "rendezvous-nmis", "trap-foreign", "grace", "shared", "hidden", "rom",
          "mixed", "mixed-late", "probes"]
# These patch little, and so are the same on every architecture.
PORTABLE = ["rings", "rings-offline", "filters", "profile", "freeze", "freeze-later", "freeze-dump",
            "profile-cut", "deferred", "stream", "crash-stream", "crash-commands", "counts",
            "module", "threads", "threads-crash"]
PATIENCE = 3000

ANCHORS = find_anchors()


def build(arch, *arguments):
    execute("make", "-sj2", "-f", "tests/model/model.mk", f"ARCH={arch}", *arguments)


@functools.cache
def model(arch):
    build(arch)
    return SCRATCH / "model" / arch / "model"


def schedules(arch, *arguments):
    return int(re.match(r"schedules: (\d+)", execute(model(arch), *arguments).stdout)[1])


@pytest.mark.parametrize("arch", ALL_ARCHES)
@pytest.mark.parametrize("scenario", SMALL + [pytest.param(name, marks=pytest.mark.full)
                                              for name in LARGER])
def test_every_schedule(arch, scenario):
    assert schedules(arch, scenario, "all") > 1000


@pytest.mark.parametrize("arch", ALL_ARCHES)
@pytest.mark.parametrize("runs", [300, pytest.param(5000, marks=pytest.mark.full)])
def test_seeded_schedules(arch, runs):
    for scenario in SMALL + LARGER + SEEDED:
        assert schedules(arch, scenario, 1, runs) == runs


@pytest.mark.parametrize("scenario", PORTABLE)
@pytest.mark.parametrize("runs", [300, pytest.param(5000, marks=pytest.mark.full)])
def test_seeded_schedules_of_recording(scenario, runs):
    assert schedules("aarch64", scenario, 1, runs) == runs


def check_fails(program, scenario, complaint, env=None):
    said = execute(program, scenario, 1, PATIENCE, env=env, check=False).stdout
    if "violation" not in said and scenario in SMALL + LARGER and not env:
        said = execute(program, scenario, "all", check=False).stdout
    assert re.match(f"violation: .*({complaint})", said), said


@pytest.mark.parametrize("name", RELAXED)
def test_model_fails_with_relaxed(name):
    anchor = ANCHORS[name]
    lines = f"{anchor.path}:{anchor.first_line}:{anchor.last_line}"
    check_fails(model("aarch64"), *RELAXED[name], env={"RELAX": lines})


@pytest.mark.parametrize("name", REWRITTEN)
def test_model_fails_without(name, tmp_path):
    arch, scenario, code, complaint = REWRITTEN[name]
    path, start, end, *_ = ANCHORS[name.split(":")[0]]
    source = (ROOT / path).read_text()

    mutant = tmp_path / f"mutant{path.suffix}"
    mutant.write_text(source[:start] + code.replace("@", source[start:end]) + source[end:])
    build(arch, f"MUTATED={path}", f"MUTANT={mutant}", f"{mutant}.model")
    check_fails(f"{mutant}.model", scenario, complaint)


def test_every_barrier_is_mutated_or_argued():
    assert list(unanchored_barriers()) == []
    argued = (ROOT / "docs/safety.md").read_text().split("## Argued, not tested")[1]
    rows = re.findall(r"^\| (`.*?) \|", argued, re.M)
    listed = {name for row in rows for name in re.findall("`(.*?)`", row)}
    mutated = {name.split(":")[0] for name in [*RELAXED, *REWRITTEN]}
    assert set(ANCHORS) - mutated == listed - mutated and listed <= set(ANCHORS)
