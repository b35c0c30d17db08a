/* lines.c: lines and inlined functions to probe. A comment in capitals names each for the tests.
 */
#include <callwake/key.h>
#include <callwake/probe.h>

#include "check.h"

#ifdef __clang__
#define APART __attribute__((noinline, used))
#else
#define APART __attribute__((noipa))
#endif

#if defined(__aarch64__)
#define IN_A_FLOAT_REGISTER "+w"
#elif defined(__x86_64__)
#define IN_A_FLOAT_REGISTER "+x"
#else
#define IN_A_FLOAT_REGISTER "+f"
#endif

enum colour {
	RED,
	GREEN
};

struct pair {
	long first, second, third;
};

struct cw_key some_key;
short total = -7;
static volatile long sink;

static inline __attribute__((always_inline)) void store_scaled(int value, int scale)
{
	sink = (long)value * scale; /* INLINED */
	__asm__ volatile("" : : "r"(value), "r"(scale));
}

APART static void first_user(int n)
{
	store_scaled(n, 3);
}

APART static void second_user(int n)
{
	store_scaled(n, n);
}

APART static void loop(int turns)
{
	for (int i = 0; i < turns; i++) {
		int square = (int)OPAQUE((long)i * i);

		sink = square; /* IN_LOOP */
		__asm__ volatile("" : : "r"(square), "r"(i));
	}
}

APART static void typed(double ratio, const char *label, enum colour colour, int unused)
{
	volatile short on_stack = -3;
	volatile struct pair pair = { 1, 2, 3 };
	int gone = unused + (int)sink;

	(void)gone;
	sink = pair.second;
	sink = on_stack; /* TYPED */
	__asm__ volatile("" : "+r"(label), "+r"(colour), IN_A_FLOAT_REGISTER(ratio) : : "memory");
	sink = (long)(ratio * 2) + *label + colour + total;
}

APART static void stacked(long first, long last)
{
	volatile unsigned char one = 0x81;
	volatile unsigned short two = 0x8182;
	volatile unsigned four = 0x81828384;
	volatile unsigned long eight = 0x8182838485868788;

	sink = 0; /* STACKED */
	sink = (long)(one + two + four + eight) + first + last;
	__asm__ volatile("" : : "r"(first), "r"(last));
}

#if defined(__loongarch__)
/* Clang places variables by the frame pointer, even where a prologue has yet to set it. */
__asm__(".pushsection .text.wild_frame, \"ax\"\n.type wild_frame, @function\n"
	"wild_frame: addi.d $sp, $sp, -16; st.d $ra, $sp, 0; st.d $fp, $sp, 8\n"
	"lu52i.d $fp, $zero, 0x123; bl stacked\n"
	"ld.d $ra, $sp, 0; ld.d $fp, $sp, 8; addi.d $sp, $sp, 16; ret\n"
	".size wild_frame, . - wild_frame\n.popsection");
void wild_frame(long first, long last);
#endif

APART static long answer(long given)
{
	sink = 0; /* ANSWER */
	return OPAQUE(given);
}

APART static void keyed(void)
{
	if (cw_key_is_on(some_key))
		sink = 1;
}

APART static void crash(volatile long *nowhere)
{
	*nowhere = 0;
}

CW_NOTRACE APART static void untraced(void)
{
	sink = 2;
}

/* Further from the slots than RISC-V's jumps reach. */
#if defined(__riscv)
__asm__(".pushsection .text.far_away, \"ax\"\n.skip 1200000\n.type far_away, @function\n"
	"far_away: addi a0, a0, 1; beqz a0, 1f; addi a0, a0, 1; 1: ret\n"
	".size far_away, . - far_away\n.popsection");
long far_away(long n);
#endif

/* Any register that holds the argument will do, so the test needs to know no architecture. */
static void change_answer(struct cw_probe_regs *regs, void *calls)
{
	volatile double sum = 1.5;

	CHECK(sum * 2 == 3 && answer(1) == 1);
	CHECK_EQUAL(cw_command("status"), CW_ECONTEXT);
	for (size_t i = 0; i < COUNT(regs->reg); i++)
		regs->reg[i] += regs->reg[i] == 123456;
	++*(int *)calls;
}

static void try_callback(const char *place)
{
	int calls = 0;

	if (cw_probe_attach(place, change_answer, &calls)) {
		puts(cw_last_error());
		return;
	}
	printf("changed: %ld\n", answer(OPAQUE(123456)));
	CHECK_EQUAL(cw_probe_attach(place, NULL, NULL), 0);
	CHECK(answer(OPAQUE(7)) == 7 && calls == 1 && cw_probe_hits(place) == 3);
}

static void work(void)
{
	first_user(5);
	second_user(-4);
	first_user(6);
	loop(4);
	typed(1.25, "text", GREEN, 9);
	stacked(1, 2);
	keyed();
	untraced();
#if defined(__loongarch__)
	wild_frame(3, 4);
#endif
#if defined(__riscv)
	CHECK(far_away(-1) == 0 && far_away(1) == 3);
#endif
}

/* Each line of input is "work", "crash", "callback PLACE", or a command. */
int main(void)
{
	static char line[CW_MAX_COMMAND_LINE];

	while (fgets(line, sizeof(line), stdin)) {
		line[strcspn(line, "\n")] = '\0';
		if (!strcmp(line, "work"))
			work();
		else if (!strcmp(line, "crash"))
			crash((volatile long *)OPAQUE((long)cw_text_start));
		else if (!strncmp(line, "callback ", strlen("callback ")))
			try_callback(strchr(line, ' ') + 1);
		else
			printf("result: %d\n", cw_command(line));
	}
	return 0;
}
