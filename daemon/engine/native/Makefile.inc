# The native engine.

daemon_libdaemon_a_SOURCES += \
	%D%/cgroup-counters.c %D%/cgroup-counters.h \
	%D%/cpu-counters.c %D%/cpu-counters.h \
	%D%/native.c \
	%D%/self-count.c %D%/self-count.h
