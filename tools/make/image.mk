# An application folder becomes a bootable image.
#
# docs/kernel.md tells what its app.mk may set. The project's own folders are flat, and may also set
# APP_SCRIPT, a linker script: the image then gets the library alone, without kernel or newlib.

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

ifneq ($(filter firmware/% tests/%,$(APP_DIR)),)
APP_FLAGS := -std=gnu11 $(WARNINGS)
APP_SEARCH := -maxdepth 1
-include $(dir $(APP_DIR))apps.mk
endif
-include $(APP_DIR)/app.mk

FIND_APP_FILES := find $(APP_DIR)/ -mindepth 1 $(APP_SEARCH) \( -name '.*' \
	$(foreach path,build $(APP_EXCLUDE),-o -path $(call quote,$(APP_DIR)/$(path))) \) -prune -o \
	-xtype f \( -name '*.[cSa]' -o -name '*.cpp' -o -name '*.cc' \)

# A link would not do for a file: its name shows in traces, and its folder is searched for headers.
ODD_SOURCE := $(shell $(FIND_APP_FILES) ! -exec sh -c 'tools/plain-path "$$0" >/dev/null' {} \; \
	-printf %P -quit)
$(if $(ODD_SOURCE),$(error make cannot build '$(ODD_SOURCE)' in APP=$(APP): rename it, without \
	spaces or punctuation))

APP_FILES := $(sort $(shell $(FIND_APP_FILES) -print))
APP_SOURCES += $(filter-out %.a,$(APP_FILES))
$(if $(strip $(APP_SOURCES)),,$(error APP=$(APP) holds no *.c, *.cpp, *.cc or *.S file))
APP_SOURCES := $(APP_SOURCES) $(if $(filter %.cpp %.cc,$(APP_SOURCES)),core/kernel/cxx/runtime.cpp)
APP_OBJECTS := $(APP_SOURCES:%=$(APP_BUILD)/%.o)
APP_ARCHIVES := $(filter %.a,$(APP_FILES))

# A header of the application's own, such as a string.h, must not hide newlib's.
APP_FLAGS += -iquote $(APP_DIR) -idirafter $(APP_DIR) $(addprefix -I,$(wildcard $(APP_DIR)/include))
ALL_APP_CXXFLAGS := -fno-exceptions -fno-rtti -fno-threadsafe-statics -isystem core/kernel/cxx \
	$(APP_CXXFLAGS)

# GNU ld does no link-time optimisation by itself, so GCC first makes one plain object of them all.
APP_CODE := $(APP_OBJECTS)
LTO_BY := $(if $(filter -flto%,$(APP_FLAGS) $(APP_CFLAGS)),$(TOOLCHAIN))
ifeq ($(LTO_BY),gcc)
APP_CODE := $(APP_BUILD)/optimised.o
$(APP_CODE): $(APP_OBJECTS)
	$(call say,LTO,$(APP))
	$(Q)$(TARGET_CC) $(ALL_APP_CFLAGS) -r -nostdlib -flinker-output=nolto-rel $^ -o $(PART) && $(finish)
endif

IMAGE := $(APP_BUILD)/image.elf
IMAGE_LDFLAGS := -static -z noexecstack -z max-page-size=4096 -L$(LINKER_PATH) \
	$(ARCH_LDFLAGS) $(ERRATA_LDFLAGS) $(APP_LDFLAGS) $(LTO_LDFLAGS_$(LTO_BY)) \
	$(if $(filter yes,$(GC_SECTIONS)),--gc-sections)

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
IMAGE_INPUTS := $(KERNEL_OBJECTS) $(APP_CODE) $(APP_LIBS) $(APP_ARCHIVES) $(LIBRARY)
IMAGE_LDFLAGS += $(KERNEL_LDFLAGS) $(addprefix --undefined=,$(KEEP))
IMAGE_LIBS = --start-group $(APP_ARCHIVES) $(NEWLIB_ARCHIVES) $(LIBGCC) --end-group
$(IMAGE): $(NEWLIB_ARCHIVES)
$(APP_OBJECTS): | $(LIBC)
else
ALL_APP_CFLAGS := $(OPT) $(TARGET_CFLAGS) $(SITE_CFLAGS) $(NO_FP_CFLAGS) -ffreestanding \
	$(OWN_CFLAGS_$(TOOLCHAIN)) $(CONFIG_CFLAGS) $(PUBLIC_INCLUDES) $(APP_FLAGS) $(APP_CFLAGS)
IMAGE_INPUTS := $(APP_CODE) $(LIBRARY)
endif

$(APP_BUILD)/flags: FORCE
	$(call remember,$(COMPILER_VERSION) $(ALL_APP_CFLAGS) $(ALL_APP_CXXFLAGS) $(IMAGE_LDFLAGS) \
		$(APP_SOURCES) $(APP_ARCHIVES) $(TRACE))

$(APP_OBJECTS): $(APP_BUILD)/%.o: % $(APP_BUILD)/flags
	$(call compile,$(ALL_APP_CFLAGS) $(if $(filter %.cpp %.cc,$<),$(ALL_APP_CXXFLAGS)))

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
