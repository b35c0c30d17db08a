# An application folder becomes a module: a shared object, linked by lld whatever compiled it.

ifneq ($(filter module,$(MAKECMDGOALS)),)
$(if $(APP),,$(error usage: make module APP=DIR [OUT=FILE.elf] [NAME=NAME]))

MODULE_NAME := $(or $(if $(findstring command,$(origin NAME)),$(NAME)), \
	$(shell basename -- $(call quote,$(APP_PATH)) | tr -c 'A-Za-z0-9_\n-' _))
MODULE_NAME := $(strip $(MODULE_NAME))
$(if $(shell printf %s $(call quote,$(MODULE_NAME)) | tr -d 'A-Za-z0-9_.-' | tr ' ' _), \
	$(error NAME=$(MODULE_NAME) may hold only letters, digits, dots, hyphens and underscores))
MODULE_OUT := $(or $(OUT),build/$(BOARD)/$(MODULE_NAME).elf)
MODULE_BUILD := $(APP_BUILD)/module-$(MODULE_NAME)
MODULE_OBJECTS := $(patsubst %,$(MODULE_BUILD)/%.o,$(APP_SOURCES) linker/module_name.c)
MODULE_CFLAGS := $(ALL_APP_CFLAGS) -fPIC $(ARCH_MODULE_CFLAGS_$(TOOLCHAIN)) \
	-DMODULE_NAME='"$(MODULE_NAME)"'

$(MODULE_OBJECTS): $(MODULE_BUILD)/%.o: % $(APP_BUILD)/flags | $(LIBC)
	$(call compile,$(MODULE_CFLAGS))

# A module has its own copy of what it needs from libgcc, which may lack landing pads.
link_module = $(call llvm,ld.lld) -shared -Bsymbolic --apply-dynamic-relocs --build-id=sha1 \
	--hash-style=sysv -z max-page-size=16 -z norelro --wrap=longjmp $(ERRATA_LDFLAGS) $1 \
	-L$(LINKER_PATH) -T linker/module.ld $(MODULE_OBJECTS) $(LIBGCC) -o $(PART)

$(MODULE_BUILD)/module.elf: $(MODULE_OBJECTS) $(wildcard linker/*.ld) $(TOOL)
	$(call say,LINK,$(APP))
	$(Q)$(call link_module,$(NO_ROOM))
	$(Q)sizes=$$($(TOOL) prepare --sizes $(PART)) && $(call link_module,$$sizes)
	$(Q)$(TOOL) prepare $(PART)
	$(Q)$(finish)

.PHONY: module
module: $(MODULE_BUILD)/module.elf
	$(Q)$(call llvm,llvm-objcopy) --strip-debug $< $(MODULE_BUILD)/stripped.elf
	$(Q)tools/copy-whole $(MODULE_BUILD)/stripped.elf $(call quote,$(MODULE_OUT))

-include $(MODULE_OBJECTS:.o=.d)
endif
