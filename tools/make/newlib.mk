# newlib.

ifeq ($(MICROCONTROLLER),)
REENT_CFLAGS   := -D__DYNAMIC_REENT__
NEWLIB_CFLAGS  += -DGETREENT_PROVIDED
NEWLIB_OPTIONS := --enable-newlib-multithread --enable-newlib-retargetable-locking
else
NEWLIB_OPTIONS := --disable-newlib-multithread --enable-newlib-reent-small \
	--enable-newlib-nano-malloc --disable-newlib-wide-orient --disable-newlib-unbuf-stream-opt
endif

# newlib is kept outside build/, under a name that changes with anything that shapes it.
DEBIAN_NEWLIB := /usr/src/newlib/newlib-*.tar.*
USER_CACHE = $(or $(value XDG_CACHE_HOME),$(shell test -d "$$HOME" && printf %s "$$HOME/.cache"))
CACHE ?= $(or $(USER_CACHE),build)/callwake
NEWLIB_TARBALL ?= $(or $(lastword $(sort $(wildcard $(DEBIAN_NEWLIB)))),$(DEBIAN_NEWLIB))
NEWLIB_CC := $(TARGET_CC) $(TARGET_CFLAGS) $(LIBC_CFLAGS) $(REENT_CFLAGS)
NEWLIB_CFLAGS += $(if $(MICROCONTROLLER),-Os,-O2) $(SITE_CFLAGS) -Wno-error=implicit-function-declaration
NEWLIB_KEY := $(call digest,$(COMPILER_VERSION) $(NEWLIB_CC) $(NEWLIB_CFLAGS) $(NEWLIB_OPTIONS) \
	$(shell cat -- tools/build-newlib $(call quote,$(NEWLIB_TARBALL)) 2>/dev/null | cksum))
NEWLIB := $(call plain_path,$(CACHE))/newlib-$(ARCH)-$(TOOLCHAIN)-$(NEWLIB_KEY)
LIBC := $(NEWLIB)/lib/libc.a

$(LIBC):
	$(Q)CC=$(call quote,$(NEWLIB_CC)) CFLAGS=$(call quote,$(NEWLIB_CFLAGS)) \
		AR=$(call binutil,ar) RANLIB=$(call binutil,ranlib) READELF=$(call binutil,readelf) \
		tools/build-newlib $(call quote,$(NEWLIB_TARBALL)) $(NEWLIB) $(NEWLIB_HOST) $(NEWLIB_OPTIONS)
