ARCH          := aarch64
LOAD_ADDRESS  := 0x80000
DRIVERS       := pl011 gicv2 arm_timer bcm2837
MAX_CPUS      := 4
QEMU          := qemu-system-aarch64 -M raspi4b -smp 4
QEMU_PACKAGES := qemu-system-arm
SD_FILES      := config.txt
SD_IMAGE      := kernel8.img
