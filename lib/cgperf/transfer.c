/* SPDX-License-Identifier: MIT */
#include "cgperf/transfer.h"

#include "cgperf/nodes.h"
#include "common/duration.h"
#include "common/escape.h"

#define HTTP_OK 200
#define RECEIVE_SIZE (256L * 1024)

struct transfer {
	const struct cgperf_client *client;
	struct response *response; /* of the client's responder; then libcurl is not used */
	CURLM *multi;
	CURL *easy;
	char curl_error[CURL_ERROR_SIZE];
	bool done;
	CURLcode result;
	int receive_error;

	uint64_t allowed_ns;
	uint64_t
		overdue_ns; /* 0 until the caller asks for the next line: its delays are not ours */

	/* Lines before `start` were handed out, and there is no newline from there to `scanned`. */
	char *bytes;
	size_t start, scanned, length, capacity;
};

static size_t receive(char *data, UNUSED size_t one, size_t size, void *userdata)
{
	struct transfer *transfer = userdata;

	if (!GROW(transfer->bytes, transfer->capacity, transfer->length + size + 1)) {
		transfer->receive_error = -ENOMEM;
		return 0;
	}
	memcpy(transfer->bytes + transfer->length, data, size);
	transfer->length += size;
	return size;
}

static bool configure(struct transfer *transfer, const char *url)
{
	const struct cgperf_client *client = transfer->client;
	CURL *easy = transfer->easy;

	return !curl_easy_setopt(easy, CURLOPT_URL, url) &&
	       !curl_easy_setopt(easy, CURLOPT_UNIX_SOCKET_PATH, client->socket_path) &&
	       !curl_easy_setopt(easy, CURLOPT_PROXY, client->local ? "" : NULL) &&
	       !curl_easy_setopt(easy, CURLOPT_USERNAME, client->user) &&
	       !curl_easy_setopt(easy, CURLOPT_PASSWORD, client->password) &&
	       !curl_easy_setopt(easy, CURLOPT_USERAGENT, "libcgperf/" PACKAGE_VERSION) &&
	       !curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L) &&
	       !curl_easy_setopt(easy, CURLOPT_BUFFERSIZE, RECEIVE_SIZE) &&
	       !curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, transfer->curl_error) &&
	       !curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, receive) &&
	       !curl_easy_setopt(easy, CURLOPT_WRITEDATA, transfer) &&
	       !curl_multi_add_handle(transfer->multi, easy);
}

/* A refusal can start with the parameter as it was sent. The caller knows it unencoded. */
static int quote_refusal(const char *why, int code, struct error *error)
{
	size_t length = strcspn(why, " ");
	auto_free char *parameter = strndup(why, length);

	if (!parameter || !strchr(parameter, '=') || why[length - 1] != ':')
		return error_set(error, code, "%s", why);
	for (char *plus = parameter; (plus = strchr(plus, '+'));)
		*plus = ' ';
	if (unescape_name(parameter) < 0)
		return error_set(error, code, "%s", why);
	return error_set(error, code, "%s%s", parameter, why + length);
}

static int ask_daemon(struct transfer *transfer, const char *url, struct error *error)
{
	transfer->multi = curl_multi_init();
	transfer->easy = curl_easy_init();
	return transfer->multi && transfer->easy && configure(transfer, url)
		       ? 0
		       : error_no_memory(error);
}

static int ask_responder(struct transfer *transfer, const char *url, struct error *error)
{
	struct responder *responder = transfer->client->responder;
	struct error why;
	int r = responder->start(responder, url + strlen(LOCAL_URL), &transfer->response, &why);

	return r < 0 ? quote_refusal(why.text, r, error) : 0;
}

int transfer_start(const struct cgperf_client *client, const char *route, const char *const *query,
		   uint64_t patience_ns, struct transfer **transfer, struct error *error)
{
	CLEANUP(transfer_free) struct transfer *made = NULL;
	auto_free char *url = NULL;
	int r = client_url(client, route, query, &url, error);

	if (r < 0)
		return r;
	made = calloc(1, sizeof(*made));
	if (!made)
		return error_no_memory(error);
	made->client = client;
	made->allowed_ns = client->timeout_ns + MIN(patience_ns, NEVER / 4);
	r = client->responder ? ask_responder(made, url, error) : ask_daemon(made, url, error);
	if (r == 0)
		*transfer = TAKE(made);
	return r;
}

