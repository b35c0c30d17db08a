/* main.cpp: an application as projects have them. Its test adds an archive. */
#include <new>
#include <stdio.h>

#include <shape.h>

static struct owner {
	shape *volatile owned = make_square(5);

	~owner()
	{
		delete owned;
		puts("destroyed");
	}
} global;

int main()
{
	printf("perimeter: %d\n", prebuilt(global.owned->perimeter()));
}
