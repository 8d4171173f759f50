# Event names and PMUs.

daemon_libdaemon_a_SOURCES += \
	%D%/draft.c %D%/draft.h \
	%D%/failure.c \
	%D%/familiar.c %D%/familiar.h \
	%D%/generic.c %D%/generic.h \
	%D%/listing.c %D%/listing.h \
	%D%/lookup.c %D%/lookup.h \
	%D%/name.c %D%/name.h \
	%D%/pmu.c %D%/pmu.h \
	%D%/spec.c %D%/spec.h \
	%D%/sysfs.c %D%/sysfs.h \
	%D%/terms.c %D%/terms.h \
	%D%/topdown.c %D%/topdown.h \
	%D%/tracepoint.c %D%/tracepoint.h \
	%D%/unknown.c %D%/unknown.h \
	%D%/vendor.c %D%/vendor.h \
	%D%/waits.c %D%/waits.h
