/* SPDX-License-Identifier: MIT */
/* Stands in for libFuzzer in `make check`: gives fuzz-NAME each file in tests/fuzz/corpus/NAME. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#include "common/util.h"
#include "fuzz.h"

static void replay(const char *path)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	auto_free uint8_t *data = NULL;
	struct stat status;

	if (fd < 0 || fstat(fd, &status) < 0)
		err(EXIT_FAILURE, "%s", path);
	data = malloc(MAX(status.st_size, 1));
	if (!data || read(fd, data, status.st_size) != status.st_size)
		err(EXIT_FAILURE, "%s", path);
	fprintf(stderr, "%s\n", path);
	LLVMFuzzerTestOneInput(data, status.st_size);
}

int main(void)
{
	auto_free char *pattern = NULL;
	glob_t files;

	if (asprintf(&pattern, "%s/tests/fuzz/corpus/%s/*", getenv("srcdir") ?: ".",
		     program_invocation_short_name + strlen("fuzz-")) < 0)
		return EXIT_FAILURE;
	if (glob(pattern, 0, NULL, &files) != 0)
		errx(EXIT_FAILURE, "nothing matches %s", pattern);
	for (size_t i = 0; i < files.gl_pathc; i++)
		replay(files.gl_pathv[i]);
	globfree(&files);
	return EXIT_SUCCESS;
}
