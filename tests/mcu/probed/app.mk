STARTUP ?= graph *
