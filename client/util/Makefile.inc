# What every part of the client uses.

client_libclient_a_SOURCES += \
	%D%/glyphs.c %D%/glyphs.h \
	%D%/handles.h \
	%D%/path.h \
	%D%/query-list.c %D%/query-list.h \
	%D%/release.h \
	%D%/shorten.c %D%/shorten.h \
	%D%/span.c %D%/span.h \
	%D%/terminal.c %D%/terminal.h \
	%D%/zone.c %D%/zone.h
