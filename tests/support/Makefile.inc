# What the tests are made with.

# A test gets its main() from libunit, and a fuzzer from libFuzzer or libreplay.
check_LIBRARIES = tests/libunit.a tests/libreplay.a tests/libmachines.a tests/libsample.a
tests_libunit_a_SOURCES = %D%/unit.c %D%/unit.h %D%/books.c %D%/books.h
tests_libreplay_a_SOURCES = %D%/replay.c %D%/fuzz.h

# Machines as folders, for what no host or guest has.
tests_libmachines_a_SOURCES = %D%/event-text.c %D%/event-text.h %D%/machines.c %D%/machines.h

# A small history.
tests_libsample_a_SOURCES = %D%/sample.c %D%/sample.h %D%/fuzz-queries.h %D%/nodes-peer.h

# A server with that history.
check_LIBRARIES += tests/libserving.a
tests_libserving_a_SOURCES = %D%/serving.c %D%/serving.h

# A host with a random life, and its archives.
check_LIBRARIES += tests/libworld.a
tests_libworld_a_SOURCES = %D%/world.c %D%/world.h

# The system tests compare its encodings with perf's.
noinst_PROGRAMS += tests/print-events
tests_print_events_SOURCES = %D%/print-events.c %D%/event-text.c
tests_print_events_LDADD = $(daemon_libs)

# Sanitizers would add page faults and instructions to the workload's known answers.
noinst_PROGRAMS += tests/workload
tests_workload_SOURCES = \
	%D%/workload.c %D%/workload.h \
	%D%/workload-cgroups.c \
	%D%/workload-contend.c \
	%D%/workload-oracle.c \
	%D%/workload-steps.c \
	%D%/workload-tasks.c \
	%D%/workload-util.c
tests_workload_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow $(WERROR)
tests_workload_LDADD =

# Preloaded into cgperfd by tests. Without -rpath, libtool would make no shared object.
noinst_LTLIBRARIES += tests/shim.la
tests_shim_la_SOURCES = %D%/shim.c
# With tail calls, LeakSanitizer still sees which allocations are the dynamic linker's own.
tests_shim_la_CFLAGS = $(tests_workload_CFLAGS) -foptimize-sibling-calls
tests_shim_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_shim_la_LIBADD = -ldl

EXTRA_DIST += $(srcdir)/%D%/*.py %D%/valgrind.supp
