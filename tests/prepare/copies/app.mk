APP_SOURCES += $(APP_DIR)/module/subjects.c
