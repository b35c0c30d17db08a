GCC_PREFIX   := loongarch64-linux-gnu-
# Debian has this GCC from release 13. A derivative's version names no release, but ends in /sid.
DEBIAN_HAS_GCC := $(filter-out 11.% 12.% %/sid,$(file </etc/debian_version))
GCC_PACKAGES := $(if $(DEBIAN_HAS_GCC),gcc-loongarch64-linux-gnu)
CLANG_TARGET := loongarch64-unknown-elf
NEWLIB_HOST  := loongarch64-unknown-elf

SITE_NOPS := 4,2
# The compilers may vectorise with LSX, which traps do not save and QEMU 7.2 does not have.
ARCH_CFLAGS       := -march=loongarch64 -mabi=lp64d -mno-lsx
ARCH_CFLAGS_gcc   := -mdirect-extern-access
ARCH_CFLAGS_clang := -mno-omit-leaf-frame-pointer -fdirect-access-external-data
# The library's flags have no -msoft-float, as the linkers refuse to mix float ABIs.
# newlib does not know LoongArch. kernel/setjmp.S lays the jmp_buf out.
LIBC_CFLAGS := -D__IEEE_LITTLE_ENDIAN -D_JBLEN=20 -D_JBTYPE=long
ARCH_LDFLAGS := -z max-page-size=16384
LTO_LDFLAGS_clang := --plugin-opt=-target-abi=lp64d --plugin-opt=-mattr=+d
ARCH_MODULE_CFLAGS_gcc   := -mno-direct-extern-access
ARCH_MODULE_CFLAGS_clang := -fno-direct-access-external-data
