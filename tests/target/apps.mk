# For every folder here: check.h, the library's own headers, and a file for this architecture.
APP_FLAGS += -Itests/target -Icore -Iarch/$(ARCH)/patch
APP_SOURCES += $(wildcard $(APP_DIR)/arch/$(ARCH).[cS])
