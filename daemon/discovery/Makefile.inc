# Finding cgroups in the file system.

daemon_libdaemon_a_SOURCES += \
	%D%/scan.c %D%/scan.h \
	%D%/watch.c %D%/watch.h
