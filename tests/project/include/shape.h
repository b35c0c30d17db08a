#ifndef SHAPE_H
#define SHAPE_H

struct shape {
	virtual ~shape() = default;
	virtual int perimeter() const = 0;
};

shape *make_square(int side);

extern "C" int scale(int length);
extern "C" int prebuilt(int value);

#endif
