TRACE ?= subject probed middle leaf filler in_handler other_thread_call choose_task $(if $(filter cortex_m,$(ARCH)),SysTick_Handler)
