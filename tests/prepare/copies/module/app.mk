APP_FLAGS += -Itests/target
