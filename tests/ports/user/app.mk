APP_SOURCES += $(wildcard firmware/solo/$(ARCH)/*.[cS])
APP_FLAGS   += -Ifirmware/solo
APP_SCRIPT  := firmware/solo/solo.ld
