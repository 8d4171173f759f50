/* SPDX-License-Identifier: MIT */
#include "run/signals.h"

static struct {
	bool holding, sigchld_was_ignored;
	sigset_t held, blocked_before, taken;
} signals;

void signals_expect_children(void)
{
	signals.sigchld_was_ignored |= signal(SIGCHLD, SIG_DFL) == SIG_IGN;
}

/* Those of job control stop and continue this process as well, and faults are its own. */
void signals_hold(void)
{
	static const int left_alone[] = { SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT, SIGSEGV,
					  SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGSYS };

	if (signals.holding)
		return;
	signals.holding = true;
	sigfillset(&signals.held);
	for (size_t i = 0; i < ARRAY_SIZE(left_alone); i++)
		sigdelset(&signals.held, left_alone[i]);
	sigprocmask(SIG_BLOCK, &signals.held, &signals.blocked_before);
}

void signals_restore(void)
{
	if (signals.sigchld_was_ignored)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &signals.blocked_before, NULL);
}

bool signals_take(siginfo_t *info)
{
	return sigwaitinfo(&signals.held, info) > 0 &&
	       sigaddset(&signals.taken, info->si_signo) == 0;
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

int signals_interrupt(void)
{
	static const int interrupts[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	sigset_t came;

	sigpending(&came);
	sigorset(&came, &came, &signals.taken);
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++)
		if (sigismember(&came, interrupts[i]) && !is_ignored(interrupts[i]))
			return interrupts[i];
	return 0;
}

void signals_die_of_interrupt(void)
{
	sigset_t interrupt;

	sigemptyset(&interrupt);
	sigaddset(&interrupt, SIGINT);
	signal(SIGINT, SIG_DFL);
	raise(SIGINT);
	sigprocmask(SIG_UNBLOCK, &interrupt, NULL);
}
