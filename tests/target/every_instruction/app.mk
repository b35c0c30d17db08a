include firmware/javascript/use.mk
APP_LDFLAGS += --wrap=gettimeofday
