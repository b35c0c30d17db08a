/* dap.h: what Arm's debug access port asks of a chip. */
#ifndef DAP_H
#define DAP_H

#include "../bridge.h"

#define AHB_AP 0x04770021
#define APB_AP 0x44770002

struct dap {
	uint32_t idcode;
	unsigned memory_port; /* the one that leads to the bus below */
	uint32_t memory_port_id;
	uint32_t next_idcode; /* of a 12-bit port that follows in the chain, or 0 */
};

void dap_attach(const struct dap *chip);

/* From the chip. False is a bus error. */
bool bus_read(uint32_t address, unsigned size, uint32_t *value);
bool bus_write(uint32_t address, unsigned size, uint32_t value);

#endif
