# The threads that write and read the archive.

daemon_libdaemon_a_SOURCES += \
	%D%/archiving.c %D%/archiving.h \
	%D%/directory.c %D%/directory.h \
	%D%/fetcher.c %D%/fetcher.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/worker.c %D%/worker.h
