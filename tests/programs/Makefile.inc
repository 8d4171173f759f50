# What the system tests run beside the product.

# The system tests compare its encodings with perf's.
noinst_PROGRAMS += tests/print-events
tests_print_events_SOURCES = %D%/print-events.c tests/fixtures/event-text.c
tests_print_events_LDADD = $(daemon_libs)

# Sanitizers would add page faults and instructions to the workload's known answers.
noinst_PROGRAMS += tests/workload
tests_workload_SOURCES = \
	%D%/workload/main.c %D%/workload/workload.h \
	%D%/workload/cgroups.c \
	%D%/workload/contend.c \
	%D%/workload/oracle.c \
	%D%/workload/steps.c \
	%D%/workload/tasks.c \
	%D%/workload/util.c
tests_workload_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow $(WERROR)
tests_workload_LDADD =

# Preloaded into cgperfd by tests. Without -rpath, libtool would make no shared object.
noinst_LTLIBRARIES += tests/shim.la
tests_shim_la_SOURCES = %D%/shim.c
# With tail calls, LeakSanitizer still sees which allocations are the dynamic linker's own.
tests_shim_la_CFLAGS = $(tests_workload_CFLAGS) -foptimize-sibling-calls
tests_shim_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_shim_la_LIBADD = -ldl
