/* gdb.c: the few packets of GDB's remote protocol that reading memory takes. */
#include <ctype.h>
#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/message.h"
#include "target/gdb.h"
#include "target/socket.h"

#define TIMEOUT_S   15
#define MAX_READ    2048
#define SMALL_READ  128 /* for a server that does not say */
#define PACKET_SIZE (2 * MAX_READ + 1024)
#define RUN_BIAS    29 /* added to the count in a run-length code */
#define MAX_TRIES   3

#define MAX_LIST_PARTS 4096

#define DETACH_READS 16
#define DETACH_MS    200

struct gdb {
	const char *server;
	int socket;
	size_t read_size;
	int64_t deadline;
	char input[PACKET_SIZE];
	size_t input_size;
	size_t input_taken;
	char packet[PACKET_SIZE + 1];
};

/* The socket of a target that must be resumed, or -1. A signal handler reads it. */
static volatile sig_atomic_t halted = -1;

static void send_text(const struct gdb *gdb, const char *text)
{
	if (send(gdb->socket, text, strlen(text), MSG_NOSIGNAL) != (ssize_t)strlen(text))
		die("the GDB server at %s has gone: %s", gdb->server, strerror(errno));
}

static char next_character(struct gdb *gdb)
{
	struct pollfd ready = { gdb->socket, POLLIN, 0 };
	int64_t left = gdb->deadline - now_ms();
	ssize_t size;

	if (gdb->input_taken < gdb->input_size)
		return gdb->input[gdb->input_taken++];
	if (left <= 0 || poll(&ready, 1, (int)left) <= 0)
		die("%s did not answer as a GDB server within %u s; "
		    "is a debugger attached already?",
		    gdb->server, TIMEOUT_S);
	size = read(gdb->socket, gdb->input, sizeof(gdb->input));
	if (size <= 0)
		die("the GDB server at %s closed the connection", gdb->server);
	gdb->input_size = (size_t)size;
	gdb->input_taken = 1;
	return gdb->input[0];
}

static unsigned hex_pair(const char *digits)
{
	return (unsigned)strtoul((const char[]){ digits[0], digits[1], '\0' }, NULL, 16);
}

/* From after the '$'. Says whether the checksum holds. */
static bool read_packet(struct gdb *gdb)
{
	size_t length = 0;
	unsigned sum = 0;
	char check[2];

	for (char c; (c = next_character(gdb)) != '#';) {
		int times = 1;

		sum += (uint8_t)c;
		if (c == '*' && length) {
			times = (uint8_t)next_character(gdb);
			sum += (unsigned)times;
			times -= RUN_BIAS;
			c = gdb->packet[length - 1];
		}
		for (; times > 0 && length < PACKET_SIZE; times--)
			gdb->packet[length++] = c;
	}
	gdb->packet[length] = '\0';
	check[0] = next_character(gdb);
	check[1] = next_character(gdb);
	return hex_pair(check) == sum % 256;
}

/* Servers also send console output, and word of a stop, when nobody has asked. */
static bool is_unsolicited(const char *packet, const char *request)
{
	return (packet[0] == 'O' && packet[1] != 'K') ||
	       ((packet[0] == 'T' || packet[0] == 'S') && *request != '?');
}

static const char *ask(struct gdb *gdb, const char *request)
{
	unsigned sum = 0;
	unsigned tries = 1;
	char framed[128];

	for (const char *next = request; *next; next++)
		sum += (uint8_t)*next;
	snprintf(framed, sizeof(framed), "$%s#%02x", request, sum % 256);
	send_text(gdb, framed);
	gdb->deadline = now_ms() + TIMEOUT_S * INT64_C(1000);

	while (tries <= MAX_TRIES) {
		char c = next_character(gdb);
		bool is_good = c == '$' && read_packet(gdb);

		if (c == '$' || c == '-')
			send_text(gdb, is_good ? "+" : c == '$' ? "-" : framed);
		if (is_good && !is_unsolicited(gdb->packet, request))
			return gdb->packet;
		tries += !is_good && (c == '$' || c == '-');
	}
	die("the link to %s keeps damaging packets", gdb->server);
}

/*
 * Resumes the target after a failure or Ctrl-C, whatever state the link is in. It reads the
 * replies, because closing with some unread resets the connection, and the server might miss the
 * request.
 */
