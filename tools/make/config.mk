# Turns the user's options into a board, a toolchain and a list of packages. Compiles nothing.

BOARDS := $(patsubst boards/%/board.mk,%,$(wildcard boards/*/board.mk))
CHOSEN_BOARDS := $(or $(BOARD),$(BOARDS))

RELEASE := $(file <VERSION)

# The library's folders in core/. Each uses only those before it.
LAYERS := $(file <core/layers)

BOARD       ?= qemu-aarch64
CONFIG      ?= $(if $(MICROCONTROLLER),console,full)
OPT         ?= $(if $(MICROCONTROLLER),-Os,-O2)
GC_SECTIONS ?= yes
ARMING      ?= boot
PRODUCTION  ?= no
NAMES       ?= yes
ATOMICS     ?= yes
SITES       ?= yes
CHECKED     ?= no
RECORDERS   ?= restartable
CONSOLE     ?= uart
# Branch protection is enforced for a whole image, so an application that asks for it gets it.
HARDEN      ?= $(if $(filter -mbranch-protection=standard -fcf-protection=full,$(APP_CFLAGS)),yes,no)

quote   = '$(subst ','\'',$1)'
on_path = $(shell command -v -- $(call quote,$1) 2>/dev/null)

# $(call one_of,VARIABLE,CHOICES)
one_of = $(if $(and $(filter 1,$(words $($1))),$(filter $($1),$2)),, \
	$(error $1=$($1) is not one of: $2))

# make would read `a$b` as `a`, and so use another file. `$$` and `$(NAME)` are surely meant.
has_bare_dollar = $(and $(findstring $$,$1), \
	$(shell printf %s $(call quote,$1) | sed 's/\$$[[:punct:]]//g' | grep -F '$$'))
$(foreach name,APP OUT ELF CACHE PREFIX DESTDIR NEWLIB_TARBALL DUKTAPE_DIR, \
	$(if $(call has_bare_dollar,$(value $(name))), \
		$(error $(name)=$(value $(name)): make needs each $$ in a path written as $$$$)))

$(call one_of,BOARD,$(BOARDS))
include boards/$(BOARD)/board.mk
include arch/$(ARCH)/arch.mk

# GCC's prefix: the user's, one on PATH, or one that Debian can install. Empty if there is no GCC.
PREFIXES_ON_PATH := $(foreach prefix,$(PREFERRED_GCC_PREFIX) $(GCC_PREFIX), \
	$(if $(call on_path,$(prefix)gcc),$(prefix)))
CROSS := $(or $(CROSS_COMPILE),$(firstword $(PREFIXES_ON_PATH)),$(if $(GCC_PACKAGES),$(GCC_PREFIX)))
TOOLCHAIN ?= $(if $(CROSS),gcc,clang)

$(if $(and $(NOT_WITH_CLANG),$(filter clang,$(TOOLCHAIN))),$(error $(NOT_WITH_CLANG)))
$(call one_of,TOOLCHAIN,$(if $(CROSS),gcc) clang)
$(call one_of,CONFIG,minimal console full)
$(call one_of,OPT,-O0 -O1 -O2 -O3 -Os -Og)
$(call one_of,GC_SECTIONS,yes no)
$(call one_of,ARMING,boot build demand)
$(call one_of,RECORDERS,restartable masked)
$(call one_of,HARDEN,yes no)
$(call one_of,PRODUCTION,yes no)
$(call one_of,NAMES,yes no all)
$(call one_of,ATOMICS,yes no)
$(call one_of,SITES,yes no)
$(call one_of,CHECKED,yes no)
$(call one_of,CONSOLE,uart $(if $(MICROCONTROLLER),rtt))

$(if $(and $(MICROCONTROLLER),$(filter -O0,$(OPT)),$(filter no,$(GC_SECTIONS))), \
	$(error at OPT=-O0, a microcontroller needs GC_SECTIONS=yes to drop the code that patches text))

# Choosing functions at build time is what gating means.
GATED := $(or $(MICROCONTROLLER),$(if $(TRACE),yes))

# Debian's own, which has Debian's pytest.
PYTHON ?= /usr/bin/python3
export PYTHONDONTWRITEBYTECODE := 1

# $(call llvm,TOOL): Debian puts the version in a tool's name, and most others do not.
LLVM_VERSION ?= 19
llvm = $(if $(call on_path,$1-$(LLVM_VERSION)),$1-$(LLVM_VERSION),$(shell \
	$1 --version 2>/dev/null | grep -qF ' $(LLVM_VERSION).' && echo $1 || echo $1-$(LLVM_VERSION)))

# $(call package_for,PROGRAM,PACKAGE): a program on PATH needs no package, wherever it came from.
package_for = $(if $(call on_path,$1),,$2)

LLVM_PACKAGES = $(call package_for,$(call llvm,clang),clang-$(LLVM_VERSION)) \
	$(call package_for,$(call llvm,ld.lld),lld-$(LLVM_VERSION)) \
	$(call package_for,$(call llvm,llvm-ar),llvm-$(LLVM_VERSION))
# clang borrows libgcc from GCC, where there is one.
COMPILER_PACKAGES = $(if $(CROSS_COMPILE),,$(call package_for,$(CROSS)gcc,$(GCC_PACKAGES))) \
	$(if $(filter clang,$(TOOLCHAIN)),$(LLVM_PACKAGES))

HOST_CC ?= gcc
HOST_PACKAGES = $(call package_for,$(firstword $(HOST_CC)),gcc) libc6-dev libelf-dev libdw-dev \
	zlib1g-dev libglib2.0-dev libiberty-dev libcapstone-dev pkgconf
# Debian's compilers for Linux have C++ in a package apart, and its bare-metal ones do not.
CXX_PACKAGES = $(if $(and $(APP),$(filter gcc,$(TOOLCHAIN)),$(if $(CROSS_COMPILE),,debian), \
	$(shell find $(call quote,$(APP)/) \( -name '*.cpp' -o -name '*.cc' \) -print -quit 2>/dev/null)), \
	$(call package_for,$(CROSS)g++,$(patsubst gcc%,g++%,$(filter gcc %-linux-gnu,$(GCC_PACKAGES)))))
IMAGE_PACKAGES = $(if $(wildcard tools/callwake),$(HOST_PACKAGES)) $(COMPILER_PACKAGES) \
	$(CXX_PACKAGES) xz-utils $(if $(NEWLIB_TARBALL),,newlib-source)
DUKTAPE_PACKAGES = $(if $(DUKTAPE_DIR)$(MICROCONTROLLER),,duktape-dev)

DEMO := firmware/$(if $(MICROCONTROLLER),thermostat,demo)
