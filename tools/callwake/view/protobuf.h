/* protobuf.h: builds one protocol buffer message, with others nested in it. */
#ifndef PROTOBUF_H
#define PROTOBUF_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define PROTOBUF_MAX_STRING 2048 /* a longer one is cut */

struct message {
	size_t size;
	size_t depth;
	size_t starts[8];
	uint8_t bytes[64 * 1024];
};

void message_number(struct message *message, unsigned field, uint64_t value);
void message_string(struct message *message, unsigned field, const char *text);
void message_open(struct message *message, unsigned field);
void message_close(struct message *message);
void message_write(struct message *message, FILE *out); /* and empties it */

#endif
