APP_LDFLAGS += --wrap=cw_start
