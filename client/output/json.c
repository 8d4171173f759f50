/* SPDX-License-Identifier: MIT */
#include "output/json.h"

#include <math.h>

#include "util/terminal.h"

#define REAL_DIGITS 13 /* enough for a time in ms since the epoch */

json_t *pack_whole(double value)
{
	return value < 0x1p63 ? json_integer((json_int_t)value) : json_null();
}

json_t *pack_real(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *pack_text(const char *text)
{
	return text && *text ? json_string(text) ?: json_null() : json_null();
}

static json_t *with_nonzero(json_t *object, const char *key, uint64_t value)
{
	return value ? document_with(object, key, pack_whole((double)value)) : object;
}

json_t *with_span(json_t *object, const struct cgperf_snapshot *span)
{
	object = document_with(object, "first_seq",
			       pack_whole((double)cgperf_snapshot_first_seq(span)));
	object = document_with(object, "seq", pack_whole((double)cgperf_snapshot_seq(span)));
	object = document_with(object, "time", pack_real(cgperf_snapshot_time(span)));
	object = document_with(object, "interval_ns",
			       pack_whole((double)cgperf_snapshot_interval_ns(span)));
	if (cgperf_snapshot_start_time(span) > 0)
		object = document_with(object, "start_time",
				       pack_real(cgperf_snapshot_start_time(span)));
	object = with_nonzero(object, "missing_ns", cgperf_snapshot_missing_ns(span));
	return with_nonzero(object, "resolution_ns", cgperf_snapshot_resolution_ns(span));
}

int print_packed(FILE *out, json_t *root)
{
	auto_free char *text =
		root ? json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(REAL_DIGITS)) : NULL;

	json_decref(root);
	if (!text)
		return complain_no_memory();
	print_json(out, text);
	return 0;
}
