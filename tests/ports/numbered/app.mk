# The library's own trampolines take the place of the kernel's, or of rota's.
ifeq ($(ARCH),riscv64)
include firmware/rota/app.mk
APP_SOURCES := $(filter-out %/trace.S,$(APP_SOURCES)) $(wildcard firmware/rota/*.c)
APP_FLAGS   += -DCW_MACHINE_MODE=1
else
KERNEL_OBJECTS := $(filter-out %/trampolines.S.o,$(KERNEL_OBJECTS))
APP_SOURCES += tests/ports/kernel/kernel.c
endif

APP_SOURCES += arch/$(ARCH)/trace/masked.S core/base/numbered_cpus.c
APP_FLAGS   += -DCW_CPUS=8
