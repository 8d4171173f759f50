/* SPDX-License-Identifier: MIT */
/* HTTP, by libmicrohttpd. A connection is suspended whenever its client is waiting for us. */
#include <limits.h>
#include <microhttpd.h>
#include <sys/socket.h>

#include "server/gzip.h"
#include "server/private.h"
#include "server/routes.h"

/* Only HTTP/1.0 replies in pieces pass through a buffer of this size. */
#define PIECE_BUFFER_SIZE 4096

/*
 * MHD_USE_NO_THREAD_SAFETY, which versions before 1.0 ignore. Without it, later ones take up a new
 * connection only at their next run, too late to count it or to know which socket it came from.
 */
#define ONE_THREAD (1U << 19)

struct exchange {
	struct MHD_Connection *connection;
	char *target;	   /* as it was sent, until the request has been started */
	struct gzip *gzip; /* if the reply is compressed */
	bool headers_seen, suspended;
};

static struct client *client_of(struct MHD_Connection *connection)
{
	return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

static void suspend(struct client *client)
{
	struct exchange *exchange = client->transport;

	exchange->suspended = true;
	MHD_suspend_connection(exchange->connection);
}

/*
 * The library frees a connection that ended in read_reply() only once all older ones are gone,
 * unless it has a timeout of its own: it looks at those in every run.
 */
static void hasten_cleanup(struct client *client)
{
	struct exchange *exchange = client->transport;

	MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, 1U);
	timer_set_by(client->server->turn, 0);
}

static void wake(struct client *client)
{
	struct exchange *exchange = client->transport;

	/* A dropped client's socket has hung up for good. */
	if (client->state == CLIENT_DROPPED)
		sd_event_source_set_enabled(client->io, SD_EVENT_OFF);
	if (client->state == CLIENT_DROPPED && !exchange->suspended)
		hasten_cleanup(client);
	if (!exchange->suspended)
		return;
	exchange->suspended = false;
	MHD_resume_connection(exchange->connection);
	timer_set_by(client->server->turn, 0);
}

/* The library does not watch a suspended connection. One that is half-closed does not get here. */
static int on_hangup(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
		     void *client)
{
	client_drop(client);
	return 0;
}

static ssize_t read_reply(void *userdata, UNUSED uint64_t position, char *buffer, size_t size)
{
	struct client *client = userdata;
	const struct exchange *exchange = client->transport;
	const char *data = "";
	size_t length;
	ssize_t written;

	if (client->state == CLIENT_DROPPED) {
		hasten_cleanup(client);
		return MHD_CONTENT_READER_END_WITH_ERROR;
	}
	length = reply_pending(client, &data);
	if (client->state != CLIENT_SENDING) {
		suspend(client);
		return 0;
	}
	if (exchange->gzip) {
		written = gzip_write(exchange->gzip, data, &length, buffer, size);
	} else {
		length = MIN(length, size);
		memcpy(buffer, data, length);
		written = (ssize_t)length;
	}
	if (written < 0) {
		hasten_cleanup(client);
		return MHD_CONTENT_READER_END_WITH_ERROR;
	}
	if (length > 0)
		reply_advance(client, length);
	return written ?: MHD_CONTENT_READER_END_OF_STREAM;
}

