APP_SOURCES += $(wildcard $(APP_DIR)/$(ARCH)/*.[cS])
APP_FLAGS   += -I$(APP_DIR) -Icore -Icore/runtime -Icore/kernel -Iarch/$(ARCH)/runtime \
	-Iarch/$(ARCH)/patch -Iboards/$(BOARD)
