# It reads the kernel's table of commands, and borrows the trampoline of the test of direct calls.
APP_FLAGS += $(KERNEL_INCLUDES)
APP_SOURCES += tests/target/direct/arch/$(ARCH).S
KEEP += soak_next __addtf3 __multf3 __eqtf2

CARRIED := guest
include tests/target/module.mk

# The soak gives these again and again, with their plans.
STARTUP := probe workers.c:soak_fib n; probe workers.c:soak_mean a b; probe workers.c:soak_sum; \
	probe soak_throw depth; probe strcmp
