/* SPDX-License-Identifier: MIT */
#include "server/reply.h"

#include <microhttpd.h>

#include "server/internal.h"

void reply_send(struct client *client, struct body *body)
{
	struct request *request = &client->request;

	request->status = request->status ?: MHD_HTTP_OK;
	request->content_type = request->content_type ?: CONTENT_JSON;
	request->body = body;
	request->sent = 0;
	client_enter(client, CLIENT_SENDING);
	client->wake(client);
}

int body_from_text(struct server *server, struct text *text, const char *key, struct body **body,
		   struct error *error)
{
	if (text->failure == -EFBIG)
		return error_set(error, -EFBIG,
				 "the reply would be larger than %zu MiB; "
				 "narrow it with cgroup, depth, events or top",
				 TEXT_MAX >> 20);
	*body = body_new(&server->bodies, text, key);
	return *body ? 0 : error_no_memory(error);
}

int reply_text(struct client *client, struct text *text, struct error *error)
{
	struct body *body;
	int r = body_from_text(client->server, text, NULL, &body, error);

	if (r == 0)
		reply_send(client, body);
	return r;
}

static unsigned status_of(int r)
{
	switch (-r) {
	case EINVAL:
	case EFBIG:
	case E2BIG:
		return MHD_HTTP_BAD_REQUEST;
	case EPERM:
		return MHD_HTTP_FORBIDDEN;
	case ENOENT:
		return MHD_HTTP_NOT_FOUND;
	case EROFS:
		return MHD_HTTP_METHOD_NOT_ALLOWED;
	case ENAMETOOLONG:
		return MHD_HTTP_URI_TOO_LONG;
	case EDQUOT:
		return MHD_HTTP_TOO_MANY_REQUESTS;
	case EOPNOTSUPP:
		return MHD_HTTP_NOT_IMPLEMENTED;
	case EBUSY:
	case ESHUTDOWN:
	case EMFILE:
	case ENFILE:
	case ENOMEM:
	case ESTALE:
		return MHD_HTTP_SERVICE_UNAVAILABLE;
	default:
		return MHD_HTTP_INTERNAL_SERVER_ERROR;
	}
}

void reply_error(struct client *client, int r, const struct error *error)
{
	struct request *request = &client->request;
	CLEANUP(text_clear) struct text text = { 0 };

	if (r == -EDQUOT || r == -EBUSY)
		client->server->counts.refused++;
	else
		client->server->counts.errors++;
	if (!request->status) {
		request->status = status_of(r);
		request->content_type = CONTENT_JSON;
	}
	request->job = NULL;
	body_unref(TAKE(request->tail));
	encode_error(&text, error->text);
	if (reply_text(client, &text, NULL) < 0)
		client_drop(client);
}

size_t reply_pending(struct client *client, const char **data)
{
	struct request *request = &client->request;
	uint64_t latest = history_latest(client->server->history);

	if (request->body) {
		*data = request->body->data + request->sent;
		return request->body->length - request->sent;
	}
	if (!request->in_pieces || !request->job || request->next_seq > request->last_seq)
		return 0;
	if (request->next_seq > latest)
		client_enter(client, CLIENT_WAITING);
	else
		client_enter(client, request->next_seq == latest ? CLIENT_QUICK : CLIENT_SLOW);
	return 0;
}

void reply_advance(struct client *client, size_t length)
{
	struct request *request = &client->request;

	request->sent += length;
	if (request->sent == request->body->length) {
		body_unref(request->body);
		request->body = TAKE(request->tail);
		request->sent = 0;
	}
	client_enter(client, CLIENT_SENDING);
}
