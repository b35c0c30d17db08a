/* SiFive's HiFive1, not the Rev B, on its crystal, with the console on its own USB adapter. */
#define BOARD_CLOCK_HZ 16000000

#define BOARD_UART     0x10013000
#define BOARD_MTIMECMP 0x02004000
#define BOARD_MTIME    0x0200bff8
#define BOARD_MTIME_HZ 32768
