/* Any STM32F405 or F407, on its internal oscillator, with the console on PA9 and PA10. */
#define BOARD_CLOCK_HZ		16000000
#define BOARD_INTERRUPTS	82
#define BOARD_COUNTS_BY_SYSTICK 0

#define BOARD_UART 0x40011000
