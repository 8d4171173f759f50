# The cgroups that exist, and what each is charged in the interval in progress.

daemon_libdaemon_a_SOURCES += \
	%D%/blame.c %D%/blame.h \
	%D%/busiest.c %D%/busiest.h \
	%D%/journal.c %D%/journal.h \
	%D%/ledger.c %D%/ledger.h \
	%D%/nodes.c \
	%D%/page.c %D%/page.h \
	%D%/process-count.c %D%/process-count.h \
	%D%/tracking.c \
	%D%/tree.c %D%/tree.h \
	%D%/tree-private.h
