# cgperfctl why: from replies to facts, from facts to a verdict, and from that to words.

client_libclient_a_SOURCES += \
	%D%/ask.c %D%/ask.h \
	%D%/culprits.c %D%/culprits.h \
	%D%/explain.c %D%/explain.h \
	%D%/facts.c %D%/facts.h \
	%D%/findings.c %D%/findings.h \
	%D%/print.h \
	%D%/print-evidence.c \
	%D%/print-json.c \
	%D%/print-text.c \
	%D%/suspects.c %D%/suspects.h \
	%D%/verdict.c %D%/verdict.h \
	%D%/why.c
