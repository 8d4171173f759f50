# Opening and reading counters.

daemon_libdaemon_a_SOURCES += \
	%D%/attr.c \
	%D%/budget.c %D%/budget.h \
	%D%/countable.c %D%/countable.h \
	%D%/counter.c %D%/counter.h \
	%D%/masks.c %D%/masks.h \
	%D%/probe.c %D%/probe.h
