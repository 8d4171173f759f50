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

EXTRA_DIST += $(srcdir)/tests/support/*.py $(srcdir)/tests/system/*.py tests/system/pytest.ini
