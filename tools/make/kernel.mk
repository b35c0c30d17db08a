# The kernel, or the run-time.

# For code that runs over newlib: the kernel and applications.
# A frame larger than a page must touch each page, or it could step over a stack's guard.
PROBE_CFLAGS_gcc := $(if $(MICROCONTROLLER),, \
	-fstack-clash-protection --param=stack-clash-protection-guard-size=12)
HOSTED_CFLAGS := $(OPT) $(TARGET_CFLAGS) $(SITE_CFLAGS) $(OWN_CFLAGS_$(TOOLCHAIN)) \
	$(PROBE_CFLAGS_$(TOOLCHAIN)) $(CONFIG_CFLAGS) $(LIBC_CFLAGS) $(REENT_CFLAGS) \
	$(PUBLIC_INCLUDES) -Icore/kernel/include -isystem $(NEWLIB)/include

ifeq ($(MICROCONTROLLER),)
KERNEL_BUILD := $(BUILD)/kernel-$(RECORDERS)$(if $(filter demand,$(ARMING)),-demand)
KERNEL_SOURCES := $(wildcard core/kernel/*.c arch/$(ARCH)/kernel/*.[cS])
KERNEL_INCLUDES := -Icore/kernel -Iarch/$(ARCH)/kernel -Iboards/$(BOARD)
OWN_KERNEL_CFLAGS := -DK_ARM_ON_DEMAND=$(if $(filter demand,$(ARMING)),1,0) \
	-DK_RESTARTABLE=$(if $(filter restartable,$(RECORDERS)),1,0)
else
# A microcontroller has a run-time in the kernel's place.
BUFFER ?= 0
KERNEL_BUILD := $(BUILD)/runtime-$(CONSOLE)-$(BUFFER)
KERNEL_SOURCES := core/kernel/files.c $(wildcard core/runtime/*.c arch/$(ARCH)/runtime/*.[cS])
KERNEL_INCLUDES := -Icore/runtime -Icore/kernel -Iarch/$(ARCH)/runtime -Iboards/$(BOARD)
OWN_KERNEL_CFLAGS := -DRT_BUFFER_SIZE=$(BUFFER) \
	-DRT_CONSOLE_IS_RTT=$(if $(filter rtt,$(CONSOLE)),1,0) -DRAM_START=$(firstword $(RAM))
endif

KERNEL_SOURCES += $(wildcard boards/$(BOARD)/*.[cS]) \
	$(foreach driver,$(DRIVERS),$(or $(wildcard boards/drivers/$(driver).[cS]), \
		$(error boards/$(BOARD)/board.mk names $(driver), which is not in boards/drivers)))
KERNEL_SOURCES := $(filter-out $(LEFT_OUT),$(KERNEL_SOURCES))
KERNEL_OBJECTS := $(KERNEL_SOURCES:%=$(KERNEL_BUILD)/%.o)
KERNEL_CFLAGS := -std=gnu11 $(HOSTED_CFLAGS) $(ARCH_KERNEL_CFLAGS) $(WARNINGS) $(KERNEL_INCLUDES) \
	-DBOARD_NAME='"$(BOARD)"' $(OWN_KERNEL_CFLAGS)

$(KERNEL_BUILD)/flags: FORCE
	$(call remember,$(COMPILER_VERSION) $(KERNEL_CFLAGS) $(KERNEL_SOURCES))

$(KERNEL_BUILD)/%.o: % $(KERNEL_BUILD)/flags | $(LIBC)
	$(call compile,$(KERNEL_CFLAGS))

-include $(KERNEL_OBJECTS:.o=.d)
