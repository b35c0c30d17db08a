# All that another firmware needs. The sources come too, for an ABI that the libraries are not for.

PREFIX  ?= /usr/local
VERSION := $(shell git describe --always --dirty 2>/dev/null || echo snapshot)

# The libraries depend on the architecture alone, so each is built for its generic board.
INSTALLED_ARCHES := $(sort $(foreach board,$(CHOSEN_BOARDS), \
	$(shell sed -n 's/^ARCH *:= *//p' boards/$(board)/board.mk)))
# Microcontrollers have too many ABIs for that, and get only the sources.
BUILT_ARCHES := $(filter $(patsubst qemu-%,%,$(BOARDS)),$(INSTALLED_ARCHES))
INSTALLED_BOARDS = $(dir $(foreach arch,$(INSTALLED_ARCHES), \
	$(shell grep -l '^ARCH *:= *$(arch)$$' boards/*/board.mk)))
INSTALLED_SOURCES = Makefile VERSION core glue linker firmware boards/drivers $(INSTALLED_BOARDS) \
	$(INSTALLED_ARCHES:%=arch/%) \
	$(addprefix tools/,make build-app build-newlib copy-whole need-packages plain-path)

.PHONY: install dist
install: export ROOT = $(DESTDIR)$(PREFIX)
install: tool
	@for arch in $(BUILT_ARCHES); do \
		$(MAKE) --no-print-directory lib BOARD=qemu-$$arch && \
		install -D -m 644 build/qemu-$$arch/libcallwake.a -t "$$ROOT/lib/callwake/$$arch" && \
		install -D -m 644 arch/$$arch/include/callwake/* \
			-t "$$ROOT/include/callwake/$$arch/callwake" || exit; \
	done
	@install -D build/host/callwake -t "$$ROOT/bin"
	@install -D -m 644 build/host/callwake.1 -t "$$ROOT/share/man/man1"
	@install -D -m 644 core/include/callwake.h -t "$$ROOT/include"
	@install -D -m 644 core/include/callwake/* -t "$$ROOT/include/callwake"
	@install -D -m 644 glue/callwakeConfig.cmake -t "$$ROOT/lib/cmake/callwake"
	@sed 's/@RELEASE@/$(RELEASE)/' glue/callwakeConfigVersion.cmake \
		>"$$ROOT/lib/cmake/callwake/callwakeConfigVersion.cmake"
	@for arch in $(BUILT_ARCHES); do \
		mkdir -p "$$ROOT/lib/pkgconfig" && \
		sed "s/@RELEASE@/$(RELEASE)/; s/@ARCH@/$$arch/g; \
			s/@NOPS@/$$(sed -n 's/^SITE_NOPS *:= *//p' arch/$$arch/arch.mk)/" glue/callwake.pc \
			>"$$ROOT/lib/pkgconfig/callwake-$$arch.pc" || exit; \
	done
	@install -D -m 644 glue/callwake.bash "$$ROOT/share/bash-completion/completions/callwake"
	@install -D -m 644 LICENSE docs/*.* -t "$$ROOT/share/doc/callwake"
	@sed -i 's|](\.\./README|](README|g' "$$ROOT"/share/doc/callwake/*.md
	@install -D -m 644 docs/how-to/* -t "$$ROOT/share/doc/callwake/how-to"
	@sed 's|](docs/|](|g' README.md >"$$ROOT/share/doc/callwake/README.md"
	@rm -rf "$$ROOT/share/callwake" && mkdir -p "$$ROOT/share/callwake"
	@cp -rL --parents $(INSTALLED_SOURCES) "$$ROOT/share/callwake"
	@echo "Installed in $$ROOT; share/doc/callwake/porting.md there says how to go on."

# libdw's static archive needs these, though its package does not say so.
STATIC_PACKAGES = libbz2-dev liblzma-dev

dist:
	@tools/need-packages $(STATIC_PACKAGES)
	@rm -rf build/dist
	@$(MAKE) --no-print-directory install DESTDIR= PREFIX=build/dist/callwake-$(VERSION) >/dev/null
	@+$(BUILD_MK) build/host/callwake-static
	@install build/host/callwake-static build/dist/callwake-$(VERSION)/bin/callwake
	@install -D -m 644 build/host/callwake.o -t build/dist/callwake-$(VERSION)/lib/callwake
	@tools/gather-notices build/dist/callwake-$(VERSION)/share/doc/callwake/notices
	@tar -C build/dist -czf build/dist/archive.tar.gz callwake-$(VERSION)
	@mv -f build/dist/archive.tar.gz build/callwake-$(VERSION).tar.gz
	@echo build/callwake-$(VERSION).tar.gz
