# Recent intervals in memory, and the snapshots made of them.

lib_libintervals_a_SOURCES += \
	%D%/blame.c %D%/blame.h \
	%D%/block.c %D%/block.h \
	%D%/by-path.c %D%/by-path.h \
	%D%/catalog.c %D%/catalog.h \
	%D%/columns.c %D%/columns.h \
	%D%/gone.c %D%/gone.h \
	%D%/history.c %D%/history.h \
	%D%/item.c %D%/item.h \
	%D%/record.c %D%/record.h \
	%D%/replay.c %D%/replay.h \
	%D%/rollup.c %D%/rollup.h \
	%D%/source.c %D%/source.h \
	%D%/span.h