static bool add_headers(struct MHD_Response *response, const struct client *client)
{
	const struct request *request = &client->request;
	const struct exchange *exchange = client->transport;
	const char *allowed = request->only_head ? "GET" : "GET, HEAD";
	const char *const headers[][2] = {
		{ "Content-Type", request->content_type },
		{ "Content-Encoding", exchange->gzip ? "gzip" : NULL },
		{ "Vary", "Accept-Encoding" },
		{ "Allow", request->status == MHD_HTTP_METHOD_NOT_ALLOWED ? allowed : NULL },
		{ "Retry-After", request->status == MHD_HTTP_TOO_MANY_REQUESTS ? "1" : NULL },
	};

	for (size_t i = 0; i < ARRAY_SIZE(headers); i++)
		if (headers[i][1] &&
		    !MHD_add_response_header(response, headers[i][0], headers[i][1]))
			return false;
	return true;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
	return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* The library copies from our bodies, so that we see progress and can free them at any time. */
static enum MHD_Result queue_reply(struct client *client, struct MHD_Connection *connection)
{
	const struct request *request = &client->request;
	struct exchange *exchange = client->transport;
	size_t length = (request->body ? request->body->length : 0) +
			(request->tail ? request->tail->length : 0);
	struct MHD_Response *response;
	enum MHD_Result result = MHD_NO;
	bool unsized;

	if (!exchange->gzip && gzip_is_accepted(header(connection, "Accept-Encoding")))
		exchange->gzip = gzip_new();
	unsized = request->in_pieces || exchange->gzip;
	response = MHD_create_response_from_callback(unsized ? MHD_SIZE_UNKNOWN : length,
						     unsized ? PIECE_BUFFER_SIZE
							     : MIN(length, CONNECTION_BUFFER_SIZE),
						     read_reply, client, NULL);
	if (!response)
		return MHD_NO;
	/* The library would send a last chunk after the head. This has it close instead. */
	if (unsized && request->only_head)
		MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
	if (add_headers(response, client))
		result = MHD_queue_response(connection, request->status, response);
	MHD_destroy_response(response);
	return result;
}

static int check_request(struct MHD_Connection *connection, const char *method, struct error *error)
{
	const char *length = header(connection, "Content-Length");

	if (!streq(method, MHD_HTTP_METHOD_GET) && !streq(method, MHD_HTTP_METHOD_HEAD))
		return error_set(error, -EROFS, "%.20s is not allowed: every route is GET", method);
	if ((length && !streq(length, "0")) || header(connection, "Transfer-Encoding"))
		return error_set(error, -EINVAL, "a request has no body: parameters go in the URL");
	return 0;
}

/* Called after the headers, at the end of the request, and then until it queues a reply. */
static enum MHD_Result on_request(UNUSED void *userdata, struct MHD_Connection *connection,
				  UNUSED const char *path, const char *method,
				  UNUSED const char *version, UNUSED const char *upload,
				  UNUSED size_t *upload_size, UNUSED void **context)
{
	struct client *client = client_of(connection);
	struct exchange *exchange = client ? client->transport : NULL;
	struct error error;

	if (!client || client->state == CLIENT_DROPPED)
		return MHD_NO;
	if (!exchange->headers_seen) {
		int r = exchange->target ? check_request(connection, method, &error)
					 : error_no_memory(&error);

		exchange->headers_seen = true;
		client->server->counts.requests++;
		/* A reply at this point closes the connection, with any body unread. */
		if (r == 0)
			return MHD_YES;
		reply_error(client, r, &error);
	} else if (client->state == CLIENT_IDLE) {
		auto_free char *target = TAKE(exchange->target);

		client->request.only_head = streq(method, MHD_HTTP_METHOD_HEAD);
		route_request(client, target);
		/*
		 * Suspended in this call, the connection would be read again when resumed, and
		 * closed if the client has shut down its side. By the next call the library is done
		 * reading.
		 */
		if (client->state != CLIENT_SENDING)
			return MHD_YES;
	}
	if (client->state == CLIENT_DROPPED)
		return MHD_NO;
	if (client->state == CLIENT_SENDING)
		return queue_reply(client, connection);
	suspend(client);
	return MHD_YES;
}

/* The library's own decoding loses the difference between `+` and %20, which paths need. */
static void *on_target(UNUSED void *userdata, const char *target, struct MHD_Connection *connection)
{
	struct client *client = client_of(connection);
	struct exchange *exchange;
	const char *authority;

	if (!client || !target)
		return NULL;
	exchange = client->transport;
	authority = skip_prefix(target, "http://");
	free(exchange->target);
	exchange->target = strdup(authority ? strchrnul(authority, '/') : target);
	exchange->headers_seen = false;
	return NULL;
}

static void on_completed(UNUSED void *userdata, struct MHD_Connection *connection,
			 UNUSED void **context, UNUSED enum MHD_RequestTerminationCode reason)
{
	struct client *client = client_of(connection);
	struct exchange *exchange;

	if (!client)
		return;
	exchange = client->transport;
	gzip_free(TAKE(exchange->gzip));
	client_reset(client);
}

static struct client *open_client(struct server *server, struct MHD_Connection *connection)
{
	int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
	auto_free struct exchange *exchange = calloc(1, sizeof(*exchange));
	struct client *client =
		exchange ? client_new(server, server->accepting, fd, on_hangup, wake) : NULL;

	if (!client) {
		shutdown(fd, SHUT_RDWR);
		return NULL;
	}
	exchange->connection = connection;
	client->transport = TAKE(exchange);
	return client;
}

static void on_connection(void *server, struct MHD_Connection *connection, void **context,
			  enum MHD_ConnectionNotificationCode code)
{
	struct client *client = *context;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		*context = open_client(server, connection);
	} else if (client) {
		struct exchange *exchange = client->transport;

		gzip_free(exchange->gzip);
		free(exchange->target);
		free(exchange);
		client_free(client);
		*context = NULL;
	}
}

void http_accept(struct server *server, enum listener_kind kind, int fd)
{
	/* The library wants an address only to limit connections by it, which is off. */
	struct sockaddr_storage address = { .ss_family = kind == LISTENER_TCP ? AF_INET : AF_UNIX };

	server->accepting = kind;
	MHD_add_connection(server->http, fd, (struct sockaddr *)&address, sizeof(address));
}

void http_run(struct server *server)
{
	MHD_UNSIGNED_LONG_LONG timeout_ms;

	MHD_run(server->http);
	if (MHD_get_timeout(server->http, &timeout_ms) == MHD_YES)
		timer_set_by(server->turn,
			     timeout_ms ? now_ns(CLOCK_MONOTONIC) + timeout_ms * NS_PER_MS : 0);
}

static int on_ready(UNUSED sd_event_source *source, UNUSED int fd, UNUSED uint32_t events,
		    void *server)
{
	http_run(server);
	return 0;
}

int http_start(struct server *server, struct error *error)
{
	int r;

	/* clang-format off */
	server->http = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | ONE_THREAD,
		0, NULL, NULL, on_request, server,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT_MAX,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BUFFER_SIZE,
		MHD_OPTION_URI_LOG_CALLBACK, on_target, server,
		MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
		MHD_OPTION_END);
	/* clang-format on */
	if (!server->http)
		return error_set(error, -EIO, "cannot start libmicrohttpd: %s", strerror(errno));
	r = server_add_io(server, &server->http_io,
			  MHD_get_daemon_info(server->http, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd,
			  EPOLLIN, on_ready, server);
	return r < 0 ? error_set(error, r, "cannot watch for requests: %s", strerror(-r)) : 0;
}

/* No connection may be suspended. */
void http_stop(struct server *server)
{
	sd_event_source_disable_unref(TAKE(server->http_io));
	if (!server->http)
		return;
	MHD_run(server->http);
	MHD_stop_daemon(TAKE(server->http));
}
