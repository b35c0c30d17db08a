/* commands.c: types the input at the library's line editor, and runs traced code in between. */
#include <callwake/editor.h>

#include "fuzz.h"
#include "process.h"

#define LINE_SIZE   200
#define BUFFER_SIZE 4096

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
	(void)count;
	(void)arguments;
	process_start(BUFFER_SIZE);
	return 0;
}

static void obey(const char *line)
{
	/* An error has a message, and leaves the library able to answer. */
	MUST(!cw_command(line) || *cw_last_error());
	outer(1);
	process_events();
}

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
	char line[LINE_SIZE];
	char history[LINE_SIZE];
	struct cw_editor editor = { .prompt = "> ",
				    .line = line,
				    .line_size = sizeof(line),
				    .history = history,
				    .history_size = sizeof(history) };

	cw_editor_prompt(&editor);
	for (size_t i = 0; i <= size; i++) {
		const char *entered = cw_editor_type(&editor, (char)(i < size ? input[i] : '\n'));

		if (entered) {
			obey(entered);
			cw_editor_prompt(&editor);
		}
	}

	/* Whatever came before, these work, and the program is as it was. */
	process_command("stream off; patch log off; patch protocol swap; trigger --remove all");
	process_command("off; clear; resume; buffer 4K");
	MUST(outer(1) == 6);
	return 0;
}
