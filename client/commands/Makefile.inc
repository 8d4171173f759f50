# The commands that ask once and print.

client_libclient_a_SOURCES += \
	%D%/commands.h \
	%D%/delegate.c %D%/delegate.h \
	%D%/export.c \
	%D%/intervals.c \
	%D%/output-file.c %D%/output-file.h \
	%D%/ps.c \
	%D%/status.c \
	%D%/waits.c
