# cgperfctl run.

client_libclient_a_SOURCES += \
	%D%/child.c %D%/child.h \
	%D%/event-choice.c %D%/event-choice.h \
	%D%/hierarchy.c %D%/hierarchy.h \
	%D%/outcome.c %D%/outcome.h \
	%D%/print-csv.c \
	%D%/print-json.c \
	%D%/print-table.c \
	%D%/print.h \
	%D%/private-daemon.c %D%/private-daemon.h \
	%D%/run-cgroup.c %D%/run-cgroup.h \
	%D%/run-counts.c %D%/run-counts.h \
	%D%/run-daemon.c %D%/run-daemon.h \
	%D%/run-waits.c %D%/run-waits.h \
	%D%/run.c \
	%D%/scope.c %D%/scope.h \
	%D%/signals.c %D%/signals.h \
	%D%/version1.c %D%/version1.h
