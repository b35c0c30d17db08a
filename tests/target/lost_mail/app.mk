APP_FLAGS   += $(KERNEL_INCLUDES)
APP_LDFLAGS += --wrap=k_arch_secondary_entry
