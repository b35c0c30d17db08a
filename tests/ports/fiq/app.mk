APP_SOURCES += firmware/solo/aarch64/machine.c
APP_FLAGS   += -Ifirmware/solo
APP_SCRIPT  := firmware/solo/solo.ld

ifneq ($(filter -DCW_FIQ_IS_NMI=1,$(APP_CFLAGS)),)
APP_SOURCES += arch/aarch64/trace/masked.S
endif
