/* stm32f405.c: the clocks and pins of USART1, and TIM2 as the counter. */
#include "cpu.h"

#define RCC_AHB1ENR RT_REGISTER(0x40023830)
#define RCC_APB1ENR RT_REGISTER(0x40023840)
#define RCC_APB2ENR RT_REGISTER(0x40023844)
#define GPIOA_MODER RT_REGISTER(0x40020000)
#define GPIOA_AFRH  RT_REGISTER(0x40020024)
#define TIM2_CR1    RT_REGISTER(0x40000000)
#define TIM2_CNT    RT_REGISTER(0x40000024)

#define ENABLE_GPIOA  (1u << 0)
#define ENABLE_TIM2   (1u << 0)
#define ENABLE_USART1 (1u << 4)
#define TIMER_RUNNING 1u

/* Both pins get their alternate function 7. */
#define PINS_ALTERNATE (2u << 2 * 9 | 2u << 2 * 10)
#define PINS_USART1    (7u << 4 * (9 - 8) | 7u << 4 * (10 - 8))

/* QEMU's timers take no notice of the chip's clock tree. */
#define QEMU_TIMER_HZ 1000000000

void rt_board_start(struct cw_port *port)
{
	RCC_AHB1ENR |= ENABLE_GPIOA;
	RCC_APB1ENR |= ENABLE_TIM2;
	RCC_APB2ENR |= ENABLE_USART1;
	/* A peripheral takes no access until a moment after its clock is enabled. */
	(void)RCC_APB2ENR;
	GPIOA_AFRH |= PINS_USART1;
	GPIOA_MODER |= PINS_ALTERNATE;

	TIM2_CR1 = TIMER_RUNNING;
	port->counter = &TIM2_CNT;
	port->clock_hz = k_launch.emulated ? QEMU_TIMER_HZ : BOARD_CLOCK_HZ;
	rt_systick_start();
}