void transfer_free(struct transfer *transfer)
{
	if (!transfer)
		return;
	if (transfer->response)
		transfer->client->responder->end(transfer->response);
	if (transfer->multi && transfer->easy)
		curl_multi_remove_handle(transfer->multi, transfer->easy);
	curl_easy_cleanup(transfer->easy);
	curl_multi_cleanup(transfer->multi);
	free(transfer->bytes);
	free(transfer);
}

static long get_info(const struct transfer *transfer, CURLINFO what)
{
	long value = 0;

	curl_easy_getinfo(transfer->easy, what, &value);
	return value;
}

static int explain_no_connection(const struct transfer *transfer, struct error *error)
{
	const struct cgperf_client *client = transfer->client;
	int reported = (int)get_info(transfer, CURLINFO_OS_ERRNO), cause = reported ?: ECONNREFUSED;
	bool denied = cause == EACCES || cause == EPERM;
	const char *cure = "is cgperfd running? Try `systemctl start cgperfd`";
	char buffer[128];

	if (!client->socket_path)
		cure = "is cgperfd running there, with `listen` set?";
	else if (denied)
		cure = "run as root, or join the socket's group, normally cgperf";
	else if (!reported) /* something listens, but libcurl found the socket hung up */
		cure = "it is the plain_socket, or too many clients are waiting to connect";
	return error_set(error, denied ? -EACCES : -ECONNREFUSED, "cannot connect to %s: %s (%s)",
			 client_address(client), strerror_r(cause, buffer, sizeof(buffer)), cure);
}

static int explain_break(const struct transfer *transfer, struct error *error)
{
	if (transfer->receive_error)
		return error_no_memory(error);
	if (transfer->result == CURLE_COULDNT_CONNECT)
		return explain_no_connection(transfer, error);
	if (transfer->result == CURLE_UNSUPPORTED_PROTOCOL)
		return error_set(error, -EPROTO, "%s does not speak HTTP (is it the plain_socket?)",
				 client_address(transfer->client));
	return error_set(error, -ECONNRESET, "the connection to %s failed: %s",
			 client_address(transfer->client),
			 *transfer->curl_error ? transfer->curl_error
					       : curl_easy_strerror(transfer->result));
}

static int errno_from_http(long status)
{
	switch (status) {
	case 400:
	case 414:
		return -EINVAL;
	case 401:
	case 403:
		return -EPERM;
	case 404:
		return -ENOENT;
	case 429:
	case 503:
		return -EBUSY;
	case 501:
		return -EOPNOTSUPP;
	default:
		return -EIO;
	}
}

static int explain_refusal(const struct transfer *transfer, long status, struct error *error)
{
	auto_free char *why = NULL;
	auto_nodes struct nodes nodes;

	if (nodes_parse(&nodes, transfer->bytes, transfer->length, true, NULL) == 0) {
		const struct node *text = node_get(nodes.root, "error");

		why = node_is(text, NODE_STRING) ? strndup(text->text, text->size) : NULL;
	}
	if (why)
		return quote_refusal(why, errno_from_http(status), error);
	return error_set(error, errno_from_http(status), "%s answered with HTTP status %ld",
			 client_address(transfer->client), status);
}

static int explain_silence(const struct transfer *transfer, struct error *error)
{
	char allowed[DURATION_TEXT_SIZE];

	return error_set(
		error, -ETIMEDOUT,
		"no answer from %s within %s (cgperfd is stopped or overloaded, or the timeout "
		"is too short for its interval to end)",
		client_address(transfer->client), duration_format(transfer->allowed_ns, allowed));
}

