/* variables.c: turns the simple kinds of DWARF location into a base, an offset and a size. */
#include <stdlib.h>
#include <string.h>

#include "image/definitions.h"
#include "image/variables.h"

#define MAX_DEPTH 1000

static bool find_among(Dwarf_Die *scope, const char *name, Dwarf_Die *found)
{
	Dwarf_Die die;

	for (int ended = dwarf_child(scope, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if ((dwarf_tag(&die) == DW_TAG_variable ||
		     dwarf_tag(&die) == DW_TAG_formal_parameter) &&
		    !g_strcmp0(dwarf_diename(&die), name)) {
			*found = die;
			return true;
		}
	}
	return false;
}

/* An inner block's comes first. With an `address` of 0, any block will do. */
static bool find_in_blocks(Dwarf_Die *scope, const char *name, uint64_t address, Dwarf_Die *found,
			   unsigned depth)
{
	Dwarf_Die die;

	for (int ended = dwarf_child(scope, &die); !ended && depth < MAX_DEPTH;
	     ended = dwarf_siblingof(&die, &die)) {
		if (dwarf_tag(&die) == DW_TAG_lexical_block &&
		    (!address || dwarf_haspc(&die, address) > 0) &&
		    find_in_blocks(&die, name, address, found, depth + 1))
			return true;
	}
	return find_among(scope, name, found);
}

struct evaluation {
	const struct image *image;
	uint64_t address;
	uint8_t base;
	int64_t offset;
};

static bool set_register(struct evaluation *result, uint64_t number, int64_t offset)
{
	const struct inspector *inspector = result->image->inspector;
	uint64_t among_floats = number - inspector->first_float_register;

	result->offset = offset;
	if (number < inspector->general_registers)
		result->base = (uint8_t)(CW_BASE_REGISTER + number);
	else if (among_floats < inspector->general_registers)
		result->base = (uint8_t)(CW_BASE_FLOAT + among_floats);
	return result->base;
}

static bool is_register(const Dwarf_Op *operation)
{
	return (operation->atom >= DW_OP_reg0 && operation->atom <= DW_OP_reg31) ||
	       operation->atom == DW_OP_regx;
}

static bool take_register(struct evaluation *result, const Dwarf_Op *operation)
{
	if (is_register(operation))
		return set_register(result,
				    operation->atom == DW_OP_regx
					    ? operation->number
					    : operation->atom - (unsigned)DW_OP_reg0,
				    0);
	if (operation->atom == DW_OP_bregx)
		return set_register(result, operation->number, (int64_t)operation->number2);
	return operation->atom >= DW_OP_breg0 && operation->atom <= DW_OP_breg31 &&
	       set_register(result, operation->atom - (unsigned)DW_OP_breg0,
			    (int64_t)operation->number);
}

static bool take_frame_address(struct evaluation *result, Dwarf_CFI *tables)
{
	Dwarf_Frame *frame;
	Dwarf_Op *operations;
	size_t count;
	bool is_known;

	if (!tables || dwarf_cfi_addrframe(tables, result->address, &frame))
		return false;
	is_known = !dwarf_frame_cfa(frame, &operations, &count) && count == 1 &&
		   take_register(result, operations);
	free(frame);
	return is_known;
}

static bool take_frame_base(struct evaluation *result)
{
	const struct function *function = image_function_at(result->image, result->address);
	Dwarf_Die definition = function->definition;
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	Dwarf_CFI *for_exceptions;
	size_t count;
	bool is_known;

	if (!definition.addr ||
	    dwarf_getlocation_addr(dwarf_attr(&definition, DW_AT_frame_base, &attribute),
				   result->address, &operations, &count, 1) != 1 ||
	    count != 1)
		return false;
	if (operations->atom != DW_OP_call_frame_cfa)
		return take_register(result, operations);
	for_exceptions = dwarf_getcfi_elf(result->image->elf);
	is_known = take_frame_address(result, dwarf_getcfi(result->image->dwarf)) ||
		   take_frame_address(result, for_exceptions);
	dwarf_cfi_end(for_exceptions);
	return is_known;
}

static bool set_constant(struct evaluation *result, uint8_t base, uint64_t number)
{
	result->base = base;
	result->offset = (int64_t)(number - (base == CW_BASE_TEXT ? result->image->text_start : 0));
	return true;
}

static bool take_first(struct evaluation *result, Dwarf_Attribute *attribute,
		       const Dwarf_Op *operation)
{
	Dwarf_Attribute indexed;
	Dwarf_Addr address;

	if (operation->atom == DW_OP_fbreg && take_frame_base(result)) {
		result->offset += (int64_t)operation->number;
		return true;
	}
	if (operation->atom == DW_OP_addr)
		return set_constant(result, CW_BASE_TEXT, operation->number);
	if (operation->atom == DW_OP_addrx)
		return !dwarf_getlocation_attr(attribute, operation, &indexed) &&
		       !dwarf_formaddr(&indexed, &address) &&
		       set_constant(result, CW_BASE_TEXT, address);
	if (operation->atom >= DW_OP_lit0 && operation->atom <= DW_OP_lit31)
		return set_constant(result, CW_BASE_ZERO, operation->atom - (unsigned)DW_OP_lit0);
	if (operation->atom >= DW_OP_const1u && operation->atom <= DW_OP_consts)
		return set_constant(result, CW_BASE_ZERO, operation->number);
	return take_register(result, operation);
}

/* At an inlined call, GCC gives the parameters ranges that hold no instruction. */
static bool find_operations(Dwarf_Attribute *attribute, uint64_t address, Dwarf_Op **operations,
			    size_t *count)
{
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;

	for (ptrdiff_t next = 0; (next = dwarf_getlocations(attribute, next, &base, &start, &end,
							    operations, count)) > 0;) {
		if (address >= start && (address < end || address == start))
			return *count;
	}
	return false;
}

static bool needs_the_past(const Dwarf_Op *operations, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (operations[i].atom == DW_OP_entry_value ||
		    operations[i].atom == DW_OP_GNU_entry_value)
			return true;
	}
	return false;
}

