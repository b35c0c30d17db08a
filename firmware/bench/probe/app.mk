STARTUP := probe probed_bare; probe probed_with_value value; probe probe/probe.c:26 stored; \
	probe probed_with_global global
