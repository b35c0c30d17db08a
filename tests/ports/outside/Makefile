# Builds a copy of firmware/solo for RISC-V, as the porting guide says. GLUE names callwake.mk.
CC      = riscv64-unknown-elf-gcc
CPU     = -march=rv64gc -mabi=lp64d -mcmodel=medany
CFLAGS  = $(CPU) -O2 -g -ffreestanding -I.
LDFLAGS = $(CPU) -nostdlib -Wl,--gc-sections,--defsym=LOAD_ADDRESS=0x80200000 -T solo.ld

include $(GLUE)
CFLAGS += $(CALLWAKE_CFLAGS)

firmware.elf: solo.o riscv64/machine.o riscv64/start.o $(CALLWAKE_LIB)
	$(CC) $(CALLWAKE_LDFLAGS) $(LDFLAGS) $^ -o $@.part
	$(CALLWAKE) prepare $@.part
	mv $@.part $@

%.o: %.S
	$(CC) $(CFLAGS) -c $< -o $@
