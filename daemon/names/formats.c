/* SPDX-License-Identifier: MIT */
#include "names/formats.h"

#include <errno.h>
#include <jansson.h>
#include <limits.h>

/* Kubernetes' own name for the container that holds a pod's namespaces. */
#define SANDBOX_NAME "POD"

/* A name that is too long is left out: cut short, it could be taken for another. */
static void give(const struct record_sink *sink, const char *id, struct names names)
{
	struct name_record record = { 0 };
	bool any = false;

	if (!id || !is_name_id(id))
		return;
	memcpy(record.id, id, strlen(id));
	for (size_t i = 0; i < NAME_KINDS; i++) {
		size_t length = names.values[i] ? strlen(names.values[i]) : 0;

		if (length == 0 || length > NAME_VALUE_MAX)
			continue;
		memcpy(record.values[i], names.values[i], length);
		any = true;
	}
	if (any)
		sink->take(sink->userdata, &record);
}

static void give_pod(const struct record_sink *sink, const char *uid, const char *namespace,
		     const char *pod)
{
	if (uid && !is_container_id(uid))
		give(sink, uid, (struct names){ { namespace, pod } });
}

/* A limit of 2^64 - 1 is common in these files, and is too large for an integer. */
static json_t *load(const char *text, size_t size)
{
	return json_loadb(text, size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
}

/* NULL unless it is a string with no NUL. */
static const char *text_of(const json_t *value)
{
	const char *text = json_string_value(value);

	return text && strlen(text) == json_string_length(value) ? text : NULL;
}

static const char *text_at(const json_t *object, const char *key)
{
	return text_of(json_object_get(object, key));
}

static bool is_sandbox(const json_t *annotations, const char *key)
{
	return streq(text_at(annotations, key) ?: "", "sandbox");
}

static void parse_containerd(const json_t *spec, const char *id, const struct record_sink *sink)
{
	const json_t *annotations = json_object_get(spec, "annotations");
	const char *namespace = text_at(annotations, "io.kubernetes.cri.sandbox-namespace");
	const char *pod = text_at(annotations, "io.kubernetes.cri.sandbox-name");
	const char *name = text_at(annotations, "io.kubernetes.cri.container-name");
	const char *image = text_at(annotations, "io.kubernetes.cri.image-name");

	if (is_sandbox(annotations, "io.kubernetes.cri.container-type")) {
		name = SANDBOX_NAME;
		image = text_at(annotations, "io.kubernetes.cri.podsandbox.image-name") ?: image;
	}
	give(sink, id, (struct names){ { namespace, pod, name, image } });
	give_pod(sink, text_at(annotations, "io.kubernetes.cri.sandbox-uid"), namespace, pod);
}

/* The kubelet puts these labels on every container, and CRI-O and Docker keep them. */
static void give_labelled(const struct record_sink *sink, const char *id, const json_t *labels,
			  const char *name, const char *image)
{
	const char *namespace = text_at(labels, "io.kubernetes.pod.namespace");
	const char *pod = text_at(labels, "io.kubernetes.pod.name");

	give(sink, id, (struct names){ { namespace, pod, name, image } });
	give_pod(sink, text_at(labels, "io.kubernetes.pod.uid"), namespace, pod);
}

static void parse_crio(const json_t *spec, const char *id, const struct record_sink *sink)
{
	const json_t *annotations = json_object_get(spec, "annotations");
	const char *image = text_at(annotations, "io.kubernetes.cri-o.ImageName");
	const char *name = is_sandbox(annotations, "io.kubernetes.cri-o.ContainerType")
				   ? SANDBOX_NAME
				   : text_at(annotations, "io.kubernetes.container.name");

	/* Podman shares the directory. An image that was asked for by its id may have no name. */
	if (name)
		give_labelled(sink, id, annotations, name,
			      image && *image ? image
					      : text_at(annotations, "io.kubernetes.cri-o.Image"));
}

static void parse_docker(const json_t *container, const char *id, const struct record_sink *sink)
{
	const json_t *config = json_object_get(container, "Config");
	const json_t *labels = json_object_get(config, "Labels");
	const char *name = text_at(container, "Name") ?: "";

	give_labelled(sink, id, labels,
		      text_at(labels, "io.kubernetes.container.name") ?: name + (name[0] == '/'),
		      text_at(config, "Image"));
}

static void parse_podman_entry(const json_t *entry, const struct record_sink *sink)
{
	const char *id = text_at(entry, "id"), *text = text_at(entry, "metadata") ?: "";
	const char *name = text_of(json_array_get(json_object_get(entry, "names"), 0));
	json_auto_t *metadata = load(text, strlen(text));

	/* CRI-O's containers are in the list too, under names of its own making. */
	if (id && is_container_id(id) && !json_object_get(metadata, "pod-id"))
		give(sink, id,
		     (struct names){ { [NAME_CONTAINER] = name,
				       [NAME_IMAGE] = text_at(metadata, "image-name") } });
}

static void parse_podman(const json_t *list, UNUSED const char *id, const struct record_sink *sink)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		parse_podman_entry(json_array_get(list, i), sink);
}

/* NAMESPACE_POD_UID, or POD_NAMESPACE_CONTAINER-ID.log. None of the parts can have a `_`. */
static int parse_log_name(enum name_format format, const char *text, size_t size,
			  const struct record_sink *sink)
{
	char copy[NAME_MAX + 1], *rest = copy, *first, *second, *id, *suffix;

	if (size > NAME_MAX)
		return -EBADMSG;
	*(char *)mempcpy(copy, text, size) = '\0';
	first = strsep(&rest, "_");
	second = strsep(&rest, "_");
	if (!rest)
		return -EBADMSG;
	if (format == FORMAT_POD_LOGS) {
		give_pod(sink, rest, first, second);
		return 0;
	}
	id = strrchr(rest, '-');
	suffix = id ? strchr(id, '.') : NULL;
	if (!suffix || !streq(suffix, ".log"))
		return -EBADMSG;
	*id++ = *suffix = '\0';
	/* The kubelet cuts a name that would be too long for a file, and so loses the id. */
	if (is_container_id(id))
		give(sink, id, (struct names){ { second, first, rest } });
	return 0;
}

int format_parse(enum name_format format, const char *text, size_t size, const char *id,
		 const struct record_sink *sink)
{
	static void (*const parsers[FORMATS])(const json_t *, const char *,
					      const struct record_sink *) = {
		[FORMAT_CONTAINERD] = parse_containerd,
		[FORMAT_CRIO] = parse_crio,
		[FORMAT_DOCKER] = parse_docker,
		[FORMAT_PODMAN] = parse_podman,
	};
	json_auto_t *document = NULL;

	if (!parsers[format])
		return parse_log_name(format, text, size, sink);
	document = load(text, size);
	if (!document)
		return -EBADMSG;
	parsers[format](document, id, sink);
	return 0;
}
