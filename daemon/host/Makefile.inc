# CPUs, cgroup mounts and processes, as the kernel shows them.

daemon_libdaemon_a_SOURCES += \
	%D%/affinity.c %D%/affinity.h \
	%D%/cgroup-root.c %D%/cgroup-root.h \
	%D%/cgroup-walk.c %D%/cgroup-walk.h \
	%D%/cpu-list.c %D%/cpu-list.h \
	%D%/pid-namespace.c %D%/pid-namespace.h \
	%D%/process-status.c %D%/process-status.h \
	%D%/processes.c %D%/processes.h \
	%D%/realtime.c %D%/realtime.h \
	%D%/text-file.c %D%/text-file.h
