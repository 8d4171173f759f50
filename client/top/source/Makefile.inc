# Where top's rows come from: a daemon, an archive or a recording.

client_libclient_a_SOURCES += \
	%D%/choices.c %D%/choices.h \
	%D%/describe.c %D%/describe.h \
	%D%/earlier.c %D%/earlier.h \
	%D%/frame.c %D%/frame.h \
	%D%/recording.c %D%/recording.h \
	%D%/replay.c %D%/replay.h \
	%D%/seek.c %D%/seek.h \
	%D%/source.c %D%/source.h \
	%D%/timeline.c %D%/timeline.h \
	%D%/trends.c %D%/trends.h
