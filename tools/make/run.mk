# The verbs that boot an image.

CPUS     ?= $(if $(MICROCONTROLLER),1,4)
DURATION ?= $(if $(BATCHES),0,60)
SEED     ?= $(strip $(shell od -An -N3 -tu4 /dev/urandom))

RESULTS := build/$(BOARD)
clear_progress = @$(if $(MAKE_TERMERR),printf '\033[K' >&2,:)

.PHONY: run shell soak
run: $(IMAGE)
	$(clear_progress)
	$(Q)tools/copy-whole $< $(RESULTS)/demo.elf
	$(Q)tools/run-demo $(TOOL) $(RESULTS)/demo.elf $(RESULTS)/demo.log $(CPUS) $(BOARD) \
		$(MICROCONTROLLER)

shell: $(IMAGE)
	$(clear_progress)
	$(Q)tools/copy-whole $< $(RESULTS)/shell.elf
	$(Q)$(TOOL) run $(RESULTS)/shell.elf --cpus $(CPUS) --timeout 0 --log $(RESULTS)/shell.log

soak: $(IMAGE)
	$(clear_progress)
	$(Q)echo $(SEED) $(or $(BATCHES),0) $(DURATION) | \
		$(TOOL) run $< --cpus 2 --timeout $$(($(DURATION) + $(or $(BATCHES),0) / 2 + 120))
