KEEP += swap_if_zero
