/* SPDX-License-Identifier: MIT */
/* The input is read as a config file, as a serialized config, and as flags, one on each line. */
#include <assert.h>

#include "../fixtures/fuzz.h"
#include "config/entry.h"

/* What one process accepts, the other must accept and understand alike. */
static void check_round_trip(const struct config *config)
{
	auto_free char *text = config_serialize(config), *again = NULL;
	CLEANUP(config_free) struct config *copy = NULL;
	int r = config_deserialize(text, &copy, NULL);

	assert(r == 0);
	again = config_serialize(copy);
	assert(streq(text, again));
	assert(copy->interval_ns == config->interval_ns && copy->history_ns == config->history_ns);
	assert(copy->history_bytes == config->history_bytes);
	assert(config->interval_ns >= 10 * NS_PER_MS && strlen(config->socket) <= 107);
}

static void as_file(const char *data, size_t size)
{
	CLEANUP(config_free) struct config *config = config_new();
	struct error error = { "" };
	int r = config_read_text(config, "file", data, size, &error);

	if (r == 0)
		check_round_trip(config);
	else
		assert(r == -EINVAL && skip_prefix(error.text, "file:"));
}

static void as_serialized(const char *text)
{
	CLEANUP(config_free) struct config *config = NULL;

	if (config_deserialize(text, &config, NULL) == 0)
		check_round_trip(config);
}

/* With --help, no file is opened, whatever --config says. */
static void as_flags(char *text)
{
	CLEANUP(config_free) struct config *config = NULL;
	char *argv[64] = { "cgperfd", "--help" };
	struct error error = { "" };
	size_t argc = 2;

	while (text && *text && argc < ARRAY_SIZE(argv))
		argv[argc++] = strsep(&text, "\n");
	if (config_load((int)argc, argv, &config, &error) == 0)
		check_round_trip(config);
	else
		assert(error.text[0]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *text = strndup((const char *)data, size);

	as_file((const char *)data, size);
	as_serialized(text);
	as_flags(text);
	return 0;
}
