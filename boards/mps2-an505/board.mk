ARCH          := cortex_m
CPU_CFLAGS    := -mcpu=cortex-m33 -mfloat-abi=hard -mfpu=fpv5-sp-d16
FLASH         := 0x10000000 4M
RAM           := 0x38000000 2M
STACK_SIZE    := 16K
GATES         ?= 1024
DRIVERS       := cmsdk_uart mps2
MAX_CPUS      := 1
QEMU          := qemu-system-arm -M mps2-an505
QEMU_PACKAGES := qemu-system-arm
