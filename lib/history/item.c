/* SPDX-License-Identifier: MIT */
#include "history/item.h"

#include <errno.h>

_Static_assert((int)BEHIND_GONE < (int)SLOT_ROOT, "no cgroup's slot is one of these");

/* Short when `number` is near `base`, or is 0. */
static uint8_t *put_near(uint8_t *end, uint64_t number, uint64_t base)
{
	if (number == 0)
		return put_varint(end, 0);
	return put_varint(end, number >= base ? 2 * (number - base) + 1 : 2 * (base - number));
}

static uint8_t *put_amount(uint8_t *end, const struct amount *amount, uint64_t time_ns)
{
	if (amount->value == amount->raw && amount->enabled_ns == time_ns &&
	    amount->running_ns == time_ns)
		return put_varint(end, amount->value == time_ns ? AMOUNT_IS_TIME
								: AMOUNT_PLAIN + amount->value);
	end = put_varint(put_varint(end, AMOUNT_IN_FULL), amount->value);
	end = put_near(end, amount->raw, amount->value);
	end = put_near(end, amount->enabled_ns, time_ns);
	return put_near(end, amount->running_ns, amount->enabled_ns);
}

/* Makes room for an item with `more` bytes after its first number, and writes that. */
static uint8_t *start_item(struct bytes *items, unsigned kind, uint32_t slot, size_t more)
{
	uint8_t *end = bytes_reserve(items, VARINT_SIZE_MAX + more);

	return end ? put_varint(end, (uint64_t)slot << ITEM_KIND_BITS | kind) : NULL;
}

int items_put_change(struct bytes *items, const struct change *change)
{
	bool named = change->kind == CHANGE_ADDED || change->kind == CHANGE_RENAMED;
	size_t name_size = named ? strlen(change->name) + 1 : 0;
	uint8_t *end =
		start_item(items, change->kind, change->slot, 2 * VARINT_SIZE_MAX + name_size);

	if (!end)
		return -ENOMEM;
	if (change->kind == CHANGE_ADDED)
		end = put_varint(put_varint(end, change->parent_slot), change->id);
	if (change->kind == CHANGE_FOLDED)
		end = put_varint(end, change->folded);
	return bytes_finish(items, named ? mempcpy(end, change->name, name_size) : end);
}

int block_put_totals(struct block *block, uint32_t slot, const uint64_t *totals)
{
	size_t count = block->columns->count;
	uint8_t *end = start_item(&block->items, ITEM_TOTALS, slot, count * VARINT_SIZE_MAX);

	if (!end)
		return -ENOMEM;
	for (size_t i = 0; i < count; i++)
		end = put_varint(end, totals[i]);
	return bytes_finish(&block->items, end);
}

int block_put_process(struct block *block, const struct process_time *process)
{
	size_t length = strnlen(process->comm, COMM_SIZE - 1);
	uint8_t *end = start_item(&block->items, ITEM_PROCESS, process->slot,
				  5 * VARINT_SIZE_MAX + COMM_SIZE);

	if (!end)
		return -ENOMEM;
	end = put_varint(put_varint(put_varint(end, MIN(process->ns, COUNT_MAX)), process->exits),
			 process->pid);
	if (process->pid)
		end = put_varint(put_varint(end, process->ppid), process->start_ns);
	return bytes_finish(&block->items, put_varint(mempcpy(end, process->comm, length), '\0'));
}

int block_put_move(struct block *block, uint32_t slot, uint32_t spare_slot)
{
	uint8_t *end = start_item(&block->items, ITEM_MOVED, slot, VARINT_SIZE_MAX);

	return end ? bytes_finish(&block->items, put_varint(end, spare_slot)) : -ENOMEM;
}

int block_put_folding(struct block *block, uint32_t slot, struct folding folding)
{
	uint8_t *end = start_item(&block->items, ITEM_FOLDED, slot, 2 * VARINT_SIZE_MAX);

	if (!end)
		return -ENOMEM;
	return bytes_finish(&block->items,
			    put_varint(put_varint(end, folding.untracked), folding.gone));
}

int block_put_counts(struct block *block, uint32_t step, uint64_t time_ns,
		     const struct amount *amounts)
{
	uint8_t *end = start_item(&block->items, ITEM_COUNTS, step,
				  (1 + 5 * block->stored_count) * VARINT_SIZE_MAX);

	if (!end)
		return -ENOMEM;
	end = put_varint(end, time_ns);
	for (size_t i = 0; i < block->stored_count; i++)
		end = put_amount(end, &amounts[block->stored[i]], time_ns);
	return bytes_finish(&block->items, end);
}

int block_put_blame(struct block *block, const struct blame *blame, const char *gone)
{
	size_t path_size = gone ? strlen(gone) + 1 : 0;
	uint8_t *end = start_item(&block->items, ITEM_BLAME, 0, 2 * VARINT_SIZE_MAX + path_size);

	if (!end)
		return -ENOMEM;
	end = put_varint(end, blame->ns);
	if (gone)
		return bytes_finish(&block->items,
				    mempcpy(put_varint(end, BEHIND_GONE), gone, path_size));
	return bytes_finish(&block->items,
			   put_varint(end, blame->kind == HOLDER_IDLE ? BEHIND_IDLE
							       : blame->holder_slot ?: BEHIND_UNKNOWN));
}

