/* main.c: a newcomer's program. The test puts the README's lines in readme.h. */
#include <stddef.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))
#define USART1_DATA	  REGISTER(0x40011004)
#define USART1_CONTROL	  REGISTER(0x4001100c)
#define SYSTICK_CONTROL	  REGISTER(0xe000e010)
#define SYSTICK_RELOAD	  REGISTER(0xe000e014)
#define AIRCR		  REGISTER(0xe000ed0c)
#define CPACR		  REGISTER(0xe000ed88)

#define TIM2	((struct timer *)0x40000000)
#define TIM2_HZ 1000000000 /* in QEMU */

struct timer {
	volatile uint32_t CR1;
	volatile uint32_t others[8];
	volatile uint32_t CNT;
};

static void uart_write(const char *text, size_t length)
{
	while (length--)
		USART1_DATA = (unsigned char)*text++;
}

#include "readme.h"

void SystemInit(void);
void SysTick_Handler(void);

static volatile float level;

void SystemInit(void)
{
	CPACR |= 0xfu << 20;
}

void SysTick_Handler(void)
{
	cw_clock_poll();
}

__attribute__((noinline)) static float read_sensor(void)
{
	return level + 1;
}

__attribute__((noinline)) static void control_step(void)
{
	level = read_sensor();
}

int main(void)
{
	USART1_CONTROL = 1u << 13 | 1u << 3;
	TIM2->CR1 = 1;
	SYSTICK_RELOAD = 168000;
	SYSTICK_CONTROL = 7;

	if (cw_start(&port) || cw_trace_graph("*"))
		uart_write(cw_last_error(), 40);
	for (int i = 0; i < 10; i++)
		control_step();
	cw_dump();
	AIRCR = 0x05fa0004;
	return 0;
}
