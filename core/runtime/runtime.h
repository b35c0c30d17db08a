/* runtime.h: what a microcontroller's run-time asks of its architecture and its board. */
#ifndef RUNTIME_H
#define RUNTIME_H

#include <callwake/port.h>

#include "board.h"
#include "launch.h"

#define RT_BAUD 115200

#define RT_REGISTER(address) (*(volatile uint32_t *)(address))

/* The architecture's reset handler comes here, with a stack. Its fault handler calls the second. */
_Noreturn void rt_start(void);
_Noreturn void rt_fault(const char *cause, uintptr_t pc);

/* From the architecture. The first enables the FPU and interrupts. */
void rt_cpu_start(struct cw_port *port);
void rt_leave_emulator(void);

/* From the board: starts its clocks and pins, and an interrupt that follows the counter's wraps. */
void rt_board_start(struct cw_port *port);

/* From the UART's driver. Neither of the last two waits; the last returns -1 if it has nothing. */
#define RT_UART_OVERRUN (-2) /* from the last, once, if input was lost */

void rt_uart_start(void);
bool rt_uart_put(char character);
int rt_uart_get(void);

/* console.c */
void rt_console_start(void);
void rt_console_end_line(void);
void rt_print(const char *text);
void rt_print_number(uint32_t number, unsigned base);
_Noreturn void rt_serve_commands(void);

/* memory.c: takes the trace buffer from the RAM that the image leaves free. */
void rt_memory_share(struct cw_port *port);

#endif
