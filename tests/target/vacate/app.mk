$(APP_BUILD)/$(APP_DIR)/frameless.c.o: ALL_APP_CFLAGS += -fomit-frame-pointer

CARRIED := lodger
include tests/target/module.mk
