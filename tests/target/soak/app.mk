# It reads the kernel's table of commands, and borrows the trampoline of the test of direct calls.
APP_FLAGS += $(KERNEL_INCLUDES) -DGUEST_FILE='"$(APP_BUILD)/guest.elf"'
APP_SOURCES += tests/target/direct/arch/$(ARCH).S
KEEP += soak_next __addtf3 __multf3 __eqtf2

# The image carries its module, built with the same options.
$(APP_BUILD)/$(APP_DIR)/guest_file.S.o: $(APP_BUILD)/guest.elf
$(APP_BUILD)/guest.elf: $(TOOL) FORCE | $(LIBC)
	$(Q)$(MAKE) -s -f tools/make/build.mk module APP=tests/modules/guest OUT=$@.new
	$(Q)cmp -s $@.new $@ || cp $@.new $@
