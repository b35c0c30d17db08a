PREFERRED_GCC_PREFIX := aarch64-none-elf-
GCC_PREFIX   := aarch64-linux-gnu-
GCC_PACKAGES := $(if $(filter aarch64,$(shell uname -m)),gcc,gcc-aarch64-linux-gnu)
CLANG_TARGET := aarch64-none-elf
NEWLIB_HOST  := aarch64-none-elf

SITE_NOPS     := 4,2
ARCH_CFLAGS   := -mno-outline-atomics -mno-omit-leaf-frame-pointer -mfix-cortex-a53-835769
# GCC's driver would pass this on, but the build calls the linker itself.
ERRATA_LDFLAGS := --fix-cortex-a53-843419
HARDEN_CFLAGS := -mbranch-protection=standard
# Memory is Device memory until the MMU is on, and unaligned accesses to that fault.
ARCH_KERNEL_CFLAGS := -mstrict-align
# Selects the C string functions, which have sites and no DC ZVA.
NEWLIB_CFLAGS := -DPREFER_SIZE_OVER_SPEED
# The driver would pass this on only for Linux.
PROBE_CFLAGS_clang := -Xclang -fstack-clash-protection
# For the Linux guest of `make bench-peers`.
LINUX_PACKAGES := $(if $(filter aarch64,$(shell uname -m)),libc6-dev,libc6-dev-arm64-cross)
