# callwake.mk: include this in a firmware's Makefile, once CC is set. It adds no default goal.
#
#   CALLWAKE_CFLAGS    for the code that is to be traceable, assembly included
#   CALLWAKE_LDFLAGS   for a link through CC; they let the script INCLUDE callwake.ld
#   CALLWAKE_LD_ARGS   the same, for a link by ld itself
#   CALLWAKE_LIB       the library: a prerequisite of the image, and the last of its inputs
#   CALLWAKE           the host tool; run `$(CALLWAKE) prepare IMAGE` after the link, and for a
#                      microcontroller, add `--trace PATTERN`
#
# Link and prepare under another name, and then rename the file. A build that is killed between
# the two then leaves nothing that looks finished.
#
# Set CALLWAKE_LIB_CFLAGS first, to the firmware's flags for its CPU and ABI, and the library is
# built with them in CALLWAKE_BUILD. Otherwise it is the installed one. For RISC-V's machine mode,
# add -DCW_MACHINE_MODE=1 to them. A microcontroller has no installed library.
#
# Set CALLWAKE_CONFIG first, to minimal or console, for a smaller library than the default, full.
# It is then always built from the sources, and for size. A microcontroller's default is console.

# make cannot have a space or most punctuation in a rule. If the absolute path has any, such as
# from the user's home, the relative one may still do.
callwake_punctuation := " \# $$ % & ' ( ) * : ; < = > ? [ \ ] ` |
callwake_plain = $(if $(strip $(word 2,$1) \
	$(foreach mark,$(callwake_punctuation),$(findstring $(mark),$1))),,$1)

callwake_as_included := $(dir $(lastword $(MAKEFILE_LIST)))..
CALLWAKE_ROOT := $(or $(call callwake_plain,$(abspath $(callwake_as_included))), \
	$(call callwake_plain,$(callwake_as_included)))
$(if $(wildcard $(CALLWAKE_ROOT)/glue/callwake.mk),,$(error callwake.mk is included by a path \
	with a space or punctuation in it; use a relative path or a symbolic link that has none))
CALLWAKE_PREFIX := $(or $(call callwake_plain,$(abspath $(CALLWAKE_ROOT)/../..)), \
	$(CALLWAKE_ROOT)/../..)
CALLWAKE_BUILD ?= callwake-build
$(if $(call callwake_plain,$(CALLWAKE_BUILD)),,$(error CALLWAKE_BUILD=$(CALLWAKE_BUILD) has a space \
	or punctuation in it, which make cannot take))
callwake_saved_goal := $(.DEFAULT_GOAL)

callwake_macros := $(shell $(CC) $(CALLWAKE_LIB_CFLAGS) -dM -E -x c /dev/null)
callwake_if = $(if $(filter $1,$(callwake_macros)),$2)
callwake_bits := $(or $(call callwake_if,__LP64__,64),32)
CALLWAKE_ISA ?= $(strip $(call callwake_if,__riscv,riscv$(callwake_bits)) \
	$(call callwake_if,__ARM_ARCH_PROFILE,$(if $(filter __ARM_ARCH_ISA_ARM __LP64__,$(callwake_macros)),,cortex_m)) \
	$(call callwake_if,__LP64__,$(call callwake_if,__aarch64__,aarch64) \
		$(call callwake_if,__x86_64__,x86_64) $(call callwake_if,__loongarch64,loongarch64)))
callwake_arch := $(CALLWAKE_ROOT)/arch/$(CALLWAKE_ISA)
$(if $(wildcard $(callwake_arch)/arch.mk),,$(error $(CC) compiles for no architecture that this \
	copy of callwake has; set CC, and CALLWAKE_LIB_CFLAGS for its CPU, before including callwake.mk))

callwake_arch_value = $(shell sed -n 's/^$1 *:= *//p' $(callwake_arch)/arch.mk)
callwake_is_small := $(call callwake_arch_value,MICROCONTROLLER)
callwake_not_with_clang := $(call callwake_if,__clang__,$(call callwake_arch_value,NOT_WITH_CLANG))
$(if $(callwake_not_with_clang),$(error $(callwake_not_with_clang)))

CALLWAKE_CONFIG ?= $(if $(callwake_is_small),console,full)
callwake_config := $(filter minimal console full,$(CALLWAKE_CONFIG))
$(if $(and $(callwake_config),$(filter 1,$(words $(CALLWAKE_CONFIG)))),,$(error \
	CALLWAKE_CONFIG=$(CALLWAKE_CONFIG) is not one of: minimal console full))

callwake_nops := $(or $(if $(filter __riscv_compressed,$(callwake_macros)),,$(call \
	callwake_arch_value,SITE_NOPS_WITHOUT_C)),$(call callwake_arch_value,SITE_NOPS))
