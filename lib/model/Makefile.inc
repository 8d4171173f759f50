# Counts, columns, intervals and cgroup paths.

lib_libintervals_a_SOURCES += \
	%D%/amount.c %D%/amount.h \
	%D%/cgroup-path.c %D%/cgroup-path.h \
	%D%/event.c %D%/event.h \
	%D%/event-list.c %D%/event-list.h \
	%D%/group.c %D%/group.h \
	%D%/interval.c %D%/interval.h \
	%D%/layout.c %D%/layout.h \
	%D%/name-table.c %D%/name-table.h \
	%D%/process.c %D%/process.h \
	%D%/process-sums.c %D%/process-sums.h \
	%D%/search.c %D%/search.h \
	%D%/selection.h \
	%D%/shares.c %D%/shares.h \
	%D%/snapshot.c %D%/snapshot.h \
	%D%/status.c %D%/status.h \
	%D%/wait-kind.h \
	%D%/waits.c %D%/waits.h