/* What is left without a newline counts only if the reply was complete. */
static bool take_line(struct transfer *transfer, struct line *line)
{
	const char *newline;
	size_t end;

	if (transfer->start == transfer->length)
		return false;
	newline = memchr(transfer->bytes + transfer->scanned, '\n',
			 transfer->length - transfer->scanned);
	end = newline ? (size_t)(newline - transfer->bytes) : transfer->length;
	transfer->scanned = newline ? end + 1 : end;
	if (!newline && (!transfer->done || transfer->result != CURLE_OK))
		return false;
	*line = (struct line){ transfer->bytes + transfer->start, end - transfer->start };
	transfer->start = transfer->scanned;
	return true;
}

/* Returns -EAGAIN if it takes more input to tell. */
static int examine(struct transfer *transfer, struct line *line, struct error *error)
{
	long status = get_info(transfer, CURLINFO_RESPONSE_CODE);

	while (status == HTTP_OK && take_line(transfer, line))
		if (line->length > 0)
			return 1;
	if (transfer->length - transfer->start > CGPERF_DOCUMENT_MAX)
		return error_set(error, -EMSGSIZE, "a reply from %s is over the limit of %d MiB",
				 client_address(transfer->client), CGPERF_DOCUMENT_MAX >> 20);
	if (!transfer->done)
		return -EAGAIN;
	if (transfer->result != CURLE_OK)
		return explain_break(transfer, error);
	return status == HTTP_OK ? 0 : explain_refusal(transfer, status, error);
}

static void drop_old_lines(struct transfer *transfer)
{
	if (transfer->start == 0)
		return;
	transfer->length -= transfer->start;
	transfer->scanned -= transfer->start;
	memmove(transfer->bytes, transfer->bytes + transfer->start, transfer->length);
	transfer->start = 0;
}

static void read_more(struct transfer *transfer, uint64_t until_ns)
{
	uint64_t now = now_ns(CLOCK_MONOTONIC);
	uint64_t wait_ms = until_ns > now ? howmany(until_ns - now, NS_PER_MS) : 0;
	const CURLMsg *message;
	int count;

	drop_old_lines(transfer);
	if (curl_multi_poll(transfer->multi, NULL, 0, (int)MIN(wait_ms, INT_MAX), NULL) ||
	    curl_multi_perform(transfer->multi, &count)) {
		transfer->done = true;
		transfer->result = CURLE_RECV_ERROR;
	}
	message = curl_multi_info_read(transfer->multi, &count);
	if (message && message->msg == CURLMSG_DONE) {
		transfer->done = true;
		transfer->result = message->data.result;
	}
}

static int next_of_responder(struct transfer *transfer, struct line *line, struct error *error)
{
	while (!take_line(transfer, line)) {
		const char *data;
		size_t size;
		int r = transfer->client->responder->next(transfer->response, &data, &size, error);

		if (r <= 0)
			return r;
		drop_old_lines(transfer);
		if (receive((char *)data, 1, size, transfer) != size)
			return error_no_memory(error);
	}
	return 1;
}

int transfer_next(struct transfer *transfer, uint64_t until_ns, struct line *line,
		  struct error *error)
{
	int r;

	if (transfer->response)
		return next_of_responder(transfer, line, error);
	r = examine(transfer, line, error);
	if (!transfer->overdue_ns)
		transfer->overdue_ns = now_ns(CLOCK_MONOTONIC) + transfer->allowed_ns;
	while (r == -EAGAIN) {
		read_more(transfer, MIN(until_ns, transfer->overdue_ns));
		r = examine(transfer, line, error);
		if (r == -EAGAIN && now_ns(CLOCK_MONOTONIC) >= transfer->overdue_ns)
			return explain_silence(transfer, error);
		if (r == -EAGAIN && now_ns(CLOCK_MONOTONIC) >= until_ns)
			return error_set(error, -EAGAIN, "no answer yet");
	}
	transfer->overdue_ns = 0;
	return r;
}

int transfer_document(struct transfer *transfer, uint64_t until_ns, struct line *line,
		      struct error *error)
{
	int r = transfer_next(transfer, until_ns, line, error);

	if (r == 0)
		return error_set(error, -EBADMSG, "the reply from %s is empty",
				 client_address(transfer->client));
	return MIN(r, 0);
}
