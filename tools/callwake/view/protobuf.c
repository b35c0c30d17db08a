/* protobuf.c: encodes protocol buffer messages. */
#include <stdio.h>
#include <string.h>

#include "base/message.h"
#include "view/protobuf.h"

#define MAX_VARINT 10

enum wire_type {
	VARINT = 0,
	SIZED = 2,
};

static size_t encode_varint(uint8_t *bytes, uint64_t value)
{
	size_t size = 0;

	for (; value >= 0x80; value >>= 7)
		bytes[size++] = (uint8_t)(value | 0x80);
	bytes[size++] = (uint8_t)value;
	return size;
}

static void put_field(struct message *message, unsigned field, enum wire_type type, uint64_t value)
{
	if (message->size > sizeof(message->bytes) - 2 * (size_t)PROTOBUF_MAX_STRING)
		die("an event is too large to export");
	message->size += encode_varint(message->bytes + message->size, field << 3 | type);
	message->size += encode_varint(message->bytes + message->size, value);
}

void message_number(struct message *message, unsigned field, uint64_t value)
{
	put_field(message, field, VARINT, value);
}

void message_string(struct message *message, unsigned field, const char *text)
{
	size_t length = strnlen(text, PROTOBUF_MAX_STRING);

	/* A cut must not fall inside a character. */
	while ((text[length] & 0xc0) == 0x80)
		length--;
	put_field(message, field, SIZED, length);
	memcpy(message->bytes + message->size, text, length);
	message->size += length;
}

/* Leaves one byte for the size, which is nearly always enough. */
void message_open(struct message *message, unsigned field)
{
	put_field(message, field, SIZED, 0);
	message->starts[message->depth++] = message->size;
}

void message_close(struct message *message)
{
	uint8_t *start = message->bytes + message->starts[--message->depth];
	size_t size = (size_t)(message->bytes + message->size - start);
	uint8_t prefix[MAX_VARINT];
	size_t more = encode_varint(prefix, size) - 1;

	if (more)
		memmove(start + more, start, size);
	memcpy(start - 1, prefix, more + 1);
	message->size += more;
}

void message_write(struct message *message, FILE *out)
{
	while (message->depth)
		message_close(message);
	fwrite_unlocked(message->bytes, 1, message->size, out);
	message->size = 0;
}
