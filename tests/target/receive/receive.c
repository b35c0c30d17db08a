/* receive.c: runs each line of input as a command, and can make the next `insmod` fail. */
#include "check.h"
#include "internal.h"

#define SMALL_ROOM 100

/* A module that is really too long would take minutes to type, so this leaves less room. */
static void receive_into_little_room(void)
{
	uint8_t file[SMALL_ROOM + 1] = { [SMALL_ROOM] = 1 };
	size_t size;

	CHECK(k_receive_file(file, SMALL_ROOM, &size) == CW_ENOMEM && file[SMALL_ROOM] == 1);
	printf("error: too long: %s\n", cw_last_error());
}

static void use_up_memory(void)
{
	static void *blocks;

	for (void **block; (block = malloc(K_MODULE_SIZE)); blocks = block)
		*(void *volatile *)block = blocks;
}

int main(void)
{
	char line[100];

	while (fgets(line, sizeof(line), stdin)) {
		if (!strcmp(line, "too long\n"))
			receive_into_little_room();
		else if (!strcmp(line, "no memory\n"))
			use_up_memory();
		else if (!k_command(line))
			printf("done: %s", line);
	}
	return 0;
}
