# For an app.mk: the image carries tests/modules/$(CARRIED), built with the same options, between
# module_start and module_end.
APP_FLAGS += -DMODULE_FILE='"$(APP_BUILD)/carried.elf"'
APP_SOURCES += tests/target/module.S

$(APP_BUILD)/tests/target/module.S.o: $(APP_BUILD)/carried.elf
$(APP_BUILD)/carried.elf: $(TOOL) FORCE | $(LIBC)
	$(Q)$(MAKE) -s -f tools/make/build.mk module APP=tests/modules/$(CARRIED) OUT=$@.new
	$(Q)cmp -s $@.new $@ || cp $@.new $@
