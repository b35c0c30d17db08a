/* sort.c: heapsort, which needs no memory and has no bad case. */
#include "base/sort.h"

static void exchange(uintptr_t *a, uintptr_t *b, size_t words)
{
	for (size_t i = 0; i < words; i++) {
		uintptr_t word = a[i];

		a[i] = b[i];
		b[i] = word;
	}
}

static void sift_down(uintptr_t *heap, size_t parent, size_t count, size_t words)
{
	for (size_t child = 2 * parent + 1; child < count; child = 2 * parent + 1) {
		if (child + 1 < count && heap[(child + 1) * words] > heap[child * words])
			child++;
		if (heap[parent * words] >= heap[child * words])
			return;
		exchange(&heap[parent * words], &heap[child * words], words);
		parent = child;
	}
}

void cw_sort(uintptr_t *elements, size_t count, size_t words)
{
	for (size_t i = count / 2; i > 0; i--)
		sift_down(elements, i - 1, count, words);
	for (size_t i = count; i > 1; i--) {
		exchange(elements, &elements[(i - 1) * words], words);
		sift_down(elements, 0, i - 1, words);
	}
}
