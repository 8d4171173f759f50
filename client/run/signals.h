/* SPDX-License-Identifier: MIT */
/* While there is a command or a cgroup to look after, signals are held and taken one by one. */
#pragma once

#include <signal.h>

#include "common/util.h"

/* With SIGCHLD ignored, as a caller may leave it, children would leave no status to collect. */
void signals_expect_children(void);

/* They are held from the first call on. The second is for a child: it undoes all of this file. */
void signals_hold(void);
void signals_restore(void);

/* Waits for one. False if the wait was cut short. */
bool signals_take(siginfo_t *info);

/*
 * An interrupt is a SIGINT, SIGTERM, SIGHUP or SIGQUIT that the caller did not have ignored, as
 * nohup does. This is one that has come, whether or not it has been taken, or 0.
 */
int signals_interrupt(void);

/* A shell ends its loop at Ctrl-C only if the command died of it. */
void signals_die_of_interrupt(void);
