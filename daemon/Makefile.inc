# cgperfd: start-up, and the wiring between its parts.

sbin_PROGRAMS = cgperfd
cgperfd_SOURCES = %D%/main.c
cgperfd_LDADD = $(daemon_libs)

daemon_libdaemon_a_SOURCES += \
	%D%/headroom.c %D%/headroom.h \
	%D%/listeners.c %D%/listeners.h \
	%D%/manager.c %D%/manager.h \
	%D%/reload.c %D%/reload.h \
	%D%/request-partial.c \
	%D%/request-processes.c \
	%D%/request-status.c \
	%D%/requests.h
