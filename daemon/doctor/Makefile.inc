# --doctor and --list-events.

daemon_libdaemon_a_SOURCES += \
	%D%/doctor.c %D%/doctor.h \
	%D%/exam.c %D%/exam.h \
	%D%/facts-counting.c \
	%D%/facts.c %D%/facts.h \
	%D%/findings-hardware.c \
	%D%/findings.c %D%/findings.h \
	%D%/list-events.c %D%/list-events.h \
	%D%/trial.c %D%/trial.h
