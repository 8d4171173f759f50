/* SPDX-License-Identifier: MIT */
/* Starts the daemon's threads. */
#pragma once

#include <pthread.h>

/* The default of 8 MiB would count in full against a limit on the process's data. */
#define THREAD_STACK_SIZE ((size_t)1 << 20)

static inline int thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
			       void *userdata)
{
	pthread_attr_t attributes;
	int r;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	r = pthread_create(thread, &attributes, run, userdata);
	pthread_attr_destroy(&attributes);
	if (r == 0)
		pthread_setname_np(*thread, name);
	return -r;
}
