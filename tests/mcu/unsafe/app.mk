TRACE ?= unsafe.c:*
APP_FLAGS += -mcmse
