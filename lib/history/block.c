/* SPDX-License-Identifier: MIT */
/*
 * Numbers take seven bits to a byte, the lowest first. An item starts with its slot times 16
 * plus its kind, and goes on:
 *
 *   added     the parent's slot, the id, and the name with its NUL
 *   renamed   the name with its NUL
 *   folded    their number
 *   totals    one for each column
 *   process   its time, its exits, its pid, unless that is 0 its parent's pid and its start,
 *             and its name with its NUL
 *   counts    the owner's time, and an amount for each stored column
 *   blame     its time, and the holder's slot; or 0 for idle, 1 for unknown, or 2 and a path
 *
 * Counts come by rising slot, each followed by its blame. So in place of a slot, these two have how
 * far it is past that of the record's last counts.
 *
 * Most amounts are exact, and ran for all of the owner's time. Those are one number: 0 if the count
 * is that time, and otherwise the count plus 2. Any other is 1, and then its four members.
 */
#include "history/block.h"

#include <errno.h>

#define NUMBER_MAX_SIZE 10
#define KIND_BITS 4

enum {
	AMOUNT_IS_TIME,
	AMOUNT_IN_FULL,
	AMOUNT_PLAIN,
};

enum {
	BEHIND_IDLE,
	BEHIND_UNKNOWN,
	BEHIND_GONE,
};

_Static_assert((int)BEHIND_GONE < (int)SLOT_ROOT, "no cgroup's slot is one of these");

struct block *block_new(uint64_t first_seq, struct event_set *columns, size_t counted)
{
	struct block *block = calloc(1, sizeof(*block));

	if (!block)
		return NULL;
	block->references = 1;
	block->first_seq = first_seq;
	block->columns = event_set_ref(columns);
	block->wait_column = -1;
	for (size_t i = 0; i < counted; i++) {
		if (columns->events[i].unsupported[0])
			continue;
		block->stored[block->stored_count++] = (uint8_t)i;
		if (streq(columns->events[i].name, CPU_WAIT_EVENT))
			block->wait_column = (int)i;
	}
	return block;
}

struct block *block_ref(struct block *block)
{
	block->references++;
	return block;
}

void block_unref(struct block *block)
{
	if (!block || --block->references > 0)
		return;
	event_set_unref(block->columns);
	free(block->items.bytes);
	free(block->records);
	free(block);
}

static uint8_t *put(uint8_t *end, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*end++ = (uint8_t)(number | 0x80);
	*end++ = (uint8_t)number;
	return end;
}

/* Short when `number` is near `base`, or is 0. */
static uint8_t *put_near(uint8_t *end, uint64_t number, uint64_t base)
{
	if (number == 0)
		return put(end, 0);
	return put(end, number >= base ? 2 * (number - base) + 1 : 2 * (base - number));
}

static uint8_t *put_amount(uint8_t *end, const struct amount *amount, uint64_t time_ns)
{
	if (amount->value == amount->raw && amount->enabled_ns == time_ns &&
	    amount->running_ns == time_ns)
		return put(end, amount->value == time_ns ? AMOUNT_IS_TIME
							 : AMOUNT_PLAIN + amount->value);
	end = put(put(end, AMOUNT_IN_FULL), amount->value);
	end = put_near(end, amount->raw, amount->value);
	end = put_near(end, amount->enabled_ns, time_ns);
	return put_near(end, amount->running_ns, amount->enabled_ns);
}

/* Makes room for an item with `more` bytes after its first number, and writes that. */
static uint8_t *start_item(struct items *items, unsigned kind, uint32_t slot, size_t more)
{
	if (!GROW(items->bytes, items->capacity, items->size + NUMBER_MAX_SIZE + more))
		return NULL;
	return put(items->bytes + items->size, (uint64_t)slot << KIND_BITS | kind);
}

static int finish_item(struct items *items, const uint8_t *end)
{
	items->size = (size_t)(end - items->bytes);
	return 0;
}

