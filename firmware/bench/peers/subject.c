/* subject.c: the one file of the loop that is compiled with a tracer's flag. */
void subject(void);

void subject(void)
{
	__asm__ volatile("");
}

/* A traced call around all the others, for a limit on depth. */
double outer(double (*measure)(void (*function)(void)))
{
	volatile double cost = measure(subject);

	return cost;
}
