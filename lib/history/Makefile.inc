# Recent intervals in memory, and the snapshots made of them.

lib_libintervals_a_SOURCES += \
	%D%/by-path.c \
	%D%/catalog.c %D%/catalog.h \
	%D%/history.c %D%/history.h \
	%D%/history-private.h \
	%D%/record.c %D%/record.h \
	%D%/rollup.c \
	%D%/snapshot.c %D%/snapshot.h
