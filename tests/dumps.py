"""From docs/formats.md alone: a writer, for traces that no run would make, and a reader."""
import base64
import io
import re
import zlib

from harness import execute

HEADER, RING, THREADS, RECORDS, END = 0, 1, 2, 3, 5
CALL, ENTRY, EXIT, NOTE = range(4)
SWITCH, STOP, START, MARK, TEXT, WORD, PATH = 2, 5, 6, 9, 14, 15, 63
SPAN_BEGIN, SPAN_END = 1, 2


def numbers(*values):
    out = bytearray()
    for value in values:
        while value >= 0x80:
            out.append(value & 0x7f | 0x80)
            value >>= 7
        out.append(value)
    return bytes(out)


def zigzag(difference):
    difference &= 0xffffffff
    return (difference << 1 ^ -(difference >> 31)) & 0xffffffff


class Dump:
    """For an AArch64 image. Give each CPU its records, oldest first; then take `text()`."""

    def __init__(self, image, hz=10**9, moved_by=0):
        self.image, self.hz, self.moved_by = image, hz, moved_by
        self.version = 1
        self.rings = {}
        self.overwritten = {}
        self.untallied = 0
        self.threads = {1: "one", 2: "two"}
        notes = execute("llvm-readelf-19", "-n", image.path).stdout
        self.build_id = bytes.fromhex(re.search(r"Build ID: (\w+)", notes)[1])
        table = execute("llvm-nm-19", image.path).stdout
        self.text_start = int(re.search(r"(\w+) . cw_text_start", table)[1], 16) + moved_by

    def add(self, cpu, thread, time, kind, function):
        """`function` is a name or an address."""
        address = self.image.symbols[function].address if isinstance(function, str) else function
        resume = address + 8 + self.moved_by
        self.rings.setdefault(cpu, []).append((time, resume & 0xffffffff | kind, 0, thread))

    def note(self, cpu, time, kind, previous, thread, runs=0):
        self.rings.setdefault(cpu, []).append(
            (time, previous << 8 | kind << 2 | NOTE, runs << 20 | thread, thread))

    def mark(self, cpu, thread, time, kind, letter):
        self.rings.setdefault(cpu, []).extend(
            (time, value << 8 | note << 2 | NOTE, 0, thread)
            for note, value in [(MARK, kind), (TEXT, ord(letter))])

    def call(self, cpu, thread, time, duration, function):
        self.add(cpu, thread, time, ENTRY, function)
        self.add(cpu, thread, time + duration, EXIT, function)

    def summary(self):
        yield HEADER, numbers(len(self.build_id)) + self.build_id + \
            numbers(self.hz, self.text_start, 0, 0)
        for cpu, records in self.rings.items():
            gone = self.overwritten.get(cpu, 0)
            events = sum(what & 3 != NOTE or what >> 2 & 63 == MARK for _, what, _, _ in records)
            yield RING, numbers(cpu, 0, gone, len(records), 0, events, self.untallied)
        yield THREADS, b"".join(numbers(id, len(name)) + name.encode("latin-1")
                                for id, name in self.threads.items())

    def records(self):
        """One a chunk, which the format allows, so that nothing needs predicting."""
        for cpu, records in self.rings.items():
            for number in range(len(records), self.overwritten.get(cpu, 0), -1):
                time, what, detail, thread = records[number - 1]
                body = {CALL: numbers(5, zigzag(what >> 2), 0), EXIT: numbers(0, zigzag(what >> 2)),
                        ENTRY: numbers(2, zigzag(what >> 2), 0),
                        NOTE: numbers(7, what >> 2, detail)}[what & 3]
                yield RECORDS, numbers(cpu, 0, number, thread, time % 2**64) + body

    def text(self):
        chunks = [*self.summary(), *self.records(), *self.summary(), (END, b"")]
        return "".join(line(numbers(self.version, 7, sequence, kind) + body)
                       for sequence, (kind, body) in enumerate(chunks))


def line(content):
    frame = (len(content) + 6).to_bytes(2, "little") + content
    frame += zlib.crc32(frame).to_bytes(4, "little")
    return "@cw:" + base64.b64encode(frame).decode().rstrip("=") + "$\n"


def read_number(stream):
    value = shift = 0
    while (byte := stream.read(1)[0]) >= 0x80:
        value, shift = value | (byte & 0x7f) << shift, shift + 7
    return value | byte << shift


def read_chunks(text):
    """Each chunk's type and body."""
    for digits in re.findall(r"@cw:([\w+/]+)\$", text):
        frame = base64.b64decode(digits + "==")
        assert len(frame) == int.from_bytes(frame[:2], "little") <= 720
        assert zlib.crc32(frame[:-4]) == int.from_bytes(frame[-4:], "little")
        body = io.BytesIO(frame[2:-4])
        yield [read_number(body) for _ in range(4)][3], body


def read_records(body, shift=0):
    """A records chunk's (CPU, number, time, what, detail), newest first. A word is a `detail`."""
    cpu, _, number, _, time = (read_number(body) for _ in range(5))
    recent, exits, depth, previous, path = [(0, 0)] * 64, [0] * 32, 0, 0, 0

    def waiting(up):
        return exits[(depth - 1 - up) % 32] if up < depth else previous

    def place(site):
        return site * 0x9e3779b1 % 2**32 >> 26

    def difference(base):
        coded = read_number(body)
        return (base + (coded >> 1 ^ -(coded & 1))) % 2**32

    while body.tell() < len(body.getvalue()):
        ticks, code = divmod(read_number(body), 8)
        time, number = (time - ticks) % 2**64, number - 1
        if code == 7:
            note = read_number(body)
            if note % 64 == PATH:
                path, number = note >> 6, number + 1
                continue
            detail = read_number(body)
            yield cpu, number, time, note << 2 | NOTE, \
                (detail >> 1 ^ -(detail & 1)) % 2**64 if note % 64 == WORD else detail
            continue
        kind = [EXIT, EXIT, ENTRY, ENTRY, ENTRY, CALL, CALL][code]
        site = difference(previous) if code in (0, 2, 5) else \
            recent[read_number(body)][0] if code in (1, 6) else waiting(0)
        caller = recent[place(site)][1]
        if code in (2, 3, 5):
            caller = difference(waiting(code == 3) << 2 - shift)
        yield cpu, number, time, site << 2 | kind, path if kind == EXIT else caller

        if kind == EXIT:
            exits[depth % 32], depth = site, depth + 1
        elif kind == ENTRY and depth and waiting(0) == site:
            depth -= 1
        recent[place(site)], previous = (site, caller), site
