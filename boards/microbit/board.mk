ARCH          := cortex_m
CPU_CFLAGS    := -mcpu=cortex-m0
FLASH         := 0 256K
RAM           := 0x20000000 16K
STACK_SIZE    := 2560
GATES         ?= 128
DRIVERS       := nrf51_uart
MAX_CPUS      := 1
QEMU          := qemu-system-arm -M microbit
QEMU_PACKAGES := qemu-system-arm
OPENOCD_ADAPTER := cmsis-dap
