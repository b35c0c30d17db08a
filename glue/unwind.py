"""Lets GDB's backtraces pass hooked returns. In GDB: source glue/unwind.py"""
from collections.abc import Iterator
from typing import Any, NamedTuple

import gdb  # type: ignore[import]
from gdb.unwinder import Unwinder, register_unwinder  # type: ignore[import]

FRAME_KINDS = 8  # in the low bits of a frame's `sp`
FRAME_OF_WORDS = 2
MOST_THREADS = 65536
MOST_FRAMES = 65536


class FrameId(NamedTuple):
    sp: Any
    pc: Any


def hooked_calls() -> Iterator[Any]:
    """Each thread's, innermost first. The target's memory may hold anything."""
    thread = gdb.parse_and_eval("cw_system.threads")
    for _ in range(MOST_THREADS):
        if not thread:
            return
        for depth in range(min(int(thread["top"] - thread["bottom"]), MOST_FRAMES), 0, -1):
            yield thread["bottom"][depth]
        thread = thread["next"]


def real_return(sp: int, trampoline: int) -> int | None:
    for call in hooked_calls():
        kind, caller = int(call["sp"]) % FRAME_KINDS, int(call["caller"])
        # A tail call's frame holds the trampoline too, and an older one has the real caller.
        if kind != FRAME_OF_WORDS and int(call["sp"]) - kind == sp and caller | 1 != trampoline | 1:
            return caller
    return None


class HookedReturns(Unwinder):  # type: ignore[misc]
    def __call__(self, frame: Any) -> Any:
        pc, sp = frame.read_register("pc"), frame.read_register("sp")
        try:
            trampoline = int(gdb.parse_and_eval("&cw_return_trampoline"))
            # Thumb code has the lowest bit of its addresses set.
            caller = real_return(int(sp), trampoline) if int(pc) | 1 == trampoline | 1 else None
        except gdb.error:
            return None
        if not caller:
            return None
        outer = frame.create_unwind_info(FrameId(sp, pc))
        for register in frame.architecture().registers("general"):
            value = frame.read_register(register)
            if register.name in ("pc", "rip"):
                value = gdb.Value(caller).cast(value.type)
            outer.add_saved_register(register, value)
        return outer


register_unwinder(None, HookedReturns("callwake"), replace=True)
