# The image in ELF becomes what a dev board boots by itself. probe.mk adds this to build.mk.

RAW_IMAGE := build/$(BOARD)/image.bin
SD_CARD   := build/$(BOARD)/sd-card

$(RAW_IMAGE): FORCE
	$(call say,RAW,$(ELF))
	$(Q)$(call binutil,objcopy) -O binary $(call quote,$(ELF)) $@

# A board's flash/payload.S wraps the raw image in whatever its boot loader expects. It must run
# at any address.
build/$(BOARD)/flash.bin: boards/$(BOARD)/flash/payload.S $(RAW_IMAGE)
	$(call say,WRAP,$@)
	$(Q)$(TARGET_CC) $(TARGET_CFLAGS) -DIMAGE='"$(RAW_IMAGE)"' -DLOAD_ADDRESS=$(LOAD_ADDRESS) \
		-c $< -o $(@:.bin=.o)
	$(Q)$(TARGET_LD) -Ttext=$(LOAD_ADDRESS) $(@:.bin=.o) -o $(@:.bin=.elf)
	$(Q)$(call binutil,objcopy) -O binary $(@:.bin=.elf) $@

.PHONY: flash-file sd-card
flash-file: build/$(BOARD)/flash.bin
	$(clear_progress)

sd-card: $(RAW_IMAGE)
	$(clear_progress)
	$(Q)rm -rf $(SD_CARD) && mkdir $(SD_CARD)
	$(Q)cp -- $(if $(filter %.elf,$(SD_IMAGE)),$(call quote,$(ELF)),$<) $(SD_CARD)/$(SD_IMAGE)
	$(Q)$(if $(SD_FILES),cd boards/$(BOARD) && cp --parents $(SD_FILES) ../../$(SD_CARD))
	$(Q)$(if $(SD_TREE),dtc -o $(SD_CARD)/$(SD_TREE) boards/drivers/empty.dts)
	@echo "Nothing was flashed: OpenOCD has no driver for what $(BOARD) boots from."
	@echo "Copy these to its SD card; docs/boards.md says where, and what else it needs:"
	@printf '  $(SD_CARD)/%s\n' $(SD_IMAGE) $(SD_TREE) $(SD_FILES)
