# newlib and the kernel.

# newlib is kept outside build/, under a name that changes with anything that shapes it.
DEBIAN_NEWLIB := /usr/src/newlib/newlib-*.tar.*
USER_CACHE = $(or $(value XDG_CACHE_HOME),$(shell test -d "$$HOME" && printf %s "$$HOME/.cache"))
CACHE ?= $(or $(USER_CACHE),build)/callwake
NEWLIB_TARBALL ?= $(or $(lastword $(sort $(wildcard $(DEBIAN_NEWLIB)))),$(DEBIAN_NEWLIB))
NEWLIB_CC := $(TARGET_CC) $(TARGET_CFLAGS) $(LIBC_CFLAGS) -D__DYNAMIC_REENT__
NEWLIB_CFLAGS += -O2 $(SITE_CFLAGS) -Wno-error=implicit-function-declaration
NEWLIB_KEY := $(call digest,$(COMPILER_VERSION) $(NEWLIB_CC) $(NEWLIB_CFLAGS) \
	$(shell cat -- tools/build-newlib $(call quote,$(NEWLIB_TARBALL)) 2>/dev/null | cksum))
NEWLIB := $(call plain_path,$(CACHE))/newlib-$(ARCH)-$(TOOLCHAIN)-$(NEWLIB_KEY)
LIBC := $(NEWLIB)/lib/libc.a

$(LIBC):
	$(Q)CC=$(call quote,$(NEWLIB_CC)) CFLAGS=$(call quote,$(NEWLIB_CFLAGS)) \
		AR=$(call binutil,ar) RANLIB=$(call binutil,ranlib) READELF=$(call binutil,readelf) \
		tools/build-newlib $(call quote,$(NEWLIB_TARBALL)) $(NEWLIB) $(NEWLIB_HOST)

# For code that runs over newlib: the kernel and applications.
# A frame larger than a page must touch each page, or it could step over a stack's guard.
PROBE_CFLAGS_gcc := -fstack-clash-protection --param=stack-clash-protection-guard-size=12
HOSTED_CFLAGS := $(OPT) $(TARGET_CFLAGS) $(SITE_CFLAGS) $(OWN_CFLAGS_$(TOOLCHAIN)) \
	$(PROBE_CFLAGS_$(TOOLCHAIN)) $(CONFIG_CFLAGS) $(LIBC_CFLAGS) -D__DYNAMIC_REENT__ \
	$(PUBLIC_INCLUDES) -Icore/kernel/include -isystem $(NEWLIB)/include

KERNEL_BUILD := $(BUILD)/kernel-$(RECORDERS)$(if $(filter demand,$(ARMING)),-demand)
KERNEL_SOURCES := $(wildcard core/kernel/*.c arch/$(ARCH)/kernel/*.[cS] boards/$(BOARD)/*.[cS]) \
	$(foreach driver,$(DRIVERS),$(or $(wildcard boards/drivers/$(driver).[cS]), \
		$(error boards/$(BOARD)/board.mk names $(driver), which is not in boards/drivers)))
KERNEL_SOURCES := $(filter-out $(LEFT_OUT),$(KERNEL_SOURCES))
KERNEL_OBJECTS := $(KERNEL_SOURCES:%=$(KERNEL_BUILD)/%.o)
KERNEL_INCLUDES := -Icore/kernel -Iarch/$(ARCH)/kernel -Iboards/$(BOARD)
KERNEL_CFLAGS := -std=gnu11 $(HOSTED_CFLAGS) $(ARCH_KERNEL_CFLAGS) $(WARNINGS) $(KERNEL_INCLUDES) \
	-DBOARD_NAME='"$(BOARD)"' -DK_ARM_ON_DEMAND=$(if $(filter demand,$(ARMING)),1,0) \
	-DK_RESTARTABLE=$(if $(filter restartable,$(RECORDERS)),1,0)

$(KERNEL_BUILD)/flags: FORCE
	$(call remember,$(COMPILER_VERSION) $(KERNEL_CFLAGS) $(KERNEL_SOURCES))

$(KERNEL_BUILD)/%.o: % $(KERNEL_BUILD)/flags | $(LIBC)
	$(call compile,$(KERNEL_CFLAGS))

-include $(KERNEL_OBJECTS:.o=.d)
