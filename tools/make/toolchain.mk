# The cross compiler, its flags, and where this combination of options builds.

ifeq ($(TOOLCHAIN),gcc)
TARGET_CC := $(CROSS)gcc
TARGET_LD := $(CROSS)ld
binutil    = $(CROSS)$1
else
TARGET_CC := $(call llvm,clang) --target=$(CLANG_TARGET)
TARGET_LD := $(call llvm,ld.lld)
binutil    = $(call llvm,llvm-$1)
endif

VARIANT := $(TOOLCHAIN)$(OPT)$(if $(filter yes,$(HARDEN)),-hardened)
VARIANT := $(VARIANT)$(addprefix -,$(filter-out full,$(CONFIG)))
VARIANT := $(VARIANT)$(if $(SWITCHES),-$(call digest,$(SWITCHES)))
VARIANT := $(VARIANT)$(if $(filter yes,$(PRODUCTION)),-production)
VARIANT := $(VARIANT)$(if $(filter no,$(ATOMICS)),-no-atomics)
VARIANT := $(VARIANT)$(if $(MICROCONTROLLER),-$(call digest,$(CPU_CFLAGS) $(GATES)),$(if $(GATED),-gated))
VARIANT := $(VARIANT)$(if $(filter no,$(SITES)),-no-sites)
VARIANT := $(VARIANT)$(if $(filter $(CROSS),$(GCC_PREFIX)),,$(if $(CROSS),-$(call digest,$(CROSS))))
BUILD   := build/$(BOARD)/$(VARIANT)

ifneq ($(MAKECMDGOALS),tool)
COMPILER_VERSION := $(shell $(TARGET_CC) --version 2>/dev/null | head -n 1)
$(if $(COMPILER_VERSION),,$(error cannot run $(firstword $(TARGET_CC))))
COMPILER_INCLUDE := $(shell $(TARGET_CC) -print-file-name=include)
$(if $(shell tools/plain-path $(call quote,$(COMPILER_INCLUDE))),,$(error the compiler is under \
	'$(COMPILER_INCLUDE)', and newlib cannot be built with a space or punctuation in that path))
endif

LIBGCC = $(if $(CROSS),$(shell $(CROSS)gcc $(ARCH_CFLAGS) -print-libgcc-file-name))

# For every object of an image, newlib's included.
TARGET_CFLAGS := $(ARCH_CFLAGS) $(ARCH_CFLAGS_$(TOOLCHAIN)) \
	$(if $(filter yes,$(HARDEN)),$(HARDEN_CFLAGS)) \
	-g -fno-pie -fno-stack-protector -fno-asynchronous-unwind-tables -fno-unwind-tables \
	-ffunction-sections -fdata-sections $(if $(MICROCONTROLLER),,-fno-omit-frame-pointer) \
	-U__linux__ -U__linux -Ulinux -U__gnu_linux__ -U__unix__ -U__unix -Uunix \
	-nostdinc $(addprefix -isystem ,$(wildcard $(COMPILER_INCLUDE) $(COMPILER_INCLUDE)-fixed))

# For the library, and whatever else must leave FP and vector registers alone.
NO_FP_CFLAGS := @$(firstword $(wildcard arch/$(ARCH)/library-$(TOOLCHAIN).flags) arch/$(ARCH)/library.flags)

# What makes a function traceable.
SITE_CFLAGS := $(if $(filter yes,$(SITES)),-fpatchable-function-entry=$(SITE_NOPS) \
	$(if $(MICROCONTROLLER),,-falign-functions=8))

# An `optimize` pragma or attribute brings -fipa-ra back, and callers then keep values in the
# registers that a site changes. -fipa-icf would count two functions as one.
OWN_CFLAGS_gcc := -fno-ipa-ra -fno-ipa-icf \
	$(if $(filter yes,$(SITES)),-include core/include/callwake/first.h)

# A production build has nothing that changes what a program does.
BEHAVIOUR_SOURCES := core/hook/redirect.c core/symbol/replace.c core/console/replace.c \
	core/symbol/module.c core/kernel/module.c core/kernel/module_elf.c core/kernel/vacate.c
LEFT_OUT := $(if $(filter yes,$(PRODUCTION)),$(BEHAVIOUR_SOURCES))

PUBLIC_INCLUDES := -Icore/include -Iarch/$(ARCH)/include
CONFIG_CFLAGS := -DCW_CONFIG=CW_CONFIG_$(CONFIG) $(addprefix -D,$(SWITCHES)) \
	$(if $(MICROCONTROLLER),-DCW_MAX_GATES=$(GATES),$(if $(GATED),-DCW_GATED=1)) \
	-DCW_PRODUCTION=$(if $(LEFT_OUT),1,0)

# $(call compile,FLAGS)
define compile
$(call say,CC,$<)
$(Q)$(call compile_with,$(TARGET_CC) $1)
endef

define archive
$(call say,AR,$@)
$(Q)rm -f $(PART) && $(call binutil,ar) rcs $(PART) $(filter %.o,$^) && $(finish)
endef
