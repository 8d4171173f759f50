# Event names and PMUs.

daemon_libdaemon_a_SOURCES += \
	%D%/draft.c %D%/draft.h \
	%D%/failure.c \
	%D%/generic.c %D%/generic.h \
	%D%/listing.c %D%/listing.h \
	%D%/name.c %D%/name.h \
	%D%/pmu.c %D%/pmu.h \
	%D%/spec.c %D%/spec.h \
	%D%/suggest.c %D%/suggest.h \
	%D%/sysfs.c %D%/sysfs.h \
	%D%/terms.c %D%/terms.h \
	%D%/tracepoint.c %D%/tracepoint.h \
	%D%/vendor.c %D%/vendor.h \
	%D%/waits.c %D%/waits.h
