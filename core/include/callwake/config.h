/*
 * config.h: what the library holds, chosen when it is compiled.
 *
 * CW_CONFIG names a preset, and each switch below may also be set by itself. The code tests them
 * with `if`, so the compiler checks every part in every build and then drops what is off. Without
 * optimisation, it does so only if the switch stands in that very `if`. A call of something that
 * is left out returns CW_EUNSUPPORTED.
 *
 * No switch moves a field of a structure, so the firmware's own files need not be compiled with
 * them. There are two exceptions: CW_GATED changes what a mark compiles to, and a
 * microcontroller's own copy of the trampolines needs CW_CONFIG. Files that do get them lose the
 * nops of the trace points that are left out.
 */
#ifndef CALLWAKE_CONFIG_H
#define CALLWAKE_CONFIG_H

#if __has_include(<callwake/isa.h>)
#include <callwake/isa.h>
#endif

/*
 * <callwake/isa.h> sets these, and they are no choices. A microcontroller has one core, gated
 * sites, records of 8 bytes and no names. Where it is lock-free, `function` and `graph` mask no
 * interrupt. The code bit is set in every address that is jumped to.
 */
#ifndef CW_MICROCONTROLLER
#define CW_MICROCONTROLLER 0
#endif
#ifndef CW_LOCK_FREE
#define CW_LOCK_FREE 0
#endif
#ifndef CW_CODE_BIT
#define CW_CODE_BIT 0
#endif

#define CW_CONFIG_minimal 1
#define CW_CONFIG_console 2
#define CW_CONFIG_full	  3

#ifndef CW_CONFIG
#define CW_CONFIG CW_CONFIG_full
#endif
#if CW_CONFIG < CW_CONFIG_minimal || CW_CONFIG > CW_CONFIG_full
#error "CW_CONFIG is CW_CONFIG_minimal, CW_CONFIG_console or CW_CONFIG_full"
#endif

/* The text is never written: `callwake prepare --trace` gives the chosen sites a gate in RAM. */
#ifndef CW_GATED
#define CW_GATED CW_MICROCONTROLLER
#endif

/* Error messages. Without them, there are only the error codes. */
#ifndef CW_MESSAGES
#define CW_MESSAGES (CW_CONFIG >= CW_CONFIG_console)
#endif

/*
 * The table of names, patterns, and the names of threads that have ended. Without it, functions
 * are chosen by `*` or by number.
 */
#ifndef CW_NAMES
#define CW_NAMES (CW_CONFIG >= CW_CONFIG_console)
#endif

/* cw_command(), the recorders' options, triggers and the profile. */
#ifndef CW_CONSOLE
#define CW_CONSOLE (CW_CONFIG >= CW_CONFIG_console)
#endif

/* Measuring the tracer's own cost, to take it out of times, and `--budget`. */
#ifndef CW_CORRECTION
#define CW_CORRECTION (CW_CONSOLE && !CW_MICROCONTROLLER)
#endif

/*
 * Dumps that also list each thread's open calls, and have long lines in which repeated calls take
 * fewer bytes. It costs 1.6 KiB of RAM.
 */
#ifndef CW_DENSE_DUMPS
#define CW_DENSE_DUMPS (CW_CONFIG >= CW_CONFIG_console)
#endif

/* Several CPUs, NMIs, and the choice of how the text is patched under them. */
#ifndef CW_SMP
#define CW_SMP (CW_CONFIG >= CW_CONFIG_full && !CW_MICROCONTROLLER)
#endif

/* Atomic instructions. Without them, as in uncached memory, interrupts are masked instead. */
#ifndef CW_ATOMICS
#define CW_ATOMICS CW_SMP
#endif

/* The firmware's own hooks, redirects and injected failures. */
#ifndef CW_HOOKS
#define CW_HOOKS (CW_GATED ? 0 : CW_CONFIG >= CW_CONFIG_full)
#endif

#ifndef CW_MODULES
#define CW_MODULES (CW_CONFIG >= CW_CONFIG_full && !CW_GATED)
#endif

#ifndef CW_TEXT_LOG
#define CW_TEXT_LOG (CW_CONFIG >= CW_CONFIG_full && !CW_GATED)
#endif

/* The command `probe`. Each probed instruction needs one of the slots, which lie in the text. */
#ifndef CW_PROBES
#define CW_PROBES (CW_GATED ? 0 : CW_SMP ? CW_CONFIG >= CW_CONFIG_full && CW_CONSOLE : 0)
#endif
#ifndef CW_PROBE_SLOTS
#define CW_PROBE_SLOTS 256
#endif

