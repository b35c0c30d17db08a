# The verbs that reach a dev board. docs/probes.md describes them, and what they ask of a board.

ADAPTER  ?= $(OPENOCD_ADAPTER)
GDB      ?= gdb-multiarch
GDB_PORT ?= 3333
RTT_PORT ?= 9090

PROBE_APP   := $(or $(APP),$(DEMO))
PROBE_IMAGE := $(or $(ELF),build/$(BOARD)/image.elf)
PROBE_PACKAGES = $(IMAGE_PACKAGES) $(if $(ELF)$(filter-out firmware/%,$(APP)),,$(DUKTAPE_PACKAGES))

IS_DEV_BOARD := $(wildcard boards/$(BOARD)/openocd.cfg)
DEBUG_IN     := $(if $(IS_DEV_BOARD),$(if $(filter qemu,$(ADAPTER)),qemu,openocd),qemu)
DEV_BOARDS   := $(patsubst boards/%/openocd.cfg,%,$(wildcard boards/*/openocd.cfg))

# The scripts take their settings from the environment, where no name needs quoting for Tcl.
PROBE_SETTINGS = CW_BOARD=$(BOARD) CW_ADAPTER=$(call quote,$(ADAPTER)) \
	CW_IMAGE=$(call quote,$(PROBE_IMAGE)) CW_GDB_PORT=$(call quote,$(GDB_PORT))
OPENOCD = mkdir -p build/$(BOARD) && $(PROBE_SETTINGS) exec openocd -f tools/probe.tcl -c
BOOT_MK = $(BUILD_MK) -f tools/make/boot.mk APP= ELF=$(call quote,$(PROBE_IMAGE))
ENTRY   = 0x$$(od -An -j24 -N8 -tx8 -- $(call quote,$(PROBE_IMAGE)) | tr -d ' ')

.PHONY: load flash debug debug-server rtt dev-board probe-image

dev-board:
	$(if $(IS_DEV_BOARD),,$(error $(BOARD) \
		$(if $(SD_IMAGE),has no OpenOCD configuration,exists only in QEMU). Set BOARD to one of: \
		$(DEV_BOARDS)))

probe-image:
	@tools/need-packages $(PROBE_PACKAGES)
ifeq ($(ELF),)
	@+$(BUILD_MK) image APP=$(call quote,$(PROBE_APP)) OUT=$(PROBE_IMAGE)
else
	@head -c 4 -- $(call quote,$(ELF)) | grep -q ELF || \
		{ echo ELF=$(call quote,$(ELF)) is not an ELF file. >&2; exit 1; }
	@+$(BUILD_MK) tool APP=
endif

load: dev-board probe-image
	$(if $(MICROCONTROLLER),$(error $(BOARD) runs from flash: use `make flash`))
	@tools/need-packages openocd
	@$(OPENOCD) "run verb_load $(ENTRY)"

flash: $(if $(SD_IMAGE),,dev-board) probe-image
ifneq ($(MICROCONTROLLER),)
	@tools/need-packages openocd
	@$(OPENOCD) 'run verb_program'
else ifeq ($(SD_IMAGE),)
	@tools/need-packages openocd
	@+$(BOOT_MK) flash-file
	@$(OPENOCD) 'run verb_flash build/$(BOARD)/flash.bin'
else
	@tools/need-packages $(if $(SD_TREE),device-tree-compiler)
	@+$(BOOT_MK) sd-card
endif

debug: probe-image
	@tools/need-packages $(filter gdb-multiarch,$(GDB)) \
		$(if $(filter qemu,$(DEBUG_IN)),$(QEMU_PACKAGES),openocd)
	@$(PROBE_SETTINGS) exec tools/debug $(DEBUG_IN) $(GDB) $(GDB_FLAGS)

debug-server: dev-board
	@tools/need-packages openocd
	@$(OPENOCD) 'run verb_serve'

rtt: dev-board
	$(if $(MICROCONTROLLER),,$(error RTT is for microcontrollers, and $(BOARD) is none))
	@tools/need-packages openocd
	@CW_RTT_PORT=$(call quote,$(RTT_PORT)) && export CW_RTT_PORT && \
		$(OPENOCD) "run verb_rtt $(firstword $(RAM)) $$(numfmt --from=iec $(lastword $(RAM)))"
