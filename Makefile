# The verbs. Each installs the packages it lacks, then hands over to tools/make/build.mk.

include tools/make/config.mk

.DEFAULT_GOAL := help
.PHONY: help run shell image module lib tool test test-full fuzz soak lint format clean
# Verbs share build directories. Each one builds in parallel within itself.
.NOTPARALLEL:

define HELP
make run                       boot the demo on 4 CPUs and print its call graph
make shell                     type JavaScript and trace it
make image APP=DIR OUT=F.elf   build a folder of *.c and *.S with the kernel and newlib
make module APP=DIR            build a folder as a module, for a running image to load
make lib                       build/<board>/libcallwake.a
make tool                      build/host/callwake
make install [PREFIX=DIR]      the tool, headers, libraries, and Make and CMake glue
make dist                      the same, as an archive in build/
make bench                     what tracing costs, in instructions and bytes
make bench-peers               the same beside Linux ftrace, uftrace and XRay
make bench-native, bench-program, bench-growth, bench-listing, bench-decode: see docs/cost.md
make load [ADAPTER=NAME]       put an image in a dev board's RAM through OpenOCD, and start it
make flash [ADAPTER=NAME]      write it to boot flash, or prepare the files for an SD card
make debug                     attach GDB, to QEMU or OpenOCD
make debug-server              serve GDB on loopback, for callwake pull
make rtt                       serve a microcontroller's RTT console on loopback
make test [ONLY=EXPR]          test every board, or BOARD; EXPR selects tests by name
make test-full                 the same, with compiler matrices and long sweeps
make soak [BATCHES=N SEED=N]   every command at random under load, for a minute or DURATION s
make fuzz [DURATION=SECONDS]   fuzz the readers of dumps, commands, probes' plans and modules
make lint, format, clean

BOARD=      $(BOARDS)
TOOLCHAIN=  gcc clang, or CROSS_COMPILE=PREFIX
docs/building.md has the other options.
endef

help:
	$(info $(HELP))
	@:

# A line that uses this starts with +, or make would not share the user's -j with it.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD_MK = $(MAKE) --no-print-directory $(JOBS) -f tools/make/build.mk

# These need more than a microcontroller has.
.PHONY: large-board
large-board:
	$(if $(MICROCONTROLLER),$(error $(BOARD) is a microcontroller, which has no kernel for that))

shell soak module: large-board

run shell:
	@tools/need-packages $(IMAGE_PACKAGES) $(QEMU_PACKAGES) $(DUKTAPE_PACKAGES)
	@+$(BUILD_MK) $@ APP=$(if $(filter run,$@),$(DEMO),firmware/shell)

soak:
	@tools/need-packages $(IMAGE_PACKAGES) $(QEMU_PACKAGES) $(LLVM_PACKAGES)
	@+$(BUILD_MK) $@ APP=tests/target/soak CHECKED=yes

image:
	@tools/need-packages $(IMAGE_PACKAGES)
	@+$(BUILD_MK) $@

module:
	@tools/need-packages $(IMAGE_PACKAGES) $(LLVM_PACKAGES)
	@+$(BUILD_MK) $@

lib:
	@tools/need-packages $(COMPILER_PACKAGES)
	@+$(BUILD_MK) $@

tool:
	@tools/need-packages $(HOST_PACKAGES)
	@+$(BUILD_MK) $@

clean:
	rm -rf build

include tools/make/bench.mk
include tools/make/check.mk
include tools/make/install.mk
include tools/make/probe.mk
