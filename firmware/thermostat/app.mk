STARTUP ?= $(if $(filter minimal,$(CONFIG)),,graph *)
