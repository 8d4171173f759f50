# The privileged helper, its protocol, and how the other processes do without privilege.

daemon_libdaemon_a_SOURCES += \
	%D%/archive-directory.c %D%/archive-directory.h \
	%D%/child.c %D%/child.h \
	%D%/helper.c %D%/helper.h \
	%D%/privilege.c %D%/privilege.h \
	%D%/protocol.c %D%/protocol.h \
	%D%/serve.c %D%/serve.h \
	%D%/sockets.c %D%/sockets.h \
	%D%/specs-file.c %D%/specs-file.h
