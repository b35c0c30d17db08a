# It reads the kernel's table of commands, and borrows the trampoline of the test of direct calls.
APP_FLAGS += $(KERNEL_INCLUDES)
APP_SOURCES += tests/target/direct/arch/$(ARCH).S
KEEP += soak_next __addtf3 __multf3 __eqtf2

CARRIED := guest
include tests/target/module.mk
