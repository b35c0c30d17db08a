/* engine.c: see app.mk. */
__attribute__((no_instrument_function)) int main(void)
{
	return 0;
}
