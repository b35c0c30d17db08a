/* thermostat.c: a microcontroller's demo. It reads a sensor, smooths it, and drives a heater. */
#include <stdio.h>

#define STEPS	   8
#define TAPS	   4
#define SET_POINT  2150 /* hundredths of a degree */
#define ADC_CYCLES 200

/* A real firmware would have these in several files, where the compiler cannot inline them. */
#define APART __attribute__((noinline))

static volatile int room = 1800;
static int heater;

APART static int read_adc(void)
{
	for (volatile int cycle = 0; cycle < ADC_CYCLES; cycle++)
		continue;
	return room;
}

APART static int smooth(int sample)
{
	static int history[TAPS];
	static int count;
	int sum = 0;

	history[count++ % TAPS] = sample;
	for (int i = 0; i < TAPS; i++)
		sum += history[i];
	return sum / (count < TAPS ? count : TAPS);
}

APART static int read_temperature(void)
{
	return smooth(read_adc()) + 1;
}

APART static void set_heater(int power)
{
	heater = power < 0 ? 0 : power;
	room += heater / 4;
}

APART static void control_step(void)
{
	set_heater(SET_POINT - read_temperature());
	room--;
}

int main(void)
{
	for (int step = 0; step < STEPS; step++)
		control_step();
	printf("the room is at %d.%02d degrees\n", room / 100, room % 100);
	return 0;
}
