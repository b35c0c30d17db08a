/* The BBC micro:bit v1, whose nRF51822 has its console on the board's own USB adapter. */
#define BOARD_CLOCK_HZ	 16000000
#define BOARD_INTERRUPTS 32
#define BOARD_HANDLES_INTERRUPTS

/* Only under QEMU, since the chip has no SysTick. */
#define BOARD_COUNTS_BY_SYSTICK 1

#define BOARD_UART	  0x40002000
#define BOARD_UART_TX_PIN 24
#define BOARD_UART_RX_PIN 25

#define BOARD_TIMER	    0x40008000
#define BOARD_TIMER_CAPTURE (BOARD_TIMER + 0x040)
