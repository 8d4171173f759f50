# Settings, label rules and metrics.

daemon_libdaemon_a_SOURCES += \
	daemon/config.c daemon/config.h daemon/config-entry.h \
	daemon/config-file.c daemon/config-flags.c \
	daemon/config-lines.c daemon/config-lines.h \
	daemon/config-syntax.c daemon/config-text.c \
	daemon/settings.c daemon/settings.h daemon/settings-value.c \
	daemon/core/labels.c daemon/core/labels.h daemon/core/labels-builtin.c \
	daemon/core/labels-match.c daemon/core/labels-types.c \
	daemon/core/labels-pattern.c daemon/core/labels-pattern.h \
	daemon/core/labels-rules.c daemon/core/labels-rules.h \
	daemon/core/metric.c daemon/core/metric.h \
	daemon/core/metric-alias.c daemon/core/metric-alias.h \
	daemon/core/metric-formula.c daemon/core/metric-formula.h
