/* probes.c: finds a probe's variables again, from its command, as they were found for its plan. */
#include "base/array.h"
#include "model/probes.h"

static void learn_probe(const struct image *image, const char *text, GHashTable *by_address)
{
	g_autoptr(GArray) spots = array_new(struct spot);
	char **words = g_strsplit(text, " ", 1 + CW_MAX_VARIABLES);

	if (*words && words[1] && image->inspector->decode)
		g_free(find_spots(image, *words, spots));
	array_for_each(struct spot, spot, spots) {
		struct probed *probed = g_new0(struct probed, 1);

		probed->names = words + 1;
		for (size_t i = 0; probed->names[i]; i++)
			probed->variables[i] = find_variable(image, spot, probed->names[i]);
		g_hash_table_insert(by_address, GSIZE_TO_POINTER(spot->address), probed);
	}
	if (!spots->len)
		g_strfreev(words);
}

const struct probed *probed_by(const struct dump *dump, const struct event *event)
{
	const struct cw_probe_total *probe = dump_probe(dump, event->number);
	static GHashTable *by_text;
	GHashTable *by_address;

	if (!probe)
		return NULL;
	by_text = by_text ?: g_hash_table_new(g_str_hash, g_str_equal);
	by_address = g_hash_table_lookup(by_text, probe->text);
	if (!by_address) {
		by_address = g_hash_table_new(NULL, NULL);
		learn_probe(dump->image, probe->text, by_address);
		g_hash_table_insert(by_text, g_strdup(probe->text), by_address);
	}
	return g_hash_table_lookup(by_address, GSIZE_TO_POINTER(event->probed));
}
