# --doctor and --list-events.

daemon_libdaemon_a_SOURCES += \
	%D%/doctor.c %D%/doctor.h \
	%D%/facts.c %D%/facts.h \
	%D%/findings.c %D%/findings.h \
	%D%/list-events.c %D%/list-events.h
