# Everything that compiles. The top Makefile calls this once the packages are there.

include tools/make/config.mk

MAKEFLAGS += --no-builtin-rules
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: FORCE

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wundef

Q := $(if $(V),,@)
digest = $(shell printf %s $(call quote,$1) | sha1sum | cut -c1-10)

# $(call plain_path,PATH): PATH, or a link to it if it has a character that a rule cannot hold.
plain_path = $(shell tools/plain-path $(call quote,$1) build/links/$(call digest,$1))

# $(call say,ACTION,WHAT): one line of progress, overwritten in place on a terminal.
say = @mkdir -p $(@D); $(if $(MAKE_TERMERR),printf '  %-7s %.68s\033[K\r', \
	printf '  %-7s %s\n') $1 $(call quote,$2) >&2

# A recipe writes $(PART), and ends with $(finish). Were it killed while it wrote its target, the
# next build would take what was left for a finished file.
PART = $@.part
finish = mv -f $(PART) $@

# $(call compile_with,COMPILER AND FLAGS)
compile_with = $1 -MMD -MP -MT $@ -MF $(@:.o=.d).part -c $< -o $(PART) && \
	mv -f $(@:.o=.d).part $(@:.o=.d) && $(finish)

# $(call remember,TEXT): a recipe that touches its target only when TEXT has changed.
remember = @mkdir -p $(@D); printf '%s\n' $(call quote,$1) | cmp -s - $@ || \
	printf '%s\n' $(call quote,$1) >$@

include tools/make/host.mk
include tools/make/toolchain.mk
include tools/make/library.mk
include tools/make/newlib.mk
include tools/make/kernel.mk
include tools/make/image.mk
include tools/make/module.mk
include tools/make/run.mk
include tools/make/tidy.mk
