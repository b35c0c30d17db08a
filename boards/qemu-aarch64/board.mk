ARCH          := aarch64
LOAD_ADDRESS  := 0x40200000
DRIVERS       := pl011 gicv2 gicv3 gic_choice arm_timer psci devicetree
MAX_CPUS      := 8
QEMU          := qemu-system-aarch64 -M virt -cpu cortex-a53 -m 1G
QEMU_PACKAGES := qemu-system-arm
