TRACE ?= add twice slow step idle crash leap survive hang choose
