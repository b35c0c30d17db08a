#include <shape.h>

namespace
{
struct square : shape {
	int side;

	explicit square(int length) : side(length)
	{
	}
	int perimeter() const override
	{
		return SIDES * scale(side);
	}
};
} // namespace

shape *make_square(int side)
{
	return new square(side);
}
