# cgperfctl run.

client_libclient_a_SOURCES += \
	%D%/child.c %D%/child.h \
	%D%/run-cgroup.c %D%/run-cgroup.h \
	%D%/hierarchy.c %D%/hierarchy.h \
	%D%/run-counts.c %D%/run-counts.h \
	%D%/report.c %D%/report.h \
	%D%/run.c \
	%D%/scope.c %D%/scope.h \
	%D%/version1.c %D%/version1.h
