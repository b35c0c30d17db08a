/* languages.cpp: overloads, hidden results, and functions that bear Rust's symbols. */
#include <callwake.h>
#include <callwake/port.h>

extern "C" {
#include "print.h"
void solo_start(void);
}

#define SUBJECT __attribute__((noinline, used))

static volatile long sink = 7;

struct plain {
	long value;
};

struct with_destructor {
	long value;
	~with_destructor()
	{
		sink = value;
	}
};

struct with_copier {
	long value;
	explicit with_copier(long first) : value(first)
	{
	}
	with_copier(const with_copier &other) : value(other.value + 1)
	{
	}
};

struct with_such_a_member {
	with_destructor member[1];
};

template <class Result> SUBJECT Result make(long id, long rate)
{
	sink = id;
	return Result{ id + rate };
}

namespace io
{
template <class T>
concept small = sizeof(T) < 8;

template <small T> SUBJECT void constrained(T value)
{
	sink = value;
}

SUBJECT void put(int number)
{
	sink = number;
}

SUBJECT void put(const char *text, long count)
{
	sink = *text + count;
}

long port;

SUBJECT void use(long *where)
{
	sink = *where;
}
} // namespace io

void legacy(long value) __asm__(
	"_ZN47_$LT$driver..Disk$u20$as$u20$driver..Device$GT$5probe17h0123456789abcdefE");
void newer(long value) __asm__("_RNvNtCs1234_6driver4uart4init");

SUBJECT void legacy(long value)
{
	sink = value;
}

SUBJECT void newer(long value)
{
	sink = value + 1;
}

CW_NOTRACE void solo_start(void)
{
	alignas(16) static char buffer[16 * 1024];
	static cw_port port;

	port.write = write_text;
	port.buffer = buffer;
	port.buffer_size = sizeof(buffer);
	port.clock_hz = machine_clock_hz();
	int error = cw_start(&port) || cw_command("graph io::put(int) io::constrained* *driver::*");

	const char *volatile text = "text";

	io::put(text, sink);
	error = error || cw_command("graph io::* *driver::*");
	io::put((int)sink);
	io::put(text, sink);
	io::constrained((int)sink);
	legacy(sink);
	newer(sink);

	volatile long id = 7;
	volatile long rate = 9600;

	error = error || cw_command("graph make* --args 3");
	make<plain>(id, rate);
	make<with_destructor>(id, rate);
	make<with_copier>(id, rate);
	make<with_such_a_member>(id, rate);

	long *volatile where = &io::port;

	error = error || cw_command("graph io::use --args 1");
	io::use(where);
	print_number("exit", error || cw_command("off; dump"));
	machine_power_off();
}