/* Sending the trace while it is being made. */
#ifndef CW_STREAM
#define CW_STREAM (CW_CONFIG >= CW_CONFIG_full)
#endif

/* The `selftest` command. cw_selftest() itself is always there, and costs nothing unless called. */
#ifndef CW_SELFTEST
#define CW_SELFTEST (CW_CONFIG >= CW_CONFIG_full && !CW_GATED)
#endif

/* Keeping a trace across a reset, for `dump --previous`. */
#ifndef CW_RETENTION
#define CW_RETENTION (CW_CONFIG >= CW_CONFIG_full && !CW_MICROCONTROLLER)
#endif

/* Following an image that moves after cw_start(). */
#ifndef CW_RELOCATION
#define CW_RELOCATION (CW_CONFIG >= CW_CONFIG_full && !CW_GATED)
#endif

/* Dropping calls that will never return, such as those that leave by a trap return. */
#ifndef CW_REAPING
#define CW_REAPING (CW_CONFIG >= CW_CONFIG_console && !CW_MICROCONTROLLER)
#endif

/* The commands of these names. A microcontroller has them wherever it has a console. */
#define CW_HAS_REAL_TIME (CW_CONSOLE && (CW_CONFIG >= CW_CONFIG_full || CW_MICROCONTROLLER))
#ifndef CW_IRQSOFF
#define CW_IRQSOFF CW_HAS_REAL_TIME
#endif
#ifndef CW_WAKEUP
#define CW_WAKEUP CW_HAS_REAL_TIME
#endif
#ifndef CW_MAXSTACK
#define CW_MAXSTACK CW_HAS_REAL_TIME
#endif
#ifndef CW_COVER
#define CW_COVER CW_HAS_REAL_TIME
#endif

/* Floating-point arguments and results, under `graph --args` and `--ret`. */
#ifndef CW_FLOATS
#define CW_FLOATS CW_CONSOLE
#endif

/* With this many CPUs, a power of two, the library's own trampolines serve them all. */
#ifndef CW_CPUS
#define CW_CPUS 1
#endif

#if CW_CPUS & (CW_CPUS - 1) || (CW_CPUS > 1 && !CW_SMP)
#error "CW_CPUS is a power of two, and more than 1 needs CW_SMP"
#endif
#if (CW_CONSOLE && !(CW_NAMES && CW_MESSAGES)) || (CW_MODULES && !CW_NAMES)
#error "the console needs CW_NAMES and CW_MESSAGES, and modules need CW_NAMES"
#endif
#if (CW_CONSOLE || CW_STREAM || CW_MODULES) && !CW_DENSE_DUMPS
#error "the console, a stream and modules need CW_DENSE_DUMPS"
#endif

#if (CW_CORRECTION || CW_IRQSOFF || CW_WAKEUP || CW_MAXSTACK || CW_COVER || CW_FLOATS) && \
	!CW_CONSOLE
#error "corrected times, irqsoff, wakeup, maxstack, cover and floats need CW_CONSOLE"
#endif
#if CW_TEXT_LOG && !CW_SMP
#error "the text log needs the protocols of CW_SMP"
#endif
#if CW_GATED && (CW_HOOKS || CW_MODULES || CW_TEXT_LOG || CW_SELFTEST || CW_RELOCATION)
#error "hooks, modules, the text log, selftest and relocation need text that is patched"
#endif
#if CW_MICROCONTROLLER && (!CW_GATED || CW_SMP || CW_ATOMICS || CW_RETENTION || CW_CORRECTION)
#error "a microcontroller is gated, and has no CW_SMP, CW_ATOMICS, CW_RETENTION or CW_CORRECTION"
#endif

/* Whether one function can have several subscribers. The two recorders alone never share one. */
#define CW_SHARING (CW_CONSOLE || CW_HOOKS)

#if CW_PROBES && (CW_GATED || !CW_SMP || !CW_CONSOLE)
#error "probes need CW_SMP, CW_CONSOLE, and text that can be patched"
#endif
#if CW_PROBES && (CW_PROBE_SLOTS < 1 || CW_PROBE_SLOTS > 65535)
#error "probes need 1 to 65535 CW_PROBE_SLOTS"
#endif

/* Whether anything keeps the worst case that it has seen. */
#define CW_PEAKS (CW_IRQSOFF || CW_WAKEUP || CW_MAXSTACK)

/* Whether a function has nothing in RAM but its gate: no entry in a table, and no subscriber. */
#define CW_BARE_GATES (CW_MICROCONTROLLER && !CW_SHARING)

/* How many functions a microcontroller can have gated. */
#ifndef CW_MAX_GATES
#define CW_MAX_GATES 128
#endif

#endif
