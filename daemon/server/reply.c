/* SPDX-License-Identifier: MIT */
#include "server/reply.h"

#include <microhttpd.h>

#include "server/private.h"

void reply_send(struct client *client, struct body *body)
{
	struct request *request = &client->request;

	client_end_reading(client);
	request->status = request->status ?: MHD_HTTP_OK;
	request->content_type = request->content_type ?: CONTENT_JSON;
	request->body = body;
	request->sent = 0;
	client_enter(client, CLIENT_SENDING);
	client->wake(client);
}

int reply_text(struct client *client, struct text *text, struct error *error)
{
	struct body *body = body_new(&client->server->bodies, text, NULL);

	if (!body)
		return text_explain(text->failure ?: -ENOMEM, error);
	reply_send(client, body);
	return 0;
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
	answer_free(TAKE(request->answer));
	if (r == -ENOMEM)
		client->server->backend.out_of_memory(client->server->backend.userdata);
	body_unref(TAKE(request->tail));
	encode_error(&text, error->text);
	if (reply_text(client, &text, NULL) < 0)
		client_drop(client);
}

size_t reply_pending(struct client *client, const char **data)
{
	struct request *request = &client->request;
	enum answer_next next;

	if (request->body) {
		*data = request->body->data + request->sent;
		return request->body->length - request->sent;
	}
	next = request->answer ? answer_next(request->answer) : ANSWER_NEXT_NONE;
	if (next == ANSWER_NEXT_NONE || (next == ANSWER_NEXT_UNENDED && client->server->stopping))
		return 0;
	if (next == ANSWER_NEXT_UNENDED)
		client_enter(client, CLIENT_WAITING);
	else
		client_enter(client, next == ANSWER_NEXT_LATEST ? CLIENT_QUICK : CLIENT_SLOW);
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
