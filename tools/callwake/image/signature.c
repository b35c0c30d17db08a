/* signature.c: reads a function's parameters from DWARF, and assigns them their registers. */
#include <dwarf.h>
#include <glib.h>
#include <string.h>

#include <callwake/format.h>

#include "base/array.h"
#include "image/signature.h"

/* Values of DW_AT_calling_convention that clang adds. */
#define CC_MS_ABI     0xc1
#define CC_SYSV_ABI   0xc2
#define CC_VECTOR_PCS 0xc3 /* aarch64_vector_pcs and aarch64_sve_pcs */

#define MAX_NESTING 32 /* of classes; damaged debug information may loop */

/* By function. */
static struct signature **known;

static bool follow(Dwarf_Die *die, unsigned name, Dwarf_Die *to)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, name, &attribute), to);
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	return follow(die, DW_AT_type, type) && !dwarf_peel_type(type, type);
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word number = 0;

	dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number);
	return number;
}

static void describe_base(const struct image *image, struct parameter *parameter, Dwarf_Die *type)
{
	Dwarf_Word encoding = number_of(type, DW_AT_encoding);

	parameter->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
	if (encoding == DW_ATE_float &&
	    (parameter->size == sizeof(float) || parameter->size == sizeof(double)))
		parameter->shape = SHAPE_FLOAT;
	else if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float ||
		 parameter->size > image->word_size)
		parameter->shape = SHAPE_OTHER;
	else if (encoding == DW_ATE_boolean)
		parameter->shape = SHAPE_BOOL;
	else
		parameter->shape =
			strcmp(dwarf_diename(type) ?: "", "char") ? SHAPE_INTEGER : SHAPE_CHAR;
}

void describe_variable(const struct image *image, struct parameter *parameter, Dwarf_Die *die)
{
	Dwarf_Die *type = &parameter->type;
	Dwarf_Die inner;

	parameter->name = dwarf_diename(die);
	parameter->place = NO_REGISTER;
	parameter->float_byte = NO_REGISTER;
	if (!type_of(die, type))
		return;
	parameter->size = (unsigned)number_of(type, DW_AT_byte_size);

	switch (dwarf_tag(type)) {
	case DW_TAG_base_type:
		describe_base(image, parameter, type);
		break;
	case DW_TAG_enumeration_type:
		parameter->is_signed = true;
		if (type_of(type, &inner))
			describe_base(image, parameter, &inner);
		parameter->shape = SHAPE_ENUM;
		break;
	case DW_TAG_pointer_type:
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		parameter->size = (unsigned)image->word_size;
		parameter->shape =
			type_of(type, &inner) && !strcmp(dwarf_diename(&inner) ?: "", "char")
				? SHAPE_STRING
				: SHAPE_POINTER;
		break;
	default:
		parameter->shape = SHAPE_OTHER;
		parameter->is_vector = dwarf_hasattr(type, DW_AT_GNU_vector);
	}
}