static void detach_at_exit(void)
{
	struct pollfd ready = { halted, POLLIN, 0 };
	const char *request = "+$D#44";
	char reply[PACKET_SIZE];

	halted = -1;
	for (unsigned i = 0; ready.fd >= 0 && i < DETACH_READS; i++) {
		ssize_t size;

		if (request)
			send(ready.fd, request, strlen(request), MSG_NOSIGNAL | MSG_DONTWAIT);
		size = poll(&ready, 1, DETACH_MS) > 0 ? read(ready.fd, reply, sizeof(reply)) : 0;
		if (size <= 0)
			return;
		/* "D;1" would stop a running QEMU again, so it is only for a refusal of "D". */
		request = memmem(reply, (size_t)size, "$E22#", strlen("$E22#")) ? "+$D;1#b0" : NULL;
	}
}

struct gdb *gdb_connect(const char *server, bool resume)
{
	struct gdb *gdb = g_new0(struct gdb, 1);
	const char *size;

	gdb->server = server;
	gdb->socket = socket_open(server);
	if (gdb->socket < 0)
		die("cannot reach a GDB server at %s: %s; start QEMU with -gdb, or OpenOCD", server,
		    strerror(errno));

	halted = resume ? gdb->socket : -1;
	on_stop(detach_at_exit);
	send_text(gdb, "+");
	size = strstr(ask(gdb, "qSupported"), "PacketSize=");
	gdb->read_size = size ? strtoul(size + strlen("PacketSize="), NULL, 16) / 2 : 0;
	gdb->read_size =
		gdb->read_size > MAX_READ ? MAX_READ : gdb->read_size / SMALL_READ * SMALL_READ;
	if (!gdb->read_size)
		gdb->read_size = SMALL_READ;
	ask(gdb, "?");
	return gdb;
}

bool gdb_read(struct gdb *gdb, uint64_t address, void *to, size_t size)
{
	for (size_t done = 0; done < size;) {
		size_t part = size - done < gdb->read_size ? size - done : gdb->read_size;
		char request[64];
		const char *reply;
		size_t length;

		snprintf(request, sizeof(request), "m%lx,%zx", address + done, part);
		reply = ask(gdb, request);
		length = strlen(reply);
		if (!length || length % 2 || length > 2 * part || !isxdigit((uint8_t)reply[1]))
			return false;
		for (size_t i = 0; i < length / 2; i++)
			((uint8_t *)to)[done++] = (uint8_t)hex_pair(reply + 2 * i);
		progress("reading memory", done, size);
	}
	return true;
}

char **gdb_list_cpus(struct gdb *gdb)
{
	g_autoptr(GStrvBuilder) all = g_strv_builder_new();
	const char *reply = ask(gdb, "qfThreadInfo");

	for (unsigned parts = 0; *reply == 'm' && parts < MAX_LIST_PARTS; parts++) {
		g_auto(GStrv) part = g_strsplit(reply + 1, ",", -1);

		g_strv_builder_addv(all, (const char **)part);
		reply = ask(gdb, "qsThreadInfo");
	}
	return g_strv_builder_end(all);
}

bool gdb_choose_cpu(struct gdb *gdb, const char *id)
{
	char request[64];

	snprintf(request, sizeof(request), "Hg%s", id);
	return !strcmp(ask(gdb, request), "OK");
}

bool gdb_read_physical(struct gdb *gdb, uint64_t address, void *to, size_t size)
{
	bool done = !strcmp(ask(gdb, "Qqemu.PhyMemMode:1"), "OK");

	if (done) {
		done = gdb_read(gdb, address, to, size);
		ask(gdb, "Qqemu.PhyMemMode:0");
	}
	return done;
}

void gdb_close(struct gdb *gdb)
{
	bool resume = halted >= 0;

	halted = -1;
	/* Once any debugger has turned on its multiprocess mode, QEMU wants a process's number. */
	if (resume && strcmp(ask(gdb, "D"), "OK") != 0 && strcmp(ask(gdb, "D;1"), "OK") != 0)
		warn("%s did not let the target run on", gdb->server);
	close(gdb->socket);
	g_free(gdb);
}
