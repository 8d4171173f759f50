/* SPDX-License-Identifier: MIT */
#include "names/parser.h"

#include <jansson.h>
#include <signal.h>
#include <sys/wait.h>

#include "helper/privilege.h"
#include "helper/protocol.h"

/* What the parser may ask of malloc() for one file, since `[{},{},...` takes 80 times its size. */
#define ALLOWANCE_BYTES (8 << 20)
#define ALLOWANCE_PER_BYTE 12

/* With the file. The answer is its records, and then the result as an int. */
struct request {
	size_t size;
	enum name_format format;
	char id[NAME_ID_SIZE];
};

static size_t allowance;

static void *allocate(size_t size)
{
	if (size > allowance)
		return NULL;
	allowance -= size;
	return malloc(size);
}

static void send_record(void *socket, const struct name_record *record)
{
	helper_send(*(int *)socket, record, sizeof(*record), &(struct helper_fds){ 0 });
}

static int parse_file(int socket, int file, const struct request *request)
{
	auto_free char *text = malloc(request->size + 1);
	ssize_t size = text ? read(file, text, request->size) : -1;

	if (size < 0)
		return -errno;
	allowance = ALLOWANCE_BYTES + ALLOWANCE_PER_BYTE * (size_t)size;
	return format_parse(request->format, text, (size_t)size, request->id,
			    &(struct record_sink){ send_record, &socket });
}

static void serve(int socket, UNUSED void *userdata)
{
	struct request request;
	struct helper_fds fds;

	if (privilege_drop_rest(false, NULL) < 0)
		return;
	json_set_alloc_funcs(allocate, free);
	while (helper_receive(socket, &request, sizeof(request), &fds) > 0 && fds.count == 1) {
		int r = parse_file(socket, fds.fds[0], &request);

		helper_fds_close(&fds);
		helper_send(socket, &r, sizeof(r), &fds);
	}
}

/* The parser is not trusted. Fails with -EPIPE if it is of no further use. */
static int take_answer(int socket, const struct record_sink *sink)
{
	for (size_t i = 0; i <= NAME_IDS_MAX; i++) {
		union {
			struct name_record record;
			int result;
		} answer;
		struct helper_fds fds;
		ssize_t size = helper_receive(socket, &answer, sizeof(answer), &fds);

		helper_fds_close(&fds);
		if (size == sizeof(answer.result))
			return answer.result ? -EBADMSG : 0;
		if (size != sizeof(answer.record) || !name_record_is_sound(&answer.record))
			break;
		sink->take(sink->userdata, &answer.record);
	}
	return -EPIPE;
}

int parser_run(struct parser *parser, int file, size_t size, enum name_format format,
	       const char *id, const struct record_sink *sink)
{
	struct request request;
	int r;

	if (!parser->pid) {
		parser->socket = child_start("cgperfd-parse", serve, NULL, &parser->pid);
		if (parser->socket < 0)
			return -EAGAIN;
	}
	memset(&request, 0, sizeof(request));
	request.size = size;
	request.format = format;
	snprintf(request.id, sizeof(request.id), "%s", id);
	r = helper_send(parser->socket, &request, sizeof(request),
			&(struct helper_fds){ { file }, 1 });
	r = r < 0 ? -EPIPE : take_answer(parser->socket, sink);
	if (r == -EPIPE)
		parser_stop(parser);
	return r;
}

void parser_stop(struct parser *parser)
{
	if (!parser->pid)
		return;
	kill(parser->pid, SIGKILL);
	waitpid(parser->pid, NULL, 0);
	close(parser->socket);
	parser->pid = 0;
}
