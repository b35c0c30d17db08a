TRACE ?= gated_subject

%/instrumented.c.o: ALL_APP_CFLAGS += -finstrument-functions
