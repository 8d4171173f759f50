# The names of containers and pods, from the files of their runtimes.

daemon_libdaemon_a_SOURCES += \
	%D%/formats.c %D%/formats.h \
	%D%/holdings.c %D%/holdings.h \
	%D%/lookups.c %D%/lookups.h \
	%D%/naming.c %D%/naming.h \
	%D%/parser.c %D%/parser.h \
	%D%/reader.c %D%/reader.h \
	%D%/record.c %D%/record.h \
	%D%/slow-paths.c %D%/slow-paths.h \
	%D%/sources.c %D%/sources.h \
	%D%/sweep.c %D%/sweep.h
