APP_FLAGS   += -Itests/target
APP_LDFLAGS += $(addprefix --wrap=,cw_start cw_thread_switch cw_trap_enter cw_trap_exit \
	cw_grace_leave_hidden)
