MICROCONTROLLER := yes
PREFERRED_GCC_PREFIX := arm-none-eabi-
GCC_PREFIX   := arm-none-eabi-
GCC_PACKAGES := gcc-arm-none-eabi
CLANG_TARGET := arm-none-eabi
NEWLIB_HOST  := arm-none-eabi

SITE_NOPS   := 4,1
ARCH_CFLAGS := -mthumb $(CPU_CFLAGS)
NOT_WITH_CLANG := clang gives Thumb code no sites, so Cortex-M needs GCC
