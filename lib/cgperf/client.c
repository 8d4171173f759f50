/* SPDX-License-Identifier: MIT */
#include "cgperf/client.h"

#include <arpa/inet.h>
#include <sys/un.h>

DEFINE_CLEANUP(struct cgperf_client *, cgperf_client_free)
DEFINE_CLEANUP(CURLU *, curl_url_cleanup)
DEFINE_CLEANUP(char *, curl_free)

static struct cgperf_client *client_alloc(void)
{
	auto_free struct cgperf_client *client = calloc(1, sizeof(*client));

	if (!client || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
		return NULL;
	cgperf_client_set_timeout(client, CGPERF_DEFAULT_TIMEOUT_MS);
	return TAKE(client);
}

void cgperf_client_free(struct cgperf_client *client)
{
	if (!client)
		return;
	if (client->responder)
		client->responder->release(client->responder);
	free(client->socket_path);
	curl_free(client->base_url);
	curl_free(client->user);
	curl_free(client->password);
	free(client);
	curl_global_cleanup();
}

void cgperf_client_set_timeout(struct cgperf_client *client, unsigned timeout_ms)
{
	client->timeout_ns = timeout_ms * NS_PER_MS;
}

int cgperf_client_new(const char *socket_path, struct cgperf_client **client, struct error *error)
{
	const size_t longest = sizeof((struct sockaddr_un){ 0 }.sun_path) - 1;
	CLEANUP(cgperf_client_free) struct cgperf_client *made = NULL;

	if (!socket_path) {
		socket_path = secure_getenv("CGPERF_SOCKET");
		if (!socket_path || !*socket_path)
			socket_path = CGPERF_DEFAULT_SOCKET;
	}
	if (!*socket_path || strlen(socket_path) > longest)
		return error_set(error, -EINVAL,
				 "the path of a socket has 1 to %zu bytes, unlike \"%s\"", longest,
				 socket_path);
	made = client_alloc();
	if (!made)
		return error_no_memory(error);
	made->local = true;
	made->socket_path = strdup(socket_path);
	if (!made->socket_path)
		return error_no_memory(error);
	*client = TAKE(made);
	return 0;
}

int client_new_responder(struct responder *responder, const char *name,
			 struct cgperf_client **client, struct error *error)
{
	CLEANUP(cgperf_client_free) struct cgperf_client *made = client_alloc();

	if (!made || !(made->socket_path = strdup(name)))
		return error_no_memory(error);
	made->responder = responder;
	*client = TAKE(made);
	return 0;
}

static bool is_loopback(const char *host)
{
	const char *last_label = strrchr(host, '.');
	auto_free char *bare = NULL;
	struct in6_addr v6;
	struct in_addr v4;

	if (strcasecmp(last_label ? last_label + 1 : host, "localhost") == 0)
		return true;
	if (inet_aton(host, &v4))
		return ntohl(v4.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET || !v4.s_addr;
	if (host[0] == '[')
		bare = strndup(host + 1, strcspn(host + 1, "]"));
	if (!bare || inet_pton(AF_INET6, bare, &v6) != 1)
		return false;
	return IN6_IS_ADDR_LOOPBACK(&v6) || IN6_IS_ADDR_UNSPECIFIED(&v6) ||
	       (IN6_IS_ADDR_V4MAPPED(&v6) && v6.s6_addr[12] == IN_LOOPBACKNET);
}

static bool is_base_url(CURLU *parts, const char *url)
{
	CLEANUP(curl_free) char *scheme = NULL;

	return !strpbrk(url, "?#") &&
	       !curl_url_set(parts, CURLUPART_URL, url, CURLU_GUESS_SCHEME) &&
	       !curl_url_get(parts, CURLUPART_SCHEME, &scheme, 0) &&
	       (streq(scheme, "http") || streq(scheme, "https"));
}

/* Credentials are kept apart from the URL, which messages quote. */
static int take_url(struct cgperf_client *client, CURLU *parts)
{
	CLEANUP(curl_free) char *host = NULL;
	char *end;

	curl_url_get(parts, CURLUPART_USER, &client->user, CURLU_URLDECODE);
	curl_url_get(parts, CURLUPART_PASSWORD, &client->password, CURLU_URLDECODE);
	if (curl_url_set(parts, CURLUPART_USER, NULL, 0) ||
	    curl_url_set(parts, CURLUPART_PASSWORD, NULL, 0) ||
	    curl_url_get(parts, CURLUPART_HOST, &host, 0) ||
	    curl_url_get(parts, CURLUPART_URL, &client->base_url, 0))
		return -ENOMEM;
	client->local = is_loopback(host);
	for (end = strchr(client->base_url, '\0'); end[-1] == '/'; end--)
		end[-1] = '\0';
	return 0;
}

int cgperf_client_new_url(const char *url, struct cgperf_client **client, struct error *error)
{
	CLEANUP(cgperf_client_free) struct cgperf_client *made = client_alloc();
	CLEANUP(curl_url_cleanup) CURLU *parts = curl_url();

	if (!made || !parts)
		return error_no_memory(error);
	if (!url || url[0] == '/' || !is_base_url(parts, url))
		return error_set(
			error, -EINVAL,
			"\"%s\" is neither HOST:PORT nor an http or https URL without a query",
			url ?: "");
	if (take_url(made, parts) < 0)
		return error_no_memory(error);
	*client = TAKE(made);
	return 0;
}

const char *client_address(const struct cgperf_client *client)
{
	return client->socket_path ?: client->base_url;
}

int client_url(const struct cgperf_client *client, const char *route, const char *const *query,
	       char **url, struct error *error)
{
	CLEANUP(curl_url_cleanup) CURLU *parts = curl_url();
	CLEANUP(curl_free) char *encoded = NULL;
	auto_free char *start = NULL;

	if (!parts || asprintf(&start, "%s%s", client->base_url ?: LOCAL_URL, route) < 0)
		return error_no_memory(error);
	if (route[0] != '/' || curl_url_set(parts, CURLUPART_URL, start, 0))
		return error_set(error, -EINVAL, "\"%s\" is not a route", route);
	for (; query && *query; query++)
		if (!strchr(*query, '=') || curl_url_set(parts, CURLUPART_QUERY, *query,
							 CURLU_APPENDQUERY | CURLU_URLENCODE))
			return error_set(error, -EINVAL, "\"%s\" is not NAME=VALUE", *query);
	if (curl_url_get(parts, CURLUPART_URL, &encoded, 0))
		return error_no_memory(error);
	*url = strdup(encoded);
	return *url ? 0 : error_no_memory(error);
}
