# The native engine.

daemon_libdaemon_a_SOURCES += \
	%D%/account.c %D%/account.h \
	%D%/meter.c %D%/meter.h \
	%D%/metered.c %D%/metered.h \
	%D%/native.c
