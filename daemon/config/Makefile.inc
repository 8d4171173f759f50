# Settings, flags and config files.

daemon_libdaemon_a_SOURCES += \
	%D%/config.c %D%/config.h \
	%D%/entry.h \
	%D%/event-keys.c %D%/event-keys.h \
	%D%/file.c \
	%D%/flags.c \
	%D%/lines.c %D%/lines.h \
	%D%/resolve.c %D%/resolve.h \
	%D%/settings.c %D%/settings.h \
	%D%/settings-value.c \
	%D%/syntax.c \
	%D%/text.c
