MICROCONTROLLER := yes
PREFERRED_GCC_PREFIX := riscv64-unknown-elf-
GCC_PREFIX   := riscv64-unknown-elf-
GCC_PACKAGES := gcc-riscv64-unknown-elf
CLANG_TARGET := riscv32-unknown-elf
NEWLIB_HOST  := riscv32-unknown-elf

# A site has 12 bytes, and with compressed instructions a nop has two.
SITE_NOPS           := 6
SITE_NOPS_WITHOUT_C := 3
ARCH_LDFLAGS := -m elf32lriscv
ARCH_CFLAGS  := $(CPU_CFLAGS)
