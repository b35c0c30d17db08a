"""The text that `callwake text` rebuilds is the text that QEMU executed."""
import re

from harness import ONE_THREAD, execute

TRAP = re.compile(r"brk|ebreak|break|int3")
INSTRUCTION = re.compile(r"0x([0-9a-f]+):\s+((?:[0-9a-f]{2} )+|[0-9a-f]{4,8} )\s*(\S*)")


def parse_instruction(line):
    """QEMU prints single bytes in order, and words as numbers."""
    found = INSTRUCTION.match(line + " ")
    return int(found[1], 16), b"".join(bytes.fromhex(word)[::-1] for word in found[2].split()), \
        found[3]


def executed_blocks(log):
    """Each block that ran, in order, as a list of (address, bytes, mnemonic)."""
    translated, by_host_address, executed = {}, {}, []
    block = None
    for line in log.read_text().splitlines():
        if line.startswith("IN:"):
            block = []
        elif line.startswith("0x"):
            block.append(parse_instruction(line))
            translated[block[0][0]] = block
        elif line.startswith("Trace"):
            host, address = line.split()[2], int(line.split("/")[1], 16)
            if address in translated:
                by_host_address[host] = translated.pop(address)
            executed.append(by_host_address[host])
        elif line.startswith("Stopped"):
            executed.pop()
    return executed


def rebuilt_text(run, symbol, path, *instant):
    run.decode("text", *instant, "-o", path)
    listing = execute("llvm-objdump-19", "-d", "-z", f"--start-address={symbol.address}",
                      f"--stop-address={symbol.address + symbol.size}", path).stdout
    rows = re.findall(r"^ *[0-9a-f]+: ((?:[0-9a-f]{2,8} )+)", listing, re.M)
    words = " ".join(rows).split()
    # The disassembler, too, prints words as numbers.
    return b"".join(bytes.fromhex(word)[::-1] for word in words)


def replay(blocks, commit, subject, texts):
    """Returns the instructions that disagree, the traps met, and the batches that were run."""
    batch, wrong, traps, seen = -1, [], 0, set()
    for block in blocks:
        if block[0][0] == commit:
            batch += 1
            continue
        seen.add(batch)
        for address, code, mnemonic in block:
            span = slice(address - subject, address - subject + len(code))
            if TRAP.fullmatch(mnemonic):
                # A trap stands only where the next or the last batch changes something.
                traps += 1
                span = slice(span.start, span.start + 4)
                if len({text[span] for text in texts[max(batch - 1, 0):batch + 2]}) == 1:
                    wrong.append((batch, hex(address), "trap"))
            elif texts[batch][span] != code:
                wrong.append((batch, hex(address), code.hex()))
    return wrong, traps, seen


def test_rebuilt_text_is_what_qemu_executed(board, tmp_path):
    image = board.build("text_log", ARMING="demand")
    subject, commit = image.symbols["subject"], image.symbols["cw_text_log_commit"].address
    log, rebuilt = tmp_path / "exec.log", tmp_path / "rebuilt.elf"
    run = image.run(qemu=[*ONE_THREAD, "-d", "in_asm,exec,nochain", "-D", log, "-dfilter",
                          f"{subject.address:#x}+{subject.size},{commit:#x}+1"])

    listing = run.decode("text").stdout
    batches = len(re.findall(r"^batch \d+ at", listing, re.M))
    texts = [rebuilt_text(run, subject, rebuilt, "--batch", n) for n in range(batches)]
    blocks = executed_blocks(log)
    assert sum(block[0][0] == commit for block in blocks) == batches

    wrong, traps, seen = replay(blocks, commit, subject.address, texts)
    assert wrong == []
    assert traps and len({texts[batch] for batch in seen}) >= 5
    assert replay(blocks, commit, subject.address, texts[1:] + texts[:1])[0], "an error would show"

    assert re.search(r"^  0x[0-9a-f]+  [0-9a-f]+ -> [0-9a-f]+  subject\+\d+$", listing, re.M)
    assert "12 bytes of code added" in listing and "12 bytes of code removed" in listing
    assert "  0102030405060708\n" in listing and "  090a0b0c\n" in listing

    # The first event is a call under `function`, and the last is from `graph`.
    first = rebuilt_text(run, subject, rebuilt, "--event", 1)
    last = rebuilt_text(run, subject, rebuilt, "--event", run.report["events"])
    assert 0 < texts.index(first) < texts.index(last) < batches - 1
    for instant, message in [("--batch=99", "no batch 99"), ("--time=0", "before the text log")]:
        refused = run.decode("text", instant, check=False)
        assert refused.returncode == 2 and message in refused.stderr


def test_alternatives_are_applied_and_logged(board, tmp_path):
    run = board.run("alternatives")
    run.decode("text", "-o", tmp_path / "then.elf")
    code = execute("llvm-objdump-19", "--disassemble-symbols=chosen", "--no-print-imm-hex",
                   tmp_path / "then.elf").stdout
    loads = re.findall(r"(?:mov|li|ori)\w*\s.*?[ #$\t]([1-4])\b(?:,|\s*(?://.*)?$)", code, re.M)
    assert loads[:2] == ["2", "3"]
