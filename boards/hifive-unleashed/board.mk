ARCH            := riscv64
LOAD_ADDRESS    := 0x80200000
DRIVERS         := sifive_uart plic sbi sbi_firmware four_harts
MAX_CPUS        := 4
OPENOCD_ADAPTER := onboard

# Every hart enters in M-mode, as after `make load`. QEMU cannot start them at the image itself, so
# they start at two instructions that jump there.
QEMU            := qemu-system-riscv64 -M sifive_u,start-in-flash=on -smp 5 -m 1G -bios none -device loader,addr=0x20000000,data=0x0002806760200297,data-len=8
QEMU_PACKAGES   := qemu-system-misc