/* The optimiser gives no location to a parameter that it has found no use for. */
static bool is_unused(Dwarf_Die *function, Dwarf_Die *parameter)
{
	Dwarf_Die origin;
	Dwarf_Die die;

	for (int ended = dwarf_child(function, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if (die.addr == parameter->addr || (follow(&die, DW_AT_abstract_origin, &origin) &&
						    origin.addr == parameter->addr))
			return !dwarf_hasattr(&die, DW_AT_location);
	}
	return true;
}

/* The size of the largest float that goes in an FP register. */
static unsigned widest_apart(const struct image *image, const struct signature *signature)
{
	const struct inspector *inspector = image->inspector;
	GElf_Ehdr header;

	if (!inspector->hard_float_flags)
		return sizeof(double);
	if (!gelf_getehdr(image->elf, &header) || !(header.e_flags & inspector->hard_float_flags) ||
	    (inspector->packs_floats && signature->is_variadic))
		return 0;
	return (header.e_flags & inspector->hard_float_flags) == inspector->single_float_flags
		       ? sizeof(float)
		       : sizeof(double);
}

/* `taken` has a bit for every four bytes of the FP argument registers. False if they are full. */
static bool assign_float(const struct image *image, struct parameter *parameter, unsigned *taken)
{
	unsigned halves = image->inspector->packs_floats ? parameter->size / 4 : 2;
	unsigned mask = (1u << halves) - 1;

	for (unsigned half = 0; half < 2 * CW_MAX_ARGUMENTS; half += halves) {
		if (!(*taken & mask << half)) {
			*taken |= mask << half;
			parameter->float_byte = (int)half * 4;
			return true;
		}
	}
	return false;
}

/* Whether a class's own member function is its destructor, or copies or moves it. */
static bool ends_or_copies(Dwarf_Die *class, Dwarf_Die *member)
{
	const char *name = dwarf_diename(member) ?: "";
	const char *class_name = dwarf_diename(class) ?: "";
	size_t length = strcspn(class_name, "<");
	Dwarf_Die parameter;
	Dwarf_Die type;

	if (number_of(member, DW_AT_defaulted) == DW_DEFAULTED_in_class ||
	    dwarf_hasattr(member, DW_AT_artificial) || dwarf_hasattr(member, DW_AT_deleted))
		return false;
	if (*name == '~')
		return true;
	/* The first parameter is `this`. */
	return length && strlen(name) == length && !strncmp(name, class_name, length) &&
	       !dwarf_child(member, &parameter) && !dwarf_siblingof(&parameter, &parameter) &&
	       type_of(&parameter, &type) && dwarf_tag(&type) != DW_TAG_pointer_type &&
	       type_of(&type, &type) && type.addr == class->addr;
}

/* Such a C++ class comes back through a hidden pointer, however small. Only clang says which. */
static bool needs_an_address(Dwarf_Die type, unsigned depth)
{
	Dwarf_Word convention;
	Dwarf_Die member;
	Dwarf_Die inner;

	while (dwarf_tag(&type) == DW_TAG_array_type && depth++ < MAX_NESTING)
		type_of(&type, &type);
	convention = number_of(&type, DW_AT_calling_convention);
	if (convention || depth > MAX_NESTING)
		return convention == DW_CC_pass_by_reference;
	for (int ended = dwarf_child(&type, &member); !ended;
	     ended = dwarf_siblingof(&member, &member)) {
		int tag = dwarf_tag(&member);
		bool is_part = tag == DW_TAG_inheritance ||
			       (tag == DW_TAG_member && !dwarf_hasattr(&member, DW_AT_declaration));

		if (number_of(&member, DW_AT_virtuality) ||
		    (tag == DW_TAG_subprogram && ends_or_copies(&type, &member)) ||
		    (is_part && type_of(&member, &inner) && needs_an_address(inner, depth + 1)))
			return true;
	}
	return false;
}

/* After an aggregate, only the whole of a calling convention could tell which register is next. */
static void assign_registers(const struct image *image, struct signature *signature)
{
	const struct parameter *result = &signature->result;
	int next = result->shape == SHAPE_OTHER && image->inspector->large_result_takes_one;
	bool is_aggregate = next && dwarf_tag((Dwarf_Die *)&result->type) != DW_TAG_base_type;
	unsigned widest = widest_apart(image, signature);
	unsigned taken = 0;

	if (result->shape != SHAPE_VOID &&
	    (result->shape < SHAPE_FLOAT ||
	     (result->shape == SHAPE_FLOAT && result->size > widest &&
	      result->size <= image->word_size)))
		signature->result.place = 0;
	/* A long integer comes back in two registers everywhere. */
	if (next && result->size <= (image->inspector->returns_one_word && is_aggregate ? 1 : 2) *
					    image->word_size)
		next = needs_an_address(result->type, 0);
	for (size_t i = 0; i < signature->count; i++) {
		struct parameter *parameter = &signature->parameters[i];
		int words = parameter->size > image->word_size ? 2 : 1;

		if (parameter->shape == SHAPE_OTHER)
			return;
		if (parameter->shape == SHAPE_FLOAT && parameter->size <= widest) {
			if (!assign_float(image, parameter, &taken))
				return;
			continue;
		}
		if (words == 2 && image->inspector->packs_floats)
			next += next % 2;
		if (next + words <= (int)image->inspector->argument_registers)
			parameter->place = next;
		next += words;
	}
}

static bool is_clone_with_new_arguments(const char *suffix)
{
	return suffix && strncmp(suffix, ".llvm.", strlen(".llvm.")) != 0 &&
	       strncmp(suffix, ".lto_priv", strlen(".lto_priv")) != 0;
}

/* Whether the trampolines keep every register that the convention gives a meaning to. */
static bool is_kept(Dwarf_Word convention)
{
	return convention <= DW_CC_nocall || convention == CC_MS_ABI || convention == CC_SYSV_ABI ||
	       convention == CC_VECTOR_PCS;
}

static struct signature *read_signature(const struct image *image, const struct function *function,
					Dwarf_Die *concrete)
{
	struct signature *signature = g_new0(struct signature, 1);
	g_autoptr(GArray) parameters = array_new(struct parameter);
	Dwarf_Word convention = number_of(concrete, DW_AT_calling_convention);
	Dwarf_Die declared = *concrete;
	Dwarf_Die die;

	follow(concrete, DW_AT_abstract_origin, &declared);
	signature->is_changed =
		is_clone_with_new_arguments(function->suffix) || convention == DW_CC_nocall;
	signature->has_other_convention = !is_kept(convention);
	signature->never_returns = dwarf_hasattr_integrate(concrete, DW_AT_noreturn);
	describe_variable(image, &signature->result, concrete);
	signature->has_vectors = signature->result.is_vector;
	for (int ended = dwarf_child(&declared, &die); !ended;
	     ended = dwarf_siblingof(&die, &die)) {
		struct parameter *parameter;

		signature->is_variadic |= dwarf_tag(&die) == DW_TAG_unspecified_parameters;
		if (dwarf_tag(&die) != DW_TAG_formal_parameter)
			continue;
		parameter = array_add(parameters, struct parameter);
		describe_variable(image, parameter, &die);
		parameter->is_unused = is_unused(concrete, &die);
		signature->has_vectors |= parameter->is_vector;
	}
	signature->parameters = g_array_steal(parameters, &signature->count);
	assign_registers(image, signature);
	/* The recorders take the registers of the usual convention. */
	for (size_t i = 0; convention == CC_MS_ABI && i < signature->count; i++) {
		signature->parameters[i].place = NO_REGISTER;
		signature->parameters[i].float_byte = NO_REGISTER;
	}
	return signature;
}

static bool is_type(int tag)
{
	return tag == DW_TAG_base_type || tag == DW_TAG_pointer_type || tag == DW_TAG_typedef ||
	       tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
}

/* -g1 and -gline-tables-only describe every function as if it took and gave nothing. */
static bool is_thin(Dwarf_Die definition)
{
	Dwarf_Die unit;
	Dwarf_Die die;

	if (dwarf_hasattr_integrate(&definition, DW_AT_type) ||
	    dwarf_hasattr_integrate(&definition, DW_AT_prototyped))
		return false;
	follow(&definition, DW_AT_abstract_origin, &definition);
	if (!dwarf_diecu(&definition, &unit, NULL, NULL))
		return false;
	for (int ended = dwarf_child(&unit, &die); !ended; ended = dwarf_siblingof(&die, &die)) {
		if (is_type(dwarf_tag(&die)))
			return false;
	}
	return true;
}

static bool lacks_split_unit(const struct image *image, uint64_t address)
{
	Dwarf_Die unit;
	Dwarf_Die split;
	uint8_t type;

	for (Dwarf_CU *cu = NULL;
	     !dwarf_get_units(image->dwarf, cu, &cu, NULL, &type, &unit, &split);) {
		if (type == DW_UT_skeleton && !split.addr && dwarf_haspc(&unit, address) > 0)
			return true;
	}
	return false;
}

const char *why_no_signature(const struct image *image, const struct function *function)
{
	const char *link = debug_link(image);

	if (function->module || !function->size)
		return NULL;
	if (!image->dwarf && link)
		return g_strdup_printf("%s is not beside the image, or is from another build",
				       link);
	if (!image->dwarf)
		return "the image has no debug information; compile with -g";
	if (lacks_split_unit(image, function->address + function->size - 1))
		return "its .dwo file is not where the compiler wrote it";
	return "its debug information has no types; compile with -g, and not -g1";
}

const struct signature *signature_of(const struct image *image, const struct function *function)
{
	struct signature **entry;
	Dwarf_Die die;

	if (function->module || !function->size)
		return NULL;
	if (!function->is_folded)
		function = image_function_at(image, function->address);
	if (!function || !function->definition.addr)
		return NULL;
	if (!known)
		known = g_new0(struct signature *, image->function_count);
	entry = &known[function - image->functions];
	die = function->definition;
	if (!*entry && !is_thin(die))
		*entry = read_signature(image, function, &die);
	return *entry;
}

bool signature_has_floats(const struct signature *signature)
{
	for (size_t i = 0; signature && i < signature->count; i++) {
		if (signature->parameters[i].float_byte != NO_REGISTER)
			return true;
	}
	return signature && signature->result.shape == SHAPE_FLOAT;
}

enum cw_type type_for_target(const struct parameter *parameter)
{
	unsigned order = parameter->size ? (unsigned)__builtin_ctz(parameter->size) : 3;

	return order >= 3 ? CW_TYPE_64 : CW_TYPE_S8 + 2 * order + !parameter->is_signed;
}

static uint32_t type_bits(const struct parameter *parameter, int place)
{
	return parameter->place == NO_REGISTER
		       ? 0
		       : (uint32_t)type_for_target(parameter) << CW_TYPE_BITS * place;
}

uint32_t signature_types(const struct signature *signature)
{
	uint32_t types = signature ? type_bits(&signature->result, CW_VALUE_RESULT) : 0;

	for (size_t i = 0; signature && !signature->is_changed && i < signature->count; i++)
		types |= type_bits(&signature->parameters[i], signature->parameters[i].place);
	return types;
}
