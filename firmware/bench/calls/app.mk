$(APP_BUILD)/$(APP_DIR)/subjects.c.o: private ALL_APP_CFLAGS += -finstrument-functions
APP_LDFLAGS += --wrap=cw_start
