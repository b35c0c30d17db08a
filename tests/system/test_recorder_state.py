"""Commands, crashes and unloading, against whatever still runs meanwhile."""
import json

import pytest

from dumps import read_chunks
from harness import SCRATCH, lab

HEADER, END = 0, 5


def test_commands_leave_running_paths_whole(board):
    board.run("held")


@pytest.mark.parametrize("sender", ["stream", "dump"])
def test_a_crash_dump_beside_another_sender(board, sender):
    run = board.run("two_senders", input=sender + "\n")
    # Every line is whole, and from the crash dump's first on, none is another sender's.
    kinds = [kind for kind, _ in read_chunks(run.console)]
    assert len(kinds) == run.console.count("@cw:") == run.console.count("$")
    assert kinds[5] == HEADER and kinds[-1] == END
    report = json.loads(run.decode("report", "--json", check=False).stdout)
    calls = report["functions"][0]["calls"]
    assert report["made"] == 3000 == calls + report["lost"]
    # A stream loses the one line that it was about to write.
    assert report["lost"] <= (400 if sender == "stream" else 0)


def test_unloading_frees_redirects_and_tallies(board):
    folder = SCRATCH / board.name / "reload"
    board.make("module", APP="tests/modules/many", OUT=folder / "many.elf")
    run = board.build("reload", APP_CFLAGS=f"-Wa,-I{folder}").run()
    expected = {f"many_{row}{column}": 1 for row in "abcd" for column in range(8)}
    assert {name.split()[0]: calls for name, calls in run.calls.items()} == \
        {"resident": 5, **expected}


@pytest.mark.parametrize("which, complaint", [(0, "cw_ipi() needs interrupts masked"),
                                              (1, "cw_cpus_ask_others() needs the command lock")],
                         ids=["masked", "locked"])
def test_a_checked_build_asserts_calling_contexts(board, which, complaint):
    assert f"callwake: {complaint}" in lab(board, f".misuse {which}", status=1).text
