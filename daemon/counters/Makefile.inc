# Opening and reading counters.

daemon_libdaemon_a_SOURCES += \
	%D%/budget.c %D%/budget.h \
	%D%/countable.c %D%/countable.h \
	%D%/counter.c %D%/counter.h \
	%D%/probe.c %D%/probe.h \
	%D%/ring-attr.c %D%/ring-attr.h
