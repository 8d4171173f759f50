# What the engines have in common.

daemon_libdaemon_a_SOURCES += \
	%D%/engine.h \
	%D%/stopwatch.c %D%/stopwatch.h
