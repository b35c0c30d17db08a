include firmware/javascript/use.mk
APP_LDFLAGS += --wrap=time
