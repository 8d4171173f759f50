# The privileged helper, and its protocol.

daemon_libdaemon_a_SOURCES += \
	%D%/helper.c %D%/helper.h \
	%D%/protocol.c %D%/protocol.h \
	%D%/serve.c %D%/serve.h \
	%D%/sockets.c %D%/sockets.h
