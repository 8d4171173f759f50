# Older intervals, on disk.

lib_libintervals_a_SOURCES += \
	%D%/clock.c %D%/clock.h \
	%D%/codec.c %D%/codec.h \
	%D%/database.c %D%/database.h \
	%D%/feed.c %D%/feed.h \
	%D%/fields.c %D%/fields.h \
	%D%/level.h \
	%D%/reach.c %D%/reach.h \
	%D%/settings.c %D%/settings.h \
	%D%/store.c %D%/store.h \
	%D%/summarizer.c %D%/summarizer.h \
	%D%/summary.c %D%/summary.h \
	%D%/vfs.c %D%/vfs.h \
	%D%/walk.c %D%/walk.h \
	%D%/writer.c %D%/writer.h
