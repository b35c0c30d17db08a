ARCH          := riscv32
CPU_CFLAGS    := -march=rv32imac -mabi=ilp32
FLASH         := 0x20400000 12M
RAM           := 0x80000000 16K
STACK_SIZE    := 2560
GATES         ?= 128
DRIVERS       := fe310_uart
MAX_CPUS      := 1
QEMU          := qemu-system-riscv32 -M sifive_e -semihosting-config enable=on,target=native
QEMU_PACKAGES := qemu-system-misc
OPENOCD_ADAPTER := onboard