int items_put_change(struct items *items, const struct change *change)
{
	bool named = change->kind == CHANGE_ADDED || change->kind == CHANGE_RENAMED;
	size_t name_size = named ? strlen(change->name) + 1 : 0;
	uint8_t *end = start_item(items, change->kind, change->slot,
				  (size_t)2 * NUMBER_MAX_SIZE + name_size);

	if (!end)
		return -ENOMEM;
	if (change->kind == CHANGE_ADDED)
		end = put(put(end, change->parent_slot), change->id);
	if (change->kind == CHANGE_FOLDED)
		end = put(end, change->folded);
	return finish_item(items, named ? mempcpy(end, change->name, name_size) : end);
}

int block_put_totals(struct block *block, uint32_t slot, const uint64_t *totals)
{
	size_t count = block->columns->count;
	uint8_t *end = start_item(&block->items, ITEM_TOTALS, slot, count * NUMBER_MAX_SIZE);

	if (!end)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		end = put(end, totals[i]);
	return finish_item(&block->items, end);
}

int block_put_process(struct block *block, const struct process_time *process)
{
	size_t length = strnlen(process->comm, COMM_SIZE - 1);
	uint8_t *end = start_item(&block->items, ITEM_PROCESS, process->slot,
				  5 * NUMBER_MAX_SIZE + COMM_SIZE);

	if (!end)
		return -ENOMEM;
	end = put(put(put(end, MIN(process->ns, COUNT_MAX)), process->exits), process->pid);
	if (process->pid)
		end = put(put(end, process->ppid), process->start_ns);
	return finish_item(&block->items, put(mempcpy(end, process->comm, length), '\0'));
}

int block_put_counts(struct block *block, uint32_t step, uint64_t time_ns,
		     const struct amount *amounts)
{
	uint8_t *end = start_item(&block->items, ITEM_COUNTS, step,
				  (1 + 5 * block->stored_count) * NUMBER_MAX_SIZE);

	if (!end)
		return -ENOMEM;
	end = put(end, time_ns);
	for (size_t i = 0; i < block->stored_count; i++)
		end = put_amount(end, &amounts[block->stored[i]], time_ns);
	return finish_item(&block->items, end);
}

int block_put_blame(struct block *block, const struct blame *blame, const char *gone)
{
	size_t path_size = gone ? strlen(gone) + 1 : 0;
	uint8_t *end =
		start_item(&block->items, ITEM_BLAME, 0, (size_t)2 * NUMBER_MAX_SIZE + path_size);

	if (!end)
		return -ENOMEM;
	end = put(end, blame->ns);
	if (gone)
		return finish_item(&block->items, mempcpy(put(end, BEHIND_GONE), gone, path_size));
	return finish_item(&block->items,
			   put(end, blame->kind == HOLDER_IDLE ? BEHIND_IDLE
							       : blame->holder_slot ?: BEHIND_UNKNOWN));
}

/* It remembers a fault, and reads zeros from there, so that an item is checked once. */
struct reader {
	const uint8_t *next, *end;
	bool damaged;
};

static inline uint64_t get(struct reader *reader, uint64_t most)
{
	uint64_t number = 0;

	for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
		uint8_t byte = *reader->next++;

		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte >= 0x80)
			continue;
		if (number > most)
			break;
		return number;
	}
	reader->damaged = true;
	return 0;
}

static uint64_t get_near(struct reader *reader, uint64_t base)
{
	uint64_t code = get(reader, UINT64_MAX);
	uint64_t number = code == 0 ? 0 : code & 1 ? base + code / 2 : base - code / 2;

	reader->damaged |= number > COUNT_MAX;
	return number;
}

