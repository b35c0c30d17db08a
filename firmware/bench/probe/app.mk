STARTUP := probe probed_bare; probe probed_with_value value
