ARCH          := cortex_m
CPU_CFLAGS    := -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16
FLASH         := 0x08000000 1M
RAM           := 0x20000000 128K
STACK_SIZE    := 8K
GATES         ?= 1024
DRIVERS       := stm32_usart
MAX_CPUS      := 1
QEMU          := qemu-system-arm -M netduinoplus2
QEMU_PACKAGES := qemu-system-arm
OPENOCD_ADAPTER := stlink
