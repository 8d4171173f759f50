# The counting thread.

daemon_libdaemon_a_SOURCES += \
	%D%/collector.c %D%/collector.h \
	%D%/counting.c %D%/counting.h \
	%D%/cpus.c %D%/cpus.h \
	%D%/plausible.c %D%/plausible.h \
	%D%/settings.h \
	%D%/uncore.c %D%/uncore.h
