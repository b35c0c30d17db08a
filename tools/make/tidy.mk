# clang-tidy. Portable code is checked once, for the default board; the rest for its own board.

ifneq ($(filter tidy%,$(MAKECMDGOALS)),)

# $(call tidy,FLAGS)
tidy = $(Q)report=$$(clang-tidy-$(LLVM_VERSION) --quiet $< -- -std=gnu11 $1 2>&1) || \
	{ echo "$$report"; exit 1; }

TIDY_HOST := $(wildcard tools/*.c tools/callwake/*.c tools/callwake/*/*.c \
	tests/unit/*.c tests/model/*.c tests/model/*/*.c \
	tests/builtins/*.c tests/bridge/*.c tests/bridge/*/*.c arch/*/host/*.c tests/fuzz/dumps.c)

X86_TESTS := $(wildcard $(patsubst %,tests/target/%/*.c,avx basic_nop nested_nmi shadow_stack \
	straddle x86_stack))

TIDY_BOARD := $(filter-out core/%,$(filter %.c,$(LIBRARY_SOURCES) $(KERNEL_SOURCES))) \
	$(wildcard firmware/*/$(ARCH)/*.c tests/target/*/arch/$(ARCH).c tests/ports/*/$(ARCH)/*.c)
ifeq ($(BOARD),qemu-aarch64)
TIDY_BOARD += $(filter-out $(X86_TESTS) core/runtime/%,$(wildcard core/*/*.c firmware/*/*.c firmware/hotfix/fix/*.c \
	$(patsubst %,firmware/bench/%/*.c,calls listing scale size stack whole) tests/target/*/*.c \
	tests/modules/*/*.c tests/ports/*/*.c))
endif
ifneq ($(MICROCONTROLLER),)
TIDY_BOARD += $(if $(filter mps2-an386 hifive1,$(BOARD)),$(wildcard tests/mcu/sweep/$(ARCH)/*.c))
endif
ifeq ($(BOARD),mps2-an386)
TIDY_BOARD += $(shell grep -l 'if CW_MICROCONTROLLER\|if CW_LOCK_FREE' $(LAYERS:%=core/%/*.c)) \
	$(filter-out tests/mcu/stm32/% tests/mcu/unsafe/%,$(wildcard core/runtime/*.c tests/mcu/*/*.c \
	$(patsubst %,firmware/bench/%/*.c,engine footprint gates)))
endif
ifeq ($(ARCH),x86_64)
TIDY_BOARD += $(X86_TESTS)
endif
ifeq ($(BOARD),qemu-$(filter x86_64,$(shell uname -m)))
TIDY_NATIVE := $(filter-out $(TIDY_HOST),$(wildcard tests/native/*.c tests/fuzz/*.c \
	firmware/bench/process/*.c firmware/bench/peers/*.c))
endif

.PHONY: tidy-host tidy-board
tidy-host: $(TIDY_HOST:%=tidy/host/%) tidy/narrow
tidy-board: $(TIDY_BOARD:%=tidy/board/%) $(TIDY_NATIVE:%=tidy/native/%)

tidy/host/%: % FORCE | $(TOOL_TABLES)
	$(call tidy,$(HOST_CFLAGS) -Iarch/$(ARCH)/include -Iarch/$(ARCH)/patch -Itools/callwake \
		-Itests/model -Iarch/loongarch64/kernel -DINSPECTOR=inspector)

tidy/narrow: tests/unit/narrow/narrow.c FORCE
	$(call tidy,-Itests/unit/narrow -Icore -Icore/include -Iarch/aarch64/include -Iarch/aarch64/patch)

tidy/native/%: % FORCE
	$(call tidy,-Iarch/$(ARCH)/include $(HOST_CFLAGS) -Itests/target/straddle $(KERNEL_INCLUDES) \
		-idirafter core/kernel/include -Ifirmware/bench/process -isystem $(DUKTAPE_DIR) \
		-DWITH_CALLWAKE -DTRACED_CALL='""')

tidy/board/%: % FORCE | $(LIBC)
	$(call tidy,--target=$(CLANG_TARGET) $(ARCH_CFLAGS) $(ARCH_CFLAGS_clang) $(LIBC_CFLAGS) \
		$(filter -D%,$(KERNEL_CFLAGS)) $(PUBLIC_INCLUDES) $(KERNEL_INCLUDES) -Icore \
		-Icore/kernel/include -Iarch/$(ARCH)/patch -Itests/target -Ifirmware/javascript \
		-Ifirmware/bench -Itests/mcu/sweep -Itests/ports -Itests/ports/hazards/$(ARCH) \
		-iquote firmware/$(if $(filter firmware/rota/% tests/ports/altered/%,$<),rota,solo) \
		-nostdlibinc -isystem $(NEWLIB)/include -isystem $(DUKTAPE_DIR))

endif
