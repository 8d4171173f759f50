# System tests and benchmarks.

# Sanitizers would add page faults and instructions to the workload's known answers.
noinst_PROGRAMS += tests/workload
tests_workload_SOURCES = \
	tests/support/workload.c tests/support/workload.h \
	tests/support/workload-cgroups.c \
	tests/support/workload-oracle.c \
	tests/support/workload-tasks.c \
	tests/support/workload-util.c
tests_workload_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Wshadow $(WERROR)
tests_workload_LDADD =

# Preloaded into cgperfd by tests. Without -rpath, libtool would make no shared object.
noinst_LTLIBRARIES += tests/shim.la
tests_shim_la_SOURCES = tests/support/shim.c
# With tail calls, LeakSanitizer still sees which allocations are the dynamic linker's own.
tests_shim_la_CFLAGS = $(tests_workload_CFLAGS) -foptimize-sibling-calls
tests_shim_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_shim_la_LIBADD = -ldl

if BPF
noinst_PROGRAMS += bench/replay
bench_replay_LDADD = $(daemon_libs)
endif

EXTRA_DIST += $(srcdir)/tests/support/*.py $(srcdir)/tests/system/*.py tests/support/valgrind.supp \
	bench/run bench/guest-instructions $(srcdir)/bench/harness/*.py $(srcdir)/bench/sections/*.py
