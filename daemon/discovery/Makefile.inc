# Finding cgroups in the file system.

daemon_libdaemon_a_SOURCES += \
	%D%/watch.c %D%/watch.h
