/* SPDX-License-Identifier: MIT */
/*
 * Prints the five cgroups that used the most CPU time in each of the next three intervals.
 *
 *     cc -o busiest busiest.c $(pkg-config --cflags --libs libcgperf)
 */
#include <cgperf.h>
#include <inttypes.h>
#include <stdio.h>

static void print_snapshot(const struct cgperf_snapshot *snapshot)
{
	const struct cgperf_row *row;
	uint64_t ns;

	printf("interval %" PRIu64 "\n", cgperf_snapshot_seq(snapshot));
	for (size_t i = 0; (row = cgperf_snapshot_row(snapshot, i)); i++)
		if (cgperf_row_count(row, CGPERF_SELF, "cpu_clock", &ns) == 0)
			printf("%14" PRIu64 " ns  %s\n", ns, cgperf_row_cgroup(row));
}

int main(void)
{
	const char *query[] = { "top=5", "by=cpu_clock", NULL };
	struct cgperf_client *client = NULL;
	struct cgperf_stream *stream = NULL;
	struct cgperf_snapshot *snapshot;
	struct cgperf_error error;
	int r = cgperf_client_new(NULL, &client, &error);

	if (r == 0)
		r = cgperf_open_stream(client, query, &stream, &error);
	for (int i = 0; r >= 0 && i < 3; i++) {
		r = cgperf_stream_next(stream, -1, &snapshot, &error);
		if (r > 0) {
			print_snapshot(snapshot);
			cgperf_snapshot_free(snapshot);
		}
	}
	if (r < 0)
		fprintf(stderr, "busiest: %s\n", error.text);
	cgperf_stream_free(stream);
	cgperf_client_free(client);
	return r < 0;
}
