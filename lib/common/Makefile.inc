# The few helpers that every part uses.

lib_libcommon_la_SOURCES = \
	%D%/budget.h \
	%D%/bytes.h \
	%D%/duration.c %D%/duration.h \
	%D%/error.c %D%/error.h \
	%D%/escape.c %D%/escape.h \
	%D%/flags.c %D%/flags.h \
	%D%/hash.h \
	%D%/number.c %D%/number.h \
	%D%/placement.h \
	%D%/sort.c %D%/sort.h \
	%D%/suggest.c %D%/suggest.h \
	%D%/timestamp.c %D%/timestamp.h \
	%D%/unescape.c \
	%D%/util.h