static uint64_t get_near(struct scanner *scanner, uint64_t base)
{
	uint64_t code = get_varint(scanner, UINT64_MAX);
	uint64_t number = code == 0 ? 0 : code & 1 ? base + code / 2 : base - code / 2;

	scanner->damaged |= number > COUNT_MAX;
	return number;
}

static inline struct amount get_amount(struct scanner *scanner, uint64_t time_ns)
{
	uint64_t code = get_varint(scanner, AMOUNT_PLAIN + COUNT_MAX);
	uint64_t count = code == AMOUNT_IS_TIME ? time_ns : code - AMOUNT_PLAIN;
	struct amount amount = { count, count, time_ns, time_ns };

	if (code == AMOUNT_IN_FULL) {
		amount.value = get_varint(scanner, COUNT_MAX);
		amount.raw = get_near(scanner, amount.value);
		amount.enabled_ns = get_near(scanner, time_ns);
		amount.running_ns = get_near(scanner, amount.enabled_ns);
	}
	return amount;
}

static void get_blame(struct scanner *scanner, struct item *item)
{
	uint64_t ns = get_varint(scanner, COUNT_MAX);
	uint32_t holder = (uint32_t)get_varint(scanner, SLOTS_MAX - 1);

	item->blame = (struct blame){ .ns = ns, .holder_slot = holder >= SLOT_ROOT ? holder : 0 };
	if (holder < BEHIND_GONE)
		item->blame.kind = holder == BEHIND_IDLE ? HOLDER_IDLE : HOLDER_UNKNOWN;
	item->change.name = holder == BEHIND_GONE ? get_text(scanner) : NULL;
}

static void get_process(struct scanner *scanner, struct process_time *process)
{
	*process = (struct process_time){ .ns = get_varint(scanner, COUNT_MAX) };
	process->exits = (uint32_t)get_varint(scanner, UINT32_MAX);
	process->pid = (uint32_t)get_varint(scanner, UINT32_MAX);
	if (process->pid) {
		process->ppid = (uint32_t)get_varint(scanner, UINT32_MAX);
		process->start_ns = get_varint(scanner, UINT64_MAX);
	}
	scanner->damaged |= !memccpy(process->comm, get_text(scanner), '\0', COMM_SIZE);
}

int block_read_item(const struct block *block, struct position *position, size_t end,
		    struct item *item)
{
	struct scanner scanner;
	uint64_t head;

	if (position->offset >= end || end > block->items.size)
		return -EBADMSG;
	scanner = (struct scanner){ block->items.data + position->offset, block->items.data + end,
				    false };
	head = get_varint(&scanner, (SLOTS_MAX << ITEM_KIND_BITS) - 1);
	item->kind = head % (1 << ITEM_KIND_BITS);
	item->change.slot = (uint32_t)(head >> ITEM_KIND_BITS);

	if (item->kind == ITEM_COUNTS || item->kind == ITEM_BLAME)
		item->change.slot = position->slot += item->change.slot;

	switch (item->kind) {
	case CHANGE_ADDED:
		item->change.parent_slot = (uint32_t)get_varint(&scanner, SLOTS_MAX - 1);
		item->change.id = get_varint(&scanner, UINT64_MAX);
		/* fallthrough */
	case CHANGE_RENAMED:
		item->change.name = get_text(&scanner);
		scanner.damaged |= strchr(item->change.name, '/') != NULL;
		break;
	case CHANGE_FOLDED:
		item->change.folded = (uint32_t)get_varint(&scanner, UINT32_MAX);
		break;
	case CHANGE_REMOVED:
	case CHANGE_DROPPED:
		break;
	case ITEM_TOTALS:
		for (size_t i = 0; i < block->columns->count; i++)
			item->totals[i] = get_varint(&scanner, COUNT_MAX);
		break;
	case ITEM_COUNTS:
		item->time_ns = get_varint(&scanner, COUNT_MAX);
		for (size_t i = 0; i < block->stored_count; i++)
			item->amounts[block->stored[i]] = get_amount(&scanner, item->time_ns);
		break;
	case ITEM_BLAME:
		get_blame(&scanner, item);
		break;
	case ITEM_PROCESS:
		get_process(&scanner, &item->process);
		break;
	case ITEM_MOVED:
		item->spare_slot = (uint32_t)get_varint(&scanner, SLOTS_MAX - 1);
		break;
	case ITEM_FOLDED:
		item->folding.untracked = (uint32_t)get_varint(&scanner, UINT32_MAX);
		item->folding.gone = (uint32_t)get_varint(&scanner, UINT32_MAX);
		break;
	default:
		return -EBADMSG;
	}
	position->offset = (size_t)(scanner.next - block->items.data);
	return scanner.damaged ? -EBADMSG : 0;
}