callwake_includes := -I$(CALLWAKE_ROOT)/core/include -I$(callwake_arch)/include
CALLWAKE_CFLAGS := $(callwake_includes) -fpatchable-function-entry=$(callwake_nops) \
	-ffunction-sections $(if $(callwake_is_small),-DCW_CONFIG=CW_CONFIG_$(callwake_config), \
		-falign-functions=8 -fno-omit-frame-pointer) \
	$(if $(filter __clang__,$(callwake_macros)),,-fno-ipa-ra -fno-ipa-icf \
		-include $(CALLWAKE_ROOT)/core/include/callwake/first.h)

# --undefined takes a port's own trampolines even from an archive, if that comes before the library.
ifeq ($(callwake_is_small),)
CALLWAKE_LD_ARGS := -L$(CALLWAKE_ROOT)/linker --build-id --undefined=cw_trampolines
else
CALLWAKE_LD_ARGS := --script=$(CALLWAKE_ROOT)/linker/microcontroller.ld --undefined=cw_gate_trampoline
endif
callwake_comma := ,
CALLWAKE_LDFLAGS := $(patsubst --%,-Wl$(callwake_comma)--%,$(CALLWAKE_LD_ARGS))

ifneq ($(wildcard $(CALLWAKE_ROOT)/tools/callwake),)
CALLWAKE := $(CALLWAKE_ROOT)/build/host/callwake
$(CALLWAKE):
	MAKEFLAGS='$(filter -j% --jobserver-%,$(MAKEFLAGS))' \
		$(MAKE) -C $(CALLWAKE_ROOT) -f tools/make/build.mk BOARD=qemu-aarch64 tool
else
CALLWAKE := $(CALLWAKE_PREFIX)/bin/callwake
callwake_installed := $(CALLWAKE_PREFIX)/lib/callwake/$(CALLWAKE_ISA)/libcallwake.a
endif

# Once a library has been built here, a return to the installed one would not relink the firmware,
# since that one is older.
callwake_needs_build := $(strip $(CALLWAKE_LIB_CFLAGS) $(filter-out full,$(callwake_config)) \
	$(callwake_is_small) $(wildcard $(CALLWAKE_BUILD)/config-*))

ifneq ($(if $(callwake_needs_build),,$(callwake_installed)),)
CALLWAKE_LIB := $(callwake_installed)
else
CALLWAKE_LIB := $(CALLWAKE_BUILD)/libcallwake.a
callwake_sources := $(wildcard $(patsubst %,$(CALLWAKE_ROOT)/core/%/*.c, \
	$(shell cat $(CALLWAKE_ROOT)/core/layers)) $(callwake_arch)/patch/*.c $(callwake_arch)/trace/*.[cS])
callwake_objects := $(callwake_sources:$(CALLWAKE_ROOT)/%=$(CALLWAKE_BUILD)/%.o)
callwake_compiler := $(or $(call callwake_if,__clang__,clang),gcc)
callwake_flags := $(firstword $(wildcard $(callwake_arch)/library-$(callwake_compiler).flags) \
	$(callwake_arch)/library.flags)
# Without the firmware's flags, a library that stands in for the installed one gets that one's ABI.
callwake_abi := $(if $(callwake_is_small),,$(if $(callwake_installed), \
	$(call callwake_arch_value,ARCH_CFLAGS) -fno-pie))
callwake_stamp := $(CALLWAKE_BUILD)/config-$(callwake_config)

$(callwake_stamp):
	@mkdir -p $(@D) && rm -f $(@D)/config-* && touch $@

$(callwake_objects): $(CALLWAKE_BUILD)/%.o: $(CALLWAKE_ROOT)/% $(callwake_stamp) \
		$(filter-out %.d,$(MAKEFILE_LIST))
	@mkdir -p $(@D)
	$(CC) $(if $(filter full,$(callwake_config)),-O2,-Os) -g -DCW_CONFIG=CW_CONFIG_$(callwake_config) \
		$(or $(CALLWAKE_LIB_CFLAGS),$(callwake_abi)) \
		@$(CALLWAKE_ROOT)/glue/library.flags @$(callwake_flags) \
		$(if $(callwake_is_small),-fomit-frame-pointer) \
		$(addprefix @,$(wildcard $(CALLWAKE_ROOT)/glue/$(callwake_config).flags)) \
		$(callwake_includes) -I$(CALLWAKE_ROOT)/core -I$(callwake_arch)/patch -c $< -o $@.part
	@mv -f $@.part $@

$(CALLWAKE_LIB): $(callwake_objects) | $(CALLWAKE)
	rm -f $@.part && $(AR) rcs $@.part $^
	@mv -f $@.part $@
endif

.DEFAULT_GOAL := $(callwake_saved_goal)