static inline struct amount get_amount(struct reader *reader, uint64_t time_ns)
{
	uint64_t code = get(reader, AMOUNT_PLAIN + COUNT_MAX);
	uint64_t count = code == AMOUNT_IS_TIME ? time_ns : code - AMOUNT_PLAIN;
	struct amount amount = { count, count, time_ns, time_ns };

	if (code == AMOUNT_IN_FULL) {
		amount.value = get(reader, COUNT_MAX);
		amount.raw = get_near(reader, amount.value);
		amount.enabled_ns = get_near(reader, time_ns);
		amount.running_ns = get_near(reader, amount.enabled_ns);
	}
	return amount;
}

static char *get_text(struct reader *reader)
{
	const uint8_t *text = reader->next, *nul = memchr(text, 0, (size_t)(reader->end - text));

	reader->damaged |= !nul;
	reader->next = nul ? nul + 1 : reader->end;
	return nul ? (char *)text : "";
}

static void get_blame(struct reader *reader, struct item *item)
{
	uint64_t ns = get(reader, COUNT_MAX);
	uint32_t holder = (uint32_t)get(reader, SLOTS_MAX - 1);

	item->blame = (struct blame){ .ns = ns, .holder_slot = holder >= SLOT_ROOT ? holder : 0 };
	if (holder < BEHIND_GONE)
		item->blame.kind = holder == BEHIND_IDLE ? HOLDER_IDLE : HOLDER_UNKNOWN;
	item->change.name = holder == BEHIND_GONE ? get_text(reader) : NULL;
}

static void get_process(struct reader *reader, struct process_time *process)
{
	*process = (struct process_time){ .ns = get(reader, COUNT_MAX) };
	process->exits = (uint32_t)get(reader, UINT32_MAX);
	process->pid = (uint32_t)get(reader, UINT32_MAX);
	if (process->pid) {
		process->ppid = (uint32_t)get(reader, UINT32_MAX);
		process->start_ns = get(reader, UINT64_MAX);
	}
	reader->damaged |= !memccpy(process->comm, get_text(reader), '\0', COMM_SIZE);
}

int block_read_item(const struct block *block, struct position *position, size_t end,
		    struct item *item)
{
	struct reader reader;
	uint64_t head;

	if (position->offset >= end || end > block->items.size)
		return -EBADMSG;
	reader = (struct reader){ block->items.bytes + position->offset, block->items.bytes + end,
				  false };
	head = get(&reader, (SLOTS_MAX << KIND_BITS) - 1);
	item->kind = head % (1 << KIND_BITS);
	item->change.slot = (uint32_t)(head >> KIND_BITS);

	if (item->kind >= ITEM_COUNTS)
		item->change.slot = position->slot += item->change.slot;

	switch (item->kind) {
	case CHANGE_ADDED:
		item->change.parent_slot = (uint32_t)get(&reader, SLOTS_MAX - 1);
		item->change.id = get(&reader, UINT64_MAX);
		/* fallthrough */
	case CHANGE_RENAMED:
		item->change.name = get_text(&reader);
		reader.damaged |= strchr(item->change.name, '/') != NULL;
		break;
	case CHANGE_FOLDED:
		item->change.folded = (uint32_t)get(&reader, UINT32_MAX);
		break;
	case CHANGE_REMOVED:
	case CHANGE_DROPPED:
		break;
	case ITEM_TOTALS:
		for (size_t i = 0; i < block->columns->count; i++)
			item->totals[i] = get(&reader, COUNT_MAX);
		break;
	case ITEM_COUNTS:
		item->time_ns = get(&reader, COUNT_MAX);
		for (size_t i = 0; i < block->stored_count; i++)
			item->amounts[block->stored[i]] = get_amount(&reader, item->time_ns);
		break;
	case ITEM_BLAME:
		get_blame(&reader, item);
		break;
	case ITEM_PROCESS:
		get_process(&reader, &item->process);
		break;
	default:
		return -EBADMSG;
	}
	position->offset = (size_t)(reader.next - block->items.bytes);
	return reader.damaged ? -EBADMSG : 0;
}
