"""Finds each planted fault by running the commands in its how-to."""
import re
import shlex

import pytest

from harness import ROOT, Image, Machine, follow, need_packages, outline, parse_graph


def steps(page):
    return re.findall(r"```sh\n(.*?)```", (ROOT / f"docs/how-to/{page}.md").read_text(), re.S)


def test_slow_boot(board, tmp_path):
    graph, profile = (follow(step, board, tmp_path) for step in steps("slow-boot"))
    assert outline(parse_graph(graph)) == ["main() {", "  init_storage() {", "    wait_for_card();",
                                           "  }", "  init_network() {", "    thrd_sleep();", "  }",
                                           "}"]
    rows = {words[7]: list(map(float, words[:7]))
            for words in map(str.split, profile.splitlines()[3:])}
    calls, total, own, irq, switched = rows["wait_for_card"][:5]
    assert next(iter(rows)) == "wait_for_card" and calls == 2 and own > 29000 and irq > 0
    assert abs(total - own - irq - switched) < 0.01
    _, total, own, _, switched = rows["init_network"][:5]
    assert switched > 9900 and own < 100


def test_latency_spike(board, tmp_path):
    last_cpu = 0 if board.arch in ("riscv64", "loongarch64") else 1
    step = steps("latency-spike")[0].replace("--cpus 2", f"--cpus {last_cpu + 1}")
    text = follow(step, board, tmp_path)
    assert re.search(r"CPU 0: main-\d+ in step\n", text)
    # The logger may also take the lock after `step` has begun, by preempting it.
    assert re.search(rf" {last_cpu}\) +logger-.*flash_erase_block\(\) \{{"
                     r".* 0\) +main-[^\n]*mtx_lock\(\) \{"
                     r".*trigger 1: step took [23]\d\d\d\.\d+ us \*/\n$", text, re.S)


def test_error_code(board, tmp_path):
    graph, stack = (follow(step, board, tmp_path) for step in steps("error-code"))
    texts = [line.text for line in parse_graph(graph)]
    assert next(text for text in texts if "= -" in text) == \
        "blk_check(disk=&emmc, sector=4095, count=1); /* = -34 */"
    assert {'fs_read_table(disk=&emmc, name="backup", sector=4095) {', "/* mark: backup */",
            "blk_request(disk=&emmc, access=READ, sector=4095, count=1) {",
            "/* counter: requests = 1 */", "} /* fs_mount = -1 */"} <= set(texts)
    assert "blk_check returned -34 */\n => blk_check\n => blk_request\n => fs_read_table\n" in stack
    assert stack.count("trigger 1") == 1


def test_crash(board, tmp_path):
    text = follow(steps("crash")[0], board, tmp_path)
    assert outline(parse_graph(text))[-4:] == ["net_expire() {", "  net_close();", "}",
                                               "net_receive() {"]
    assert re.search(r"#0 +0x0 \?\n +#1 +0x\w+ net_receive\+", (tmp_path / "crash.log").read_text())


def test_hang(board, tmp_path):
    start, read = steps("hang")
    build, run = start.replace("\\\n", "").splitlines()
    follow(build, board, tmp_path)
    words = shlex.split(run)
    split = words.index("--")
    with Machine(Image(tmp_path / words[2]), tmp_path, *words[3:split],
                 qemu=words[split + 1:]) as machine:
        machine.wait_for("no progress")
        text = follow(read, board, tmp_path)
        assert machine.ask("query-status")["running"]
    trace, stacks = text.split("\nCPU 0: ")
    assert "spin_try()" in trace and "spin_lock" not in trace
    chains = [re.findall(r"#\d+ +(?!spin_try)(\w+) <-", part) for part in stacks.split("\nCPU 1: ")]
    assert chains == [["spin_lock", "stats_add", "queue_push"],
                      ["spin_lock", "queue_length", "stats_report"]]


def test_interrupts_off(board, tmp_path):
    report, calls = (follow(step, board, tmp_path) for step in steps("interrupts-off"))
    found = re.search(r"irqsoff: (\S+) us on CPU 0.*\n  began in  k_irq_save <- log_append", report)
    assert float(found[1]) == pytest.approx(800, rel=0.03)
    assert "flash_write_page() {" in calls and "16 times" in calls


def test_priority_inversion(board, tmp_path):
    report, story = (follow(step, board, tmp_path) for step in steps("priority-inversion"))
    assert re.search(r"sensor waited 8\d{3}\..*\n.*\n?  instead   compressor ran for 8\d{3}\.",
                     report)
    assert re.search(r" 8\d{3}\.\d+  bus_lock \(mutex\)", report)
    assert re.search(r"control-\d+ .*blocks on mutex bus_lock.*control-\d+ => compressor", story,
                     re.S)


@pytest.mark.boards("qemu-aarch64", "qemu-loongarch64", "qemu-riscv64", "qemu-x86_64", "stm32f405")
def test_stack_depth(board, tmp_path):
    report, stop = (follow(step, board, tmp_path) for step in steps("stack-depth"))
    assert int(re.search(r"(\d+)  parse_list, 6 times", report)[1]) > 6 * 160
    assert "trigger 1: parse_" in stop and "bytes of stack in use" in stop


def test_coverage(board, tmp_path):
    need_packages("lcov")
    report, _ = (follow(step, board, tmp_path) for step in steps("coverage"))
    assert re.findall(r"never ran  (\w+)", report) == ["parse_negative", "report_error"]
    assert "unknown    is_digit" in report and (tmp_path / "html/index.html").exists()
