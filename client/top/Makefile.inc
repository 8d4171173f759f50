# cgperfctl top.

client_libclient_a_SOURCES += \
	%D%/arrange.c \
	%D%/process-view.c %D%/process-view.h \
	%D%/frames.c %D%/frames.h \
	%D%/grid.c %D%/grid.h \
	%D%/keys.c \
	%D%/page-cgroups.c \
	%D%/page-processes.c \
	%D%/recording.c %D%/recording.h \
	%D%/replay.c %D%/replay.h \
	%D%/screen.c %D%/screen.h \
	%D%/seek.c %D%/seek.h \
	%D%/sparkline.c %D%/sparkline.h \
	%D%/timeline.c %D%/timeline.h \
	%D%/top.c %D%/top.h
