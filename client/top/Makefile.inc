# cgperfctl top.

client_libclient_a_SOURCES += \
	%D%/arrange.c \
	%D%/grid.c %D%/grid.h \
	%D%/header.c \
	%D%/keyboard.c %D%/keyboard.h \
	%D%/keys.c \
	%D%/page-cgroups.c \
	%D%/page-help.c \
	%D%/page-processes.c \
	%D%/page-why.c \
	%D%/process-view.c %D%/process-view.h \
	%D%/screen.c %D%/screen.h \
	%D%/sparkline.c %D%/sparkline.h \
	%D%/top.c %D%/top.h
