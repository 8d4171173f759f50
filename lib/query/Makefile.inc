# Parsing a query, and answering it.

lib_libintervals_a_SOURCES += \
	%D%/answer.c %D%/answer.h \
	%D%/glob.c %D%/glob.h \
	%D%/query.c %D%/query.h \
	%D%/range.c %D%/range.h \
	%D%/select.c %D%/select.h \
	%D%/value.c %D%/value.h \
	%D%/waits.c %D%/waits.h
