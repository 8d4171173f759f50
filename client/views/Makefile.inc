# Snapshots, waits and processes as tables and CSV.

client_libclient_a_SOURCES += \
	%D%/coverage.c %D%/coverage.h \
	%D%/past-processes.c %D%/past-processes.h \
	%D%/printer.c %D%/printer.h \
	%D%/process-list.c %D%/process-list.h \
	%D%/snapshot-csv.c \
	%D%/snapshot-table.c \
	%D%/wait-list.c %D%/wait-list.h
