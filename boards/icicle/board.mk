ARCH          := riscv64
LOAD_ADDRESS  := 0x80200000
DRIVERS       := ns16550 plic sbi sbi_firmware four_harts
MAX_CPUS      := 4
SD_FILES      := extlinux/extlinux.conf
SD_IMAGE      := callwake.img
SD_TREE       := callwake.dtb

# This machine of QEMU's ignores -kernel. So the image is loaded, and every hart is sent to it.
QEMU          := qemu-system-riscv64 -M microchip-icicle-kit -smp 5 -m 2G -bios none -semihosting -serial null -device loader,file={image} -device loader,addr=0x80200000,cpu-num=0 -device loader,addr=0x80200000,cpu-num=1 -device loader,addr=0x80200000,cpu-num=2 -device loader,addr=0x80200000,cpu-num=3 -device loader,addr=0x80200000,cpu-num=4
QEMU_PACKAGES := qemu-system-misc
