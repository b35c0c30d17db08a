# Duktape is compiled only to be measured. Nothing calls it, so the link leaves it out.
APP_SOURCES += $(DUKTAPE_DIR)/duktape.c
APP_FLAGS   += -w
TRACE       ?= rt_print
