ARCH          := cortex_m
CPU_CFLAGS    := -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
FLASH         := 0 4M
RAM           := 0x20000000 2M
STACK_SIZE    := 16K
GATES         ?= 1024
DRIVERS       := cmsdk_uart mps2
MAX_CPUS      := 1
QEMU          := qemu-system-arm -M mps2-an386
QEMU_PACKAGES := qemu-system-arm
