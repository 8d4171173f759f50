# --doctor --self-test.

daemon_libdaemon_a_SOURCES += \
	%D%/answers.c %D%/answers.h \
	%D%/machine.c %D%/machine.h \
	%D%/print.c %D%/print.h \
	%D%/scratch.c %D%/scratch.h \
	%D%/self-test.c %D%/self-test.h \
	%D%/workers.c %D%/workers.h
