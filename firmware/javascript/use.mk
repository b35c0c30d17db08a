# For an app.mk that wants the engine.
APP_SOURCES += firmware/javascript/javascript.c
APP_FLAGS   += -Ifirmware/javascript -isystem $(DUKTAPE_DIR)
APP_LIBS    += $(DUKTAPE)

# Before anything is compiled, or a missing header could be reported first.
$(if $(wildcard $(DUKTAPE_DIR)/duktape.c),, \
	$(error $(DUKTAPE_DIR)/duktape.c is missing: install duktape-dev or set DUKTAPE_DIR))
