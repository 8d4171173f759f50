/* SPDX-License-Identifier: MIT */
/*
 * Each read_ function takes the place where its value starts, and returns the place after it, or
 * NULL. The text ends in NULs, which no rule accepts, so nothing else watches for its end.
 */
#include "cgperf/nodes.h"

#include <endian.h>
#include <locale.h>
#include <math.h>

#include "common/escape.h"
#include "common/number.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define PADDING sizeof(uint64_t)
#define EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))
#define USUAL_NODE_BYTES 12

struct parser {
	struct nodes *nodes;
	size_t length, count, capacity, unescaped_length;
	bool hollow;
	const char *fault, *fault_at; /* NULL if it was memory that ran out */
};

static const char *fail(struct parser *parser, const char *at, const char *fault)
{
	parser->fault = fault;
	parser->fault_at = at;
	return NULL;
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline const char *skip_space(const char *at)
{
	while ((unsigned char)*at <= ' ' &&
	       (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
		at++;
	return at;
}

/* Finds the first quote, backslash, C0 control or byte beyond ASCII, eight bytes at a time. */
static inline const char *skip_plain(const char *at)
{
	for (;; at += sizeof(uint64_t)) {
		uint64_t word, found;

		memcpy(&word, at, sizeof(word));
		word = le64toh(word);
		found = (word | (word - EACH_BYTE(' ')) | ((word ^ EACH_BYTE('"')) - EACH_BYTE(1)) |
			 ((word ^ EACH_BYTE('\\')) - EACH_BYTE(1))) &
			EACH_BYTE(0x80);
		if (found)
			return at + __builtin_ctzll(found) / 8;
	}
}

/* The code of "\uXXXX", or -1. */
static int code_unit(const char *at)
{
	int high = at[0] == '\\' && at[1] == 'u' ? number_hex_byte(at + 2) : -1;
	int low = high < 0 ? -1 : number_hex_byte(at + 4);

	return low < 0 ? -1 : high << 8 | low;
}

static char *write_utf8(char *out, unsigned code)
{
	unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = (char)(more ? 0xff80 >> more | code >> 6 * more : code);
	while (more--)
		*out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
	return out;
}

static const char *read_escape(struct parser *parser, const char *at, char **out)
{
	static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
	const char *letter = at[1] ? strchr(letters, at[1]) : NULL;
	int code = letter ? meanings[letter - letters] : code_unit(at);
	size_t length = letter ? 2 : 6;

	if (code >> 10 == 0xd800 >> 10 && code_unit(at + 6) >> 10 == 0xdc00 >> 10) {
		code = 0x10000 + ((code & 0x3ff) << 10 | (code_unit(at + 6) & 0x3ff));
		length += 6;
	}
	if (code <= 0 || (code >= 0xd800 && code <= 0xdfff))
		return fail(parser, at, "a bad escape");
	*out = write_utf8(*out, (unsigned)code);
	return at + length;
}

/* No string grows by being unescaped, so room for the whole text will do for all. */
static const char *read_rare_string(struct parser *parser, const char *at, const char **text,
				    uint32_t *size)
{
	struct nodes *nodes = parser->nodes;
	char *out;

	if (!nodes->unescaped && !(nodes->unescaped = malloc(parser->length)))
		return NULL;
	*text = out = nodes->unescaped + parser->unescaped_length;
	while (at && *at != '"') {
		size_t length = (size_t)(skip_plain(at) - at);

		if (*at == '\\') {
			at = read_escape(parser, at, &out);
			continue;
		}
		if ((unsigned char)*at >= 0x80)
			length = utf8_length(at);
		if (length == 0)
			return fail(parser, at, "a control character, or no UTF-8, in a string");
		out = mempcpy(out, at, length);
		at += length;
	}
	*size = (uint32_t)(out - *text);
	parser->unescaped_length += *size;
	return at ? at + 1 : NULL;
}

static inline const char *read_string(struct parser *parser, const char *at, const char **text,
				      uint32_t *size)
{
	const char *end = skip_plain(++at);

	if (*end != '"')
		return read_rare_string(parser, at, text, size);
	*text = at;
	*size = (uint32_t)(end - at);
	return end + 1;
}

static const char *read_digits(struct parser *parser, const char *at)
{
	if (!is_digit(*at))
		return fail(parser, at, "a digit is missing");
	while (is_digit(*at))
		at++;
	return at;
}

/* `at` is past its whole part. */
static const char *read_real(struct parser *parser, const char *start, const char *at,
			     struct node *node)
{
	if (*at == '.')
		at = read_digits(parser, at + 1);
	if (at && (*at == 'e' || *at == 'E'))
		at = read_digits(parser, at + 1 + (at[1] == '+' || at[1] == '-'));
	node->text = start;
	node->size = at ? (uint32_t)(at - start) : 0;
	node->type = NODE_REAL;
	return at;
}

static inline const char *read_number(struct parser *parser, const char *start, struct node *node)
{
	bool negative = *start == '-';
	const char *digits = start + negative, *at = digits;
	uint64_t size = 0;

	if (*at == '0')
		at++;
	else
		for (; is_digit(*at); at++)
			size = 10 * size + (uint64_t)(*at - '0');
	if (at == digits)
		return fail(parser, at, "a value is missing");
	if (*at == '.' || *at == 'e' || *at == 'E')
		return read_real(parser, start, at, node);
	/* Nineteen digits cannot wrap. */
	if (at - digits > 19 || size > (uint64_t)INT64_MAX + negative)
		return fail(parser, start, "too big integer");
	node->integer = (int64_t)(negative ? 0 - size : size);
	node->type = NODE_INTEGER;
	return at;
}

static inline const char *read_word(struct parser *parser, const char *at, const char *word,
				    enum node_type type, struct node *node)
{
	node->type = type;
	if (memcmp(at, word, strlen(word)) != 0)
		return fail(parser, at, "a value is missing");
	return at + strlen(word);
}

static inline const char *read_scalar(struct parser *parser, const char *at, struct node *node)
{
	switch (*at) {
	case '"':
		node->type = NODE_STRING;
		return read_string(parser, at, &node->text, &node->size);
	case 'n':
		return read_word(parser, at, "null", NODE_NULL, node);
	case 't':
		return read_word(parser, at, "true", NODE_TRUE, node);
	case 'f':
		return read_word(parser, at, "false", NODE_FALSE, node);
	default:
		return read_number(parser, at, node);
	}
}

static inline const char *read_key(struct parser *parser, const char *at, struct node *node)
{
	uint32_t length;

	at = *at == '"' ? read_string(parser, at, &node->key, &length)
			: fail(parser, at, "a key is missing");
	if (!at)
		return NULL;
	node->key_length = length;
	at = skip_space(at);
	return *at == ':' ? skip_space(at + 1) : fail(parser, at, "a colon is missing");
}

/* It may move the nodes before it. */
static inline bool add_node(struct parser *parser, const struct node *node)
{
	if (!GROW(parser->nodes->root, parser->capacity, parser->count + 1))
		return false;
	parser->nodes->root[parser->count++] = *node;
	return true;
}

static const char *read_list(struct parser *parser, const char *at, struct node list,
			     unsigned depth);

/* An item, or a member from its key on. */
static inline const char *read_entry(struct parser *parser, const char *at, bool has_key,
				     unsigned depth)
{
	struct node node = { 0 };

	if (has_key && !(at = read_key(parser, at, &node)))
		return NULL;
	if (*at == '{' || *at == '[')
		return read_list(parser, at, node, depth + 1);
	at = read_scalar(parser, at, &node);
	return at && add_node(parser, &node) ? at : NULL;
}

/* An array or an object. `list` has its key. */
static const char *read_list(struct parser *parser, const char *at, struct node list,
			     unsigned depth)
{
	bool is_object = *at == '{', more;
	char closer = is_object ? '}' : ']';
	size_t first = parser->count;

	if (depth > NODES_DEPTH_MAX)
		return fail(parser, at, "nesting that is too deep");
	if (!add_node(parser, &list))
		return NULL;
	at = skip_space(at + 1);
	for (more = *at != closer; more; at = more ? skip_space(at + 1) : at) {
		bool left_out = !is_object && parser->hollow && *at == '{';
		size_t before = parser->count;

		at = read_entry(parser, at, is_object, depth);
		if (!at)
			return NULL;
		if (left_out)
			parser->count = before;
		list.count += !left_out;
		at = skip_space(at);
		more = *at == ',';
	}
	list.type = is_object ? NODE_OBJECT : NODE_ARRAY;
	list.size = (uint32_t)(parser->count - first);
	parser->nodes->root[first] = list;
	return *at == closer ? at + 1 : fail(parser, at, "a comma or a bracket is missing");
}

static int explain(const struct parser *parser, struct error *error)
{
	size_t offset;

	if (!parser->fault)
		return error_no_memory(error);
	offset = (size_t)(parser->fault_at - parser->nodes->text);
	if (offset == parser->length)
		return error_set(error, -EBADMSG, "not JSON: it ends too soon");
	return error_set(error, -EBADMSG, "not JSON: %s at byte %zu", parser->fault, offset + 1);
}

int nodes_parse(struct nodes *nodes, const char *json, size_t length, bool hollow,
		struct error *error)
{
	struct parser parser = { nodes, .hollow = hollow };
	size_t likely_nodes = hollow ? 1 : 1 + length / USUAL_NODE_BYTES;
	const char *at;

	*nodes = (struct nodes){ 0 };
	if (length > CGPERF_DOCUMENT_MAX)
		return error_set(error, -EMSGSIZE, "a document is over the limit of %d MiB",
				 CGPERF_DOCUMENT_MAX >> 20);
	if (length >= 3 && memcmp(json, BYTE_ORDER_MARK, 3) == 0) {
		json += 3;
		length -= 3;
	}
	parser.length = length;
	nodes->text = malloc(length + PADDING);
	if (!nodes->text || !GROW(nodes->root, parser.capacity, likely_nodes))
		return error_no_memory(error);
	memset(mempcpy(nodes->text, length ? json : "", length), 0, PADDING);

	at = skip_space(nodes->text);
	at = *at == '{' || *at == '[' ? read_list(&parser, at, (struct node){ 0 }, 1)
				      : fail(&parser, at, "an object is missing");
	if (at && skip_space(at) != nodes->text + length)
		at = fail(&parser, skip_space(at), "text after the end");
	if (!at)
		return explain(&parser, error);
	return nodes->root->type == NODE_OBJECT ? 0
						: error_set(error, -EBADMSG, "not a JSON object");
}

void nodes_clear(struct nodes *nodes)
{
	free(nodes->root);
	free(nodes->text);
	free(nodes->unescaped);
	*nodes = (struct nodes){ 0 };
}

bool node_to_u64(const struct node *node, uint64_t *number)
{
	char digits[sizeof("18446744073709551615")] = "";

	if (node_is(node, NODE_INTEGER) && node->integer >= 0) {
		*number = (uint64_t)node->integer;
		return true;
	}
	return node_is(node, NODE_STRING) && node->size < sizeof(digits) &&
	       number_parse(memcpy(digits, node->text, node->size), 10, number) == 0;
}

/* Fifteen digits and their power of ten are both exact, so one division rounds as strtod() does. */
static bool convert_short_real(const struct node *node, double *number)
{
	double power = 1;
	bool fraction = false;
	int64_t digits = 0;

	if (node->size > 16)
		return false;
	for (const char *at = node->text; at < node->text + node->size; at++) {
		if (*at == '.') {
			fraction = true;
		} else if (is_digit(*at)) {
			digits = 10 * digits + (*at - '0');
			power *= fraction ? 10 : 1;
		} else {
			return false;
		}
	}
	*number = (double)digits / power;
	return true;
}

/* The caller's locale may have a decimal comma. */
static double convert_real(const struct node *node)
{
	locale_t plain;
	double number;

	if (convert_short_real(node, &number))
		return number;
	plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	if (!plain)
		return NAN;
	number = strtod_l(node->text, NULL, plain);
	freelocale(plain);
	return number;
}

bool node_to_double(const struct node *node, double *number)
{
	double value = node_is(node, NODE_INTEGER) ? (double)node->integer
		       : node_is(node, NODE_REAL)  ? convert_real(node)
						   : NAN;

	if (isfinite(value))
		*number = value;
	return isfinite(value);
}

uint64_t object_u64(const struct node *object, const char *key)
{
	uint64_t number = 0;

	node_to_u64(node_get(object, key), &number);
	return number;
}

double object_double(const struct node *object, const char *key, double fallback)
{
	node_to_double(node_get(object, key), &fallback);
	return fallback;
}
