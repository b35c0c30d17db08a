# An application folder becomes a bootable image.
#
# The project's own folders may hold an app.mk that sets:
#   APP_SOURCES  more sources          APP_FLAGS    more compiler flags
#   APP_LIBS     more objects          APP_LDFLAGS  more linker flags
#   APP_SCRIPT   its own linker script: it then gets the library alone, without kernel or newlib

LINKER_PATH ?= linker
DUKTAPE_DIR ?= /usr/share/duktape
override DUKTAPE_DIR := $(call plain_path,$(DUKTAPE_DIR))
DUKTAPE := $(BUILD)/duktape.o

$(BUILD)/duktape.flags: FORCE
	$(call remember,$(COMPILER_VERSION) $(HOSTED_CFLAGS) $(DUKTAPE_DIR))

$(DUKTAPE): $(DUKTAPE_DIR)/duktape.c $(BUILD)/duktape.flags | $(LIBC)
	$(call compile,$(HOSTED_CFLAGS))

# newlib is built without <callwake/first.h>, as its cache serves many checkouts. Removing the
# compiler's tables from a copy does the same: --gc-sections can then drop its dead functions.
NEWLIB_ARCHIVES := $(BUILD)/newlib-$(NEWLIB_KEY)/libm.a $(BUILD)/newlib-$(NEWLIB_KEY)/libc.a

$(NEWLIB_ARCHIVES): $(LIBC)
	$(call say,OBJCOPY,$(@F))
	$(Q)$(call binutil,objcopy) -R __patchable_function_entries $(NEWLIB)/lib/$(@F) $(PART)
	$(Q)$(finish)

ifneq ($(filter image,$(MAKECMDGOALS)),)
$(if $(and $(APP),$(OUT)),,$(error usage: make image APP=DIR OUT=FILE.elf))
endif

ifneq ($(APP),)
APP_PATH := $(shell CDPATH= cd -- $(call quote,$(APP)) 2>/dev/null && pwd -P)
$(if $(APP_PATH),,$(error APP=$(APP) is not a folder))
APP_BUILD := $(BUILD)/apps/$(call digest,$(APP_PATH) $(APP_CFLAGS) $(KERNEL_BUILD) $(GC_SECTIONS) \
	$(ARMING) $(NAMES) $(CHECKED) $(STARTUP) $(TRACE))

APP_DIR := $(call plain_path,$(shell realpath --relative-base=. -- $(call quote,$(APP_PATH))))

