# The ring and native engines.

daemon_libdaemon_a_SOURCES += \
	daemon/host/ring-attr.c daemon/host/ring-attr.h
