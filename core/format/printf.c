/* printf.c: formatted text without libc. */
#include "format/printf.h"

struct output {
	char *next;
	char *last; /* kept for the terminator */
};

struct field {
	bool left;
	char fill;
	size_t width;
	size_t precision;
};

static void put_char(struct output *out, char c)
{
	if (out->next < out->last)
		*out->next++ = c;
}

static void put_field(struct output *out, const struct field *field, const char *text)
{
	size_t length = 0;

	while (length < field->precision && text[length])
		length++;

	for (size_t i = length; !field->left && i < field->width; i++)
		put_char(out, field->fill);
	for (size_t i = 0; i < length; i++)
		put_char(out, cw_is_control(text[i]) ? '?' : text[i]);
	for (size_t i = length; field->left && i < field->width; i++)
		put_char(out, ' ');
}

static void put_number(struct output *out, const struct field *field, uint64_t value, unsigned base)
{
	char digits[21];
	char *first = &digits[sizeof(digits) - 1];

	*first = '\0';
	do {
		*--first = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	put_field(out, field, first);
}

static size_t read_count(const char **format, va_list *arguments)
{
	size_t count = 0;

	if (**format == '*') {
		++*format;
		return (size_t)va_arg(*arguments, int);
	}
	while (**format >= '0' && **format <= '9')
		count = count * 10 + (size_t)(*(*format)++ - '0');
	return count;
}

enum length {
	LENGTH_INT,
	LENGTH_LONG, /* size_t is as wide on every target */
	LENGTH_LONG_LONG,
};

static enum length read_length(const char **format)
{
	enum length length = LENGTH_INT;

	for (; **format == 'l' || **format == 'z'; ++*format)
		length++;
	return length;
}

static uint64_t read_number(enum length length, bool is_signed, va_list *arguments)
{
	if (length == LENGTH_INT)
		return is_signed ? (uint64_t)va_arg(*arguments, int) : va_arg(*arguments, unsigned);
	if (length == LENGTH_LONG && sizeof(long) < sizeof(uint64_t))
		return is_signed ? (uint64_t)va_arg(*arguments, long)
				 : va_arg(*arguments, unsigned long);
	return va_arg(*arguments, uint64_t);
}

/* `format` points past the '%'. Returns what follows the conversion. */
static const char *convert(struct output *out, const char *format, va_list *arguments)
{
	struct field field;
	enum length length;

	field.left = *format == '-';
	format += field.left;
	field.fill = *format == '0' ? '0' : ' ';
	field.width = read_count(&format, arguments);
	field.precision = SIZE_MAX;
	if (*format == '.') {
		format++;
		field.precision = read_count(&format, arguments);
	}
	length = read_length(&format);

	if (*format == 's') {
		put_field(out, &field, va_arg(*arguments, const char *));
	} else if (*format == 'c') {
		put_char(out, (char)va_arg(*arguments, int));
	} else if (*format == 'd' || *format == 'u' || *format == 'x') {
		uint64_t value = read_number(length, *format == 'd', arguments);

		if (*format == 'd' && (int64_t)value < 0) {
			put_char(out, '-');
			value = 0 - value;
		}
		put_number(out, &field, value, *format == 'x' ? 16 : 10);
	} else {
		put_char(out, *format);
	}
	return format + 1;
}

size_t cw_vformat(char *buffer, size_t size, const char *format, va_list arguments)
{
	struct output out = { buffer, buffer + size - 1 };
	va_list rest;

	va_copy(rest, arguments);
	while (*format) {
		if (*format == '%')
			format = convert(&out, format + 1, &rest);
		else
			put_char(&out, *format++);
	}
	va_end(rest);
	*out.next = '\0';
	return (size_t)(out.next - buffer);
}

size_t cw_format(char *buffer, size_t size, const char *format, ...)
{
	va_list arguments;
	size_t length;

	va_start(arguments, format);
	length = cw_vformat(buffer, size, format, arguments);
	va_end(arguments);
	return length;
}
