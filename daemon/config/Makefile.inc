# Settings, flags and config files.

daemon_libdaemon_a_SOURCES += \
	%D%/config.c %D%/config.h \
	%D%/entry.h \
	%D%/file.c \
	%D%/flags.c \
	%D%/lines.c %D%/lines.h \
	%D%/resolve.c %D%/resolve.h \
	%D%/settings.c %D%/settings.h \
	%D%/settings-value.c \
	%D%/syntax.c \
	%D%/text.c
