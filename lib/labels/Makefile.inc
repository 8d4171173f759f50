# The labels that a cgroup's path gives.

lib_libintervals_a_SOURCES += \
	%D%/builtin.c \
	%D%/labels.c %D%/labels.h \
	%D%/match.c \
	%D%/names.h \
	%D%/pattern.c %D%/pattern.h \
	%D%/rules.c %D%/rules.h \
	%D%/types.c
