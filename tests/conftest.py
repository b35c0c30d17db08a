"""Runs each test that takes `board` once per board, and ends with "N passed, N failed"."""
import pytest

from harness import ALL_BOARDS, MICROCONTROLLERS, Board, is_emulated

# A dev board shares all but its drivers with a qemu-* board. Among several boards, it runs only
# these and the tests marked `boards`; by itself or under --full, also the other target tests.
QUICK = {"test_run", "test_runtime", "test_traps_are_emulated", "test_static_keys_and_calls"}

# Files and tests that are about the compilers, the tool, or the generic machines.
NOT_FOR_DEV_BOARDS = {
    "test_clocks", "test_compilers", "test_host_tool", "test_porting", "test_prepare",
    "test_image_of_any_folder_boots_under_plain_qemu",
    "test_single_cpu_firmware_without_the_kernel",
    "test_bench_gives_the_documented_figures",
}


def pytest_addoption(parser):
    parser.addoption("--boards", default=" ".join(ALL_BOARDS + MICROCONTROLLERS))
    parser.addoption("--full", action="store_true")
    parser.addoption("--fuzz-seconds", type=int)


def with_gicv3():
    """It differs only in a driver, and so gets the tests of a dev board."""
    board = Board("qemu-aarch64")
    board.qemu, board.variant = ["-M", "gic-version=3"], "-gicv3"
    return board


def pytest_generate_tests(metafunc):
    if "board" in metafunc.fixturenames:
        boards = [Board(name) for name in metafunc.config.getoption("boards").split()]
        boards += [with_gicv3() for board in boards if board.name == "qemu-aarch64"]
        metafunc.parametrize("board", boards, ids=[board.name + board.variant for board in boards])


def pytest_runtest_setup(item):
    board = item.callspec.params["board"] if "board" in item.fixturenames else None
    if board and not item.get_closest_marker("no_emulator") and not is_emulated(board.name):
        pytest.skip(f"this QEMU is too old to have {board.name}")


def suits_dev_board(item, board, config):
    arch = item.get_closest_marker("arch")
    # A test for one architecture is about its CPU models, or is portable and need run only once.
    if item.get_closest_marker("full") or (arch and len(arch.args) == 1):
        return False
    if {item.path.stem, item.originalname} & NOT_FOR_DEV_BOARDS:
        return False
    alone = config.getoption("boards").split() == [board.name + board.variant]
    return alone or config.getoption("full") or item.originalname in QUICK


def applies(item, config):
    if item.get_closest_marker("full") and not config.getoption("full"):
        return False
    arch, boards = item.get_closest_marker("arch"), item.get_closest_marker("boards")
    if "board" not in item.fixturenames:
        return not boards or bool(set(boards.args) & set(config.getoption("boards").split()))
    board = item.callspec.params["board"]
    if boards:
        return board.name in boards.args and not board.variant
    # A microcontroller has no kernel, and runs only the tests that name it.
    if board.name in MICROCONTROLLERS:
        return False
    if arch and board.arch not in arch.args:
        return False
    is_generic = board.name.startswith("qemu-") and not board.variant
    return is_generic or suits_dev_board(item, board, config)


def group_of(item):
    """A board's tests run one at a time, since make's verbs leave their results in its folder."""
    values = item.callspec.params.values() if hasattr(item, "callspec") else ()
    named = item.get_closest_marker("boards")
    boards = [value.name for value in values if isinstance(value, Board)]
    return (boards or (named.args if named else [item.path.stem]))[0]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if applies(item, config)]
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(group_of(item)))


def pytest_unconfigure(config):
    if hasattr(config, "workerinput"):
        return
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    passed, failed, errors = (len(stats.get(kind, [])) for kind in ("passed", "failed", "error"))
    print(f"{passed} passed, {failed + errors} failed")