# A link would not do for a file: its name shows in traces, and its folder is searched for headers.
ODD_SOURCE := $(shell for file in $(APP_DIR)/*.[cS]; do [ -e "$$file" ] || continue; \
	tools/plain-path "$$file" >/dev/null || { basename "$$file"; break; }; done)
$(if $(ODD_SOURCE),$(error make cannot build '$(ODD_SOURCE)' in APP=$(APP): rename it, without \
	spaces or punctuation))

ifneq ($(filter firmware/% tests/%,$(APP_DIR)),)
APP_FLAGS := -std=gnu11 $(WARNINGS)
-include $(dir $(APP_DIR))apps.mk $(APP_DIR)/app.mk
endif

APP_SOURCES += $(wildcard $(APP_DIR)/*.[cS])
$(if $(strip $(APP_SOURCES)),,$(error APP=$(APP) holds no *.c or *.S file))
APP_OBJECTS := $(APP_SOURCES:%=$(APP_BUILD)/%.o)

IMAGE := $(APP_BUILD)/image.elf
IMAGE_LDFLAGS := -static -z noexecstack -z max-page-size=4096 -L$(LINKER_PATH) \
	$(ARCH_LDFLAGS) $(APP_LDFLAGS) $(if $(filter yes,$(GC_SECTIONS)),--gc-sections)

ifeq ($(MICROCONTROLLER),)
IMAGE_LDFLAGS += --build-id=sha1 --defsym=LOAD_ADDRESS=$(LOAD_ADDRESS) \
	-T $(or $(APP_SCRIPT),linker/kernel.ld)
# What modules may call, whether or not the image does.
MODULE_API := $(addprefix cw_,hook_attach hook_attach_address hook_detach hook_saved_words \
	hook_skip redirect_address fail_address restore_address bypass_begin bypass_end \
	stack_at_entry stack_at_return)
KERNEL_LDFLAGS := --wrap=longjmp --wrap=_calloc_r \
	$(addprefix --undefined=,$(if $(LEFT_OUT)$(GATED),,$(MODULE_API)))
else
IMAGE_LDFLAGS += --defsym=FLASH_START=$(word 1,$(FLASH)) --defsym=FLASH_SIZE=$(word 2,$(FLASH)) \
	--defsym=RAM_START=$(word 1,$(RAM)) --defsym=RAM_SIZE=$(word 2,$(RAM)) \
	--defsym=STACK_SIZE=$(STACK_SIZE) -T $(or $(APP_SCRIPT),linker/runtime.ld) \
	-T linker/microcontroller.ld
IMAGE_LIBS = $(LIBGCC)
# By default, all functions from the files in the application's folder.
TRACE := $(or $(TRACE),$(if $(filter yes,$(SITES)),$(notdir $(APP_DIR))/*:*))
endif

ifeq ($(APP_SCRIPT),)
ALL_APP_CFLAGS := $(HOSTED_CFLAGS) $(APP_FLAGS) $(APP_CFLAGS)
IMAGE_INPUTS := $(KERNEL_OBJECTS) $(APP_OBJECTS) $(APP_LIBS) $(LIBRARY)
IMAGE_LDFLAGS += $(KERNEL_LDFLAGS) $(addprefix --undefined=,$(KEEP))
IMAGE_LIBS = --start-group $(NEWLIB_ARCHIVES) $(LIBGCC) --end-group
$(IMAGE): $(NEWLIB_ARCHIVES)
$(APP_OBJECTS): | $(LIBC)
else
ALL_APP_CFLAGS := $(OPT) $(TARGET_CFLAGS) $(SITE_CFLAGS) $(NO_FP_CFLAGS) -ffreestanding \
	$(OWN_CFLAGS_$(TOOLCHAIN)) $(CONFIG_CFLAGS) $(PUBLIC_INCLUDES) $(APP_FLAGS) $(APP_CFLAGS)
IMAGE_INPUTS := $(APP_OBJECTS) $(LIBRARY)
endif

$(APP_BUILD)/flags: FORCE
	$(call remember,$(COMPILER_VERSION) $(ALL_APP_CFLAGS) $(IMAGE_LDFLAGS) $(APP_SOURCES) $(TRACE))

$(APP_OBJECTS): $(APP_BUILD)/%.o: % $(APP_BUILD)/flags
	$(call compile,$(ALL_APP_CFLAGS))

PREPARE = $(TOOL) prepare $(if $(filter no,$(NAMES)),--no-names) \
	$(if $(filter all,$(NAMES)),--library-names)

# $(call link,SIZES): the first link tells how much room the tables need, the second leaves it.
link = $(TARGET_LD) $1 $(IMAGE_LDFLAGS) $(IMAGE_INPUTS) $(IMAGE_LIBS) -o $(PART)
NO_ROOM := --defsym=cw_sites_size=0 --defsym=cw_names_size=0

$(IMAGE): $(IMAGE_INPUTS) $(wildcard linker/*.ld) $(APP_SCRIPT) $(TOOL)
	$(call say,LINK,$(APP))
	$(Q)$(call link,$(NO_ROOM))
	$(Q)$(if $(MICROCONTROLLER),,sizes=$$($(PREPARE) --sizes $(PART)) && $(call link,$$sizes))
	$(Q)$(PREPARE) $(if $(filter build,$(ARMING)),--arm) $(if $(TRACE),--trace $(call quote,$(TRACE))) \
		$(if $(STARTUP),-c $(call quote,$(STARTUP))) $(PART)
	$(Q)$(finish)

.PHONY: image
image: $(IMAGE)
	$(Q)tools/copy-whole $< $(call quote,$(OUT))

-include $(APP_OBJECTS:.o=.d)
endif
