/* SPDX-License-Identifier: MIT */
/* One connection, whatever it speaks, and the request that it is being answered. */
#pragma once

#include "query/answer.h"
#include "server/body.h"
#include "server/server.h"

/* The server has a list for each state, in the order in which the clients entered it. */
enum client_state {
	CLIENT_IDLE,	/* it owes us a request */
	CLIENT_SENDING, /* it has a reply to take; each piece taken enters this state anew */
	CLIENT_QUICK,	/* queued, for work on the latest interval */
	CLIENT_SLOW,	/* queued, for work on the history */
	CLIENT_TO_CALL, /* queued, for the backend */
	CLIENT_CALLED,	/* queued, with what the backend gave */
	CLIENT_WAITING, /* for the next interval */
	CLIENT_TO_READ, /* for its turn at the archive */
	CLIENT_CALLING, /* the backend has its request */
	CLIENT_DROPPED, /* about to be closed */
	CLIENT_STATES,
};

struct client;

/* A step of work. The client stays first in its queue until a step moves it, or fails. */
typedef int (*client_job)(struct client *client, struct error *error);

struct request {
	struct query *query;
	struct answer *answer; /* if it is about intervals */
	size_t spare_bytes;    /* the answer's, as the server has counted them */
	client_job job;
	bool only_head;	   /* the transport will send no body */
	bool lasting;	   /* it may hold its connection for as long as it likes */
	struct call *call; /* while calling */

	/* The reply. */
	unsigned status; /* 0 until it is known */
	const char *content_type;
	struct body *body, *tail; /* either may be NULL */
	size_t sent;		  /* of the body */
	bool in_pieces;		  /* its length is not known beforehand */
};

/* Stands for a client at the backend, which may answer after the client has gone. */
struct call {
	struct client *client; /* or NULL */
	struct server *server;
	bool lasting;
	atomic_bool abandoned;
};

struct client {
	struct server *server;
	enum listener_kind kind;
	int fd;
	sd_event_source *io;

	/* Tells the transport that the client is now sending, or dropped. It must not free it. */
	void (*wake)(struct client *client);
	void *transport;

	enum client_state state;
	uint64_t since_ns;
	struct client *prev, *next;

	struct request request;
};

/* The descriptor stays the transport's. `handler` gets hang-ups, until it asks for more. */
struct client *client_new(struct server *server, enum listener_kind kind, int fd,
			  sd_event_io_handler_t handler, void (*wake)(struct client *client));
void client_free(struct client *client);

void client_enter(struct client *client, enum client_state state);

/* Releases the request, and awaits another. */
void client_reset(struct client *client);

/* Releases the request at once. The transport frees the client later. */
void client_drop(struct client *client);

/* Between pieces: counts the answer's spare memory, or frees that if there is too much of it. */
void client_account(struct client *client);

/* The next client may read the archive, if it was this one's turn. */
void client_end_reading(struct client *client);

/* Makes the client wait for the backend; `lasting` if that may take long. NULL without memory. */
struct call *call_begin(struct client *client, bool lasting);

/* Frees the call, and returns its client, or NULL if that has gone. */
struct client *call_end(struct call *call);

/* Fails with -EBUSY if that would leave no connections for short requests. */
int client_make_lasting(struct client *client, struct error *error);

/* Drops the client that has been in that state longest, if that is at least `grace_ns`. */
bool clients_drop_oldest(struct server *server, enum client_state state, uint64_t grace_ns);

/* The handler of the server's timeout. */
int clients_on_timeout(sd_event_source *source, uint64_t usec, void *server);
