# libcallwake.a: no sites, no libc, no floating point.

LIBRARY_SUFFIX := $(if $(filter yes,$(CHECKED)),-checked)
LIBRARY_BUILD := $(BUILD)/library$(LIBRARY_SUFFIX)
LIBRARY := $(BUILD)/libcallwake$(LIBRARY_SUFFIX).a
LIBRARY_SOURCES := $(wildcard $(LAYERS:%=core/%/*.c) arch/$(ARCH)/patch/*.c arch/$(ARCH)/trace/*.[cS])
LIBRARY_SOURCES := $(filter-out $(LEFT_OUT),$(LIBRARY_SOURCES))
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%=$(LIBRARY_BUILD)/%.o)
LIBRARY_CFLAGS := -std=gnu11 $(OPT) $(TARGET_CFLAGS) $(NO_FP_CFLAGS) $(WARNINGS) -ffreestanding \
	$(PUBLIC_INCLUDES) -Icore -Iarch/$(ARCH)/patch -include base/bytes.h $(CONFIG_CFLAGS) \
	$(strip $(file <glue/$(CONFIG).flags)) \
	$(if $(filter no,$(ATOMICS)),-DCW_ATOMICS=0) $(if $(filter yes,$(CHECKED)),-DCW_CHECKED=1)

$(LIBRARY_BUILD)/flags: FORCE
	$(call remember,$(COMPILER_VERSION) $(LIBRARY_CFLAGS) $(strip $(file <$(NO_FP_CFLAGS:@%=%))) $(LIBRARY_SOURCES))

$(LIBRARY_BUILD)/%.o: % $(LIBRARY_BUILD)/flags
	$(call compile,$(LIBRARY_CFLAGS))

$(LIBRARY): $(LIBRARY_OBJECTS)
	$(archive)

.PHONY: lib
lib: $(LIBRARY)
	$(Q)cmp -s $< build/$(BOARD)/libcallwake.a || tools/copy-whole $< build/$(BOARD)/libcallwake.a

-include $(LIBRARY_OBJECTS:.o=.d)
