# What any part may use: the log, mailboxes, threads and timers.

daemon_libdaemon_a_SOURCES += \
	%D%/crew.c %D%/crew.h \
	%D%/listener-kind.h \
	%D%/log.c %D%/log.h \
	%D%/mailbox.c %D%/mailbox.h \
	%D%/shed.c %D%/shed.h \
	%D%/thread.h \
	%D%/timer.h
