/* build.c: hands `callwake build` to the script that lies with the kernel's sources. */
#include <errno.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/linux.h"
#include "base/message.h"
#include "base/options.h"
#include "target/verbs.h"

static char *find_script(const char *tool)
{
	/* From an installation's bin, and from a checkout's build/host. */
	static const char *const roots[] = { "../share/callwake", "../.." };
	g_autofree char *folder = g_path_get_dirname(tool);

	for (size_t i = 0; i < COUNT(roots); i++) {
		char *script = g_build_filename(folder, roots[i], "tools/build-app", NULL);

		if (g_file_test(script, G_FILE_TEST_IS_EXECUTABLE))
			return script;
		g_free(script);
	}
	die("%s has no share/callwake beside its folder; keep the installation together", tool);
}

int verb_build(int argc, char **argv)
{
	static const struct option options[] = { { "board", required_argument, NULL, 'b' }, { 0 } };
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_autofree char *tool = own_path();
	g_autofree char *script = find_script(tool);
	g_auto(GStrv) command = NULL;
	const char *output = NULL;
	const char *board = "";

	for (int option; (option = next_option(argc, argv, "o:", options)) != -1;)
		*(option == 'o' ? &output : &board) = optarg;
	if (optind == argc || !output)
		die("give a folder and a file: callwake build DIR -o FILE.elf");
	g_strv_builder_add_many(words, script, tool, argv[optind], output, board, NULL);
	for (int i = optind + 1; i < argc; i++) {
		if (!strchr(argv[i], '='))
			die("'%s' is no option of the form NAME=VALUE, and only one folder is built",
			    argv[i]);
		g_strv_builder_add(words, argv[i]);
	}
	command = g_strv_builder_end(words);
	execv(script, command);
	die("cannot run %s: %s", script, strerror(errno));
}
