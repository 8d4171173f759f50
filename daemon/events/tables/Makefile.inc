# Vendors' tables of events: perf's, and libpfm4's.

daemon_libdaemon_a_SOURCES += \
	%D%/cpu-id.c %D%/cpu-id.h \
	%D%/disputed.c %D%/disputed.h \
	%D%/entry.c %D%/entry.h \
	%D%/file.c %D%/file.h \
	%D%/index.c %D%/index.h \
	%D%/libpfm.c %D%/libpfm.h \
	%D%/mapfile.c %D%/mapfile.h \
	%D%/table.c %D%/table.h \
	%D%/tables.c %D%/tables.h
