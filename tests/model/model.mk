# make -f tests/model/model.mk ARCH=isa [OUT=dir MUTATED=source MUTANT=copy]
# With a mutant, links that copy in place of the source, into $(MUTANT).model.

OUT ?= build/tests/model/$(ARCH)

LAYERS := $(filter-out symbol console,$(strip $(file <core/layers)))
LIBRARY := $(filter-out $(addprefix core/base/,image.c only_cpu.c) core/format/bytes.c \
	$(addprefix core/record/,calibrate.c rig.c), \
	$(wildcard $(LAYERS:%=core/%/*.c) arch/$(ARCH)/patch/*.c)) \
	tests/model/inlined.c
MODEL := $(filter-out $(LIBRARY),$(wildcard tests/model/*.c)) tests/model/$(ARCH)/rules.c
WRAPPED := cw_isa_relax cw_text_log_commit cw_assert_failed cw_irqs_are_masked cw_chunk_record \
	cw_chunks_start

FLAGS := -std=gnu11 -O2 -g -DCW_RELOCATION=0 -DCW_PROBE_SLOTS=2 \
	-Wall -Wextra -Werror -D_GNU_SOURCE -fno-pie -fno-stack-protector \
	-Icore -Icore/include -Iarch/$(ARCH)/include -Itests/model -Itests/model/$(ARCH) \
	-Iarch/$(ARCH)/patch
INSTRUMENTED := $(FLAGS) -fsanitize=thread -Wno-tsan --param=tsan-instrument-func-entry-exit=0 \
	--param=tsan-distinguish-volatile=1 -include orders.h -DCW_CHECKED=1
OBJECTS := $(LIBRARY:%=$(OUT)/%.o) $(MODEL:%=$(OUT)/%.o)
LINK = gcc -no-pie -Wl,-z,now $(WRAPPED:%=-Wl,--wrap=%) $^ -o $@

$(OUT)/model: $(OBJECTS)
	$(LINK)

# The headers that get mutated serve only core/patch. The copy comes first, so its guard wins.
ifeq ($(suffix $(MUTATED)),.h)
REPLACED := core/patch/patcher.c core/patch/text.c
MUTANT_OBJECTS := $(REPLACED:core/patch/%=$(MUTANT).%.o)
else
REPLACED := $(MUTATED)
MUTANT_OBJECTS := $(MUTANT).o
endif

$(MUTANT).model: $(MUTANT_OBJECTS) $(filter-out $(REPLACED:%=$(OUT)/%.o),$(OBJECTS))
	$(LINK)

$(MUTANT).%.c.o: core/patch/%.c $(MUTANT)
	gcc $(INSTRUMENTED) -Wno-error -include $(MUTANT) -c $< -o $@

$(MUTANT).o: $(MUTANT)
	gcc $(INSTRUMENTED) -Wno-error -c $< -o $@

$(OUT)/%.o: % tests/model/model.mk
	@mkdir -p $(@D)
	gcc $(if $(filter $<,$(MODEL)),$(FLAGS),$(INSTRUMENTED)) -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)
