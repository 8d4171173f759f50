# cgperfctl diff: from two spans to changes, and from those to text.

client_libclient_a_SOURCES += \
	%D%/changes.c %D%/changes.h \
	%D%/diff.c \
	%D%/print.h \
	%D%/print-csv.c \
	%D%/print-json.c \
	%D%/print-table.c \
	%D%/spans.c %D%/spans.h
