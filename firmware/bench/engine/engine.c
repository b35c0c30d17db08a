/* engine.c: see app.mk. */
int main(void)
{
	return 0;
}
