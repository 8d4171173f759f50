# JSON and Prometheus text.

lib_libintervals_a_SOURCES += \
	%D%/compose.h \
	%D%/counts.c %D%/counts.h \
	%D%/document.c %D%/document.h \
	%D%/encode.h \
	%D%/keyed.c \
	%D%/layout.c \
	%D%/members.c %D%/members.h \
	%D%/process-history.c \
	%D%/processes.c \
	%D%/prometheus.c \
	%D%/snapshot.c \
	%D%/status.c \
	%D%/text.c %D%/text.h \
	%D%/waits.c
