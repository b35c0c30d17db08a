# The host tool. It links each architecture's real encoders, and learns the boards from their data.

ISAS := $(patsubst arch/%/patch/encode.h,%,$(wildcard arch/*/patch/encode.h))
# The version is pinned, so that neither a newer call nor a newer deprecation breaks another's build.
GLIB_CFLAGS = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags glib-2.0)) \
	-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72
# The structures that the tool reads out of memory are alike on all, so any one's headers will do.
HOST_CFLAGS = -std=gnu11 -O2 -g $(WARNINGS) -D_GNU_SOURCE -Icore/include -Icore -Ibuild/host \
	-Itools/callwake -Iarch/$(firstword $(sort $(ISAS)))/include $(GLIB_CFLAGS)
HOST_LIBS = $(shell pkg-config --libs glib-2.0) -liberty -lcapstone -ldw -lelf -lz -lm

TOOL := build/host/callwake
SHARED_SOURCES := $(wildcard core/format/*.c) $(addprefix core/record/,dump.c dump_findings.c \
	open_call.c reader.c validate.c)
TOOL_SOURCES := $(wildcard tools/callwake/*.c tools/callwake/*/*.c) $(SHARED_SOURCES)
ISA_OBJECTS := $(ISAS:%=build/host/encode/%.o) $(ISAS:%=build/host/inspect/%.o)
TOOL_OBJECTS := $(TOOL_SOURCES:%=build/host/objects/%.o) $(ISA_OBJECTS)
TOOL_TABLES := build/host/isas.inc build/host/public.inc build/host/boards.inc \
	build/host/version.inc

comma := ,
board_value = $(shell sed -n 's/^$2 *:= *//p' boards/$1/board.mk)

build/host/isas.inc: FORCE
	$(call remember,$(foreach isa,$(ISAS),ISA($(isa))))

build/host/version.inc: FORCE
	$(call remember,"$(RELEASE)")

# The names that a module may link against.
build/host/public.inc: FORCE
	$(call remember,$(patsubst %,"%"$(comma),$(sort \
		$(shell grep -rhoE --include='*.h' 'cw_\w+' core/include arch/*/include))))

build/host/boards.inc: FORCE
	$(call remember,$(foreach board,$(BOARDS),BOARD("$(board)", \
		"$(call board_value,$(board),ARCH)", $(call board_value,$(board),MAX_CPUS), \
		"$(call board_value,$(board),QEMU)")))

build/host/objects/%.o: % | $(TOOL_TABLES)
	$(call say,HOSTCC,$<)
	$(Q)$(call compile_with,$(HOST_CC) $(HOST_CFLAGS))

build/host/encode/%.o: arch/%/patch/encode.h
	$(call say,HOSTCC,$<)
	$(Q)$(call compile_with,$(HOST_CC) $(HOST_CFLAGS) -x c -DCW_ISA_LINKAGE= -Dcw_isa=cw_isa_$*)

build/host/inspect/%.o: arch/%/host/inspect.c
	$(call say,HOSTCC,$<)
	$(Q)$(call compile_with,$(HOST_CC) $(HOST_CFLAGS) -DINSPECTOR=inspector_$*)

# An installation has the tool, and not its sources.
ifneq ($(wildcard tools/callwake),)
$(TOOL): $(TOOL_OBJECTS)
	$(call say,LINK,$@)
	$(Q)$(HOST_CC) $^ $(HOST_LIBS) -o $(PART) && $(finish)

# For the archive. Its one object lets a user link it again, with other builds of the libraries.
$(TOOL).o: $(TOOL_OBJECTS)
	$(Q)$(HOST_CC) -r -Wl,--strip-debug $^ -o $(PART) && $(finish)

build/host/elfutils-trees.a: build/host/objects/tools/elfutils-trees.c.o
	$(Q)rm -f $(PART) && ar rcs $(PART) $< && $(finish)

# glibc warns that a static program can look up names only by /etc/hosts and DNS, which will do.
$(TOOL)-static: $(TOOL).o build/host/elfutils-trees.a
	$(call say,LINK,$@)
	$(Q)said=$$($(HOST_CC) -static -s $< -liberty -lcapstone $$(pkg-config --static --libs libdw glib-2.0) \
		$(lastword $^) -o $(PART) 2>&1) || { echo "$$said" >&2; exit 1; }; $(finish)
endif

$(TOOL).1: $(TOOL)
	$(Q)$< --man-page >$(PART) && $(finish)

.PHONY: tool
tool: $(TOOL) $(TOOL).1

-include $(TOOL_OBJECTS:.o=.d)
