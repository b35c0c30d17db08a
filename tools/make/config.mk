# Turns the user's options into a board, a toolchain and a list of packages. Runs no compiler.

BOARDS := $(patsubst boards/%/board.mk,%,$(wildcard boards/*/board.mk))
CHOSEN_BOARDS := $(or $(BOARD),$(BOARDS))

BOARD       ?= qemu-aarch64
OPT         ?= -O2
GC_SECTIONS ?= yes
ARMING      ?= boot
PRODUCTION  ?= no
NAMES       ?= yes
ATOMICS     ?= yes
SITES       ?= yes
CHECKED     ?= no
RECORDERS   ?= restartable
# Branch protection is enforced for a whole image, so an application that asks for it gets it.
HARDEN      ?= $(if $(filter -mbranch-protection=standard -fcf-protection=full,$(APP_CFLAGS)),yes,no)

# $(call one_of,VARIABLE,CHOICES)
one_of = $(if $(and $(filter 1,$(words $($1))),$(filter $($1),$2)),, \
	$(error $1=$($1) is not one of: $2))

$(call one_of,BOARD,$(BOARDS))
include boards/$(BOARD)/board.mk
include arch/$(ARCH)/arch.mk

TOOLCHAIN ?= $(if $(GCC_PREFIX)$(CROSS_COMPILE),gcc,clang)

$(call one_of,TOOLCHAIN,$(if $(GCC_PREFIX)$(CROSS_COMPILE),gcc) clang)
$(call one_of,OPT,-O0 -O1 -O2 -O3 -Os -Og)
$(call one_of,GC_SECTIONS,yes no)
$(call one_of,ARMING,boot build demand)
$(call one_of,RECORDERS,restartable masked)
$(call one_of,HARDEN,yes no)
$(call one_of,PRODUCTION,yes no)
$(call one_of,NAMES,yes no)
$(call one_of,ATOMICS,yes no)
$(call one_of,SITES,yes no)
$(call one_of,CHECKED,yes no)

# Debian's own, which has Debian's pytest.
PYTHON ?= /usr/bin/python3
export PYTHONDONTWRITEBYTECODE := 1

LLVM_VERSION ?= 19
LLVM_PACKAGES := clang-$(LLVM_VERSION) lld-$(LLVM_VERSION) llvm-$(LLVM_VERSION)

on_path = $(wildcard $(addsuffix /$1,$(subst :, ,$(PATH))))
CROSS := $(or $(CROSS_COMPILE),$(if $(call on_path,$(PREFERRED_GCC_PREFIX)gcc), \
	$(PREFERRED_GCC_PREFIX)),$(GCC_PREFIX))
CROSS := $(strip $(CROSS))

# clang borrows libgcc from GCC, where there is one.
COMPILER_PACKAGES := $(if $(filter $(CROSS),$(GCC_PREFIX)),$(GCC_PACKAGES)) \
	$(if $(filter clang,$(TOOLCHAIN)),$(LLVM_PACKAGES))
HOST_PACKAGES  := gcc libc6-dev libelf-dev libdw-dev zlib1g-dev libstdc++6
IMAGE_PACKAGES := $(HOST_PACKAGES) $(COMPILER_PACKAGES) newlib-source xz-utils