/* Returns an excuse, or NULL. */
static const char *evaluate(struct evaluation *result, Dwarf_Die *die, bool *is_in_memory)
{
	Dwarf_Attribute attribute;
	Dwarf_Op *operations;
	Dwarf_Word constant;
	size_t count;

	if (dwarf_attr_integrate(die, DW_AT_const_value, &attribute))
		return !dwarf_formudata(&attribute, &constant) &&
				       set_constant(result, CW_BASE_ZERO, constant)
			       ? NULL
			       : NOT_CAPTURED;
	if (!dwarf_attr_integrate(die, DW_AT_location, &attribute) ||
	    !find_operations(&attribute, result->address, &operations, &count) ||
	    needs_the_past(operations, count))
		return OPTIMISED_OUT;
	count -= operations[count - 1].atom == DW_OP_GNU_uninit && count > 1;
	*is_in_memory = !is_register(operations) && operations[count - 1].atom != DW_OP_stack_value;
	count -= operations[count - 1].atom == DW_OP_stack_value;
	return count == 1 && take_first(result, &attribute, operations) ? NULL : NOT_CAPTURED;
}

static void locate(const struct image *image, const struct spot *spot, Dwarf_Die *die,
		   struct variable *variable)
{
	const struct function *global =
		dwarf_hasattr_integrate(die, DW_AT_external) && symbol_of(die)
			? image_variable(image, symbol_of(die))
			: NULL;
	struct evaluation result = { .image = image, .address = spot->address };
	bool is_in_memory = global;

	if (global)
		set_constant(&result, CW_BASE_TEXT, global->address);
	else
		variable->excuse = evaluate(&result, die, &is_in_memory);
	/* The linker leaves 0 as the address of a variable that it dropped. */
	if (result.base == CW_BASE_TEXT && (uint64_t)result.offset + image->text_start == 0)
		variable->excuse = OPTIMISED_OUT;
	if (variable->type.shape == SHAPE_OTHER || variable->type.size - 1 >= sizeof(uint64_t) ||
	    (!variable->excuse && !cw_fits_signed(result.offset, 32)))
		variable->excuse = NOT_CAPTURED;
	if (!variable->excuse)
		variable->location =
			(struct cw_variable){ (int32_t)result.offset, result.base,
					      (uint8_t)(is_in_memory ? variable->type.size : 0) };
}

/* The optimiser may leave a variable out of a copy, or the line's first instruction out of its
 * block. */
static bool find_left_out(Dwarf_Die *scope, const char *name, Dwarf_Die *found)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin;

	return find_in_blocks(scope, name, 0, found, 0) ||
	       (dwarf_formref_die(dwarf_attr(scope, DW_AT_abstract_origin, &attribute), &origin) &&
		find_in_blocks(&origin, name, 0, found, 0));
}

struct variable find_variable(const struct image *image, const struct spot *spot, const char *name)
{
	struct variable variable = { .excuse = OPTIMISED_OUT };
	Dwarf_Die scope = spot->scope;
	Dwarf_Die unit;
	Dwarf_Die die;

	if (!scope.addr)
		return variable;
	variable.is_in_scope =
		find_in_blocks(&scope, name, spot->address, &die, 0) ||
		find_left_out(&scope, name, &die) ||
		(dwarf_diecu(&scope, &unit, NULL, NULL) && find_among(&unit, name, &die));
	if (variable.is_in_scope) {
		variable.excuse = NULL;
		describe_variable(image, &variable.type, &die);
		locate(image, spot, &die, &variable);
	}
	return variable;
}
