# Parsing a query, and answering it.

lib_libintervals_a_SOURCES += \
	%D%/answer.c %D%/answer.h \
	%D%/context.h \
	%D%/cursor.c %D%/cursor.h \
	%D%/events.c %D%/events.h \
	%D%/export.c %D%/export.h \
	%D%/glob.c %D%/glob.h \
	%D%/group-totals.c %D%/group-totals.h \
	%D%/members.c %D%/members.h \
	%D%/piece.c %D%/piece.h \
	%D%/processes.c %D%/processes.h \
	%D%/query.c %D%/query.h \
	%D%/range.c %D%/range.h \
	%D%/rank.c %D%/rank.h \
	%D%/screen.c %D%/screen.h \
	%D%/select.c %D%/select.h \
	%D%/value.c %D%/value.h \
	%D%/waits.c %D%/waits.h
