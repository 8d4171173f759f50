# Connections and routes.

daemon_libdaemon_a_SOURCES += \
	%D%/body.c %D%/body.h \
	%D%/bounds.h \
	%D%/client.c %D%/client.h \
	%D%/gzip.c %D%/gzip.h \
	%D%/http.c \
	%D%/listener.c \
	%D%/plain.c \
	%D%/private.h \
	%D%/queue.c \
	%D%/reply.c %D%/reply.h \
	%D%/route-intervals.c \
	%D%/route-processes.c \
	%D%/route-status.c \
	%D%/routes.c %D%/routes.h \
	%D%/server.c %D%/server.h
