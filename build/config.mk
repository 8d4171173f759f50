# Settings, label rules and metrics.

daemon_libdaemon_a_SOURCES += \
	daemon/config/config.c daemon/config/config.h daemon/config/entry.h \
	daemon/config/file.c daemon/config/flags.c \
	daemon/config/lines.c daemon/config/lines.h \
	daemon/config/syntax.c daemon/config/text.c \
	daemon/config/settings.c daemon/config/settings.h daemon/config/settings-value.c \
	daemon/core/labels.c daemon/core/labels.h daemon/core/labels-builtin.c \
	daemon/core/labels-match.c daemon/core/labels-types.c \
	daemon/core/labels-pattern.c daemon/core/labels-pattern.h \
	daemon/core/labels-rules.c daemon/core/labels-rules.h \
	daemon/core/metric.c daemon/core/metric.h \
	daemon/core/metric-alias.c daemon/core/metric-alias.h \
	daemon/core/metric-formula.c daemon/core/metric-formula.h

dist_man_MANS += docs/man/cgperf.conf.5
EXTRA_DIST += conf/cgperf.conf

# The operator owns this file once it exists: it is neither overwritten, nor removed if edited.
config_dir = $(DESTDIR)$(sysconfdir)/cgperf

install-data-local: install-config
install-config:
	$(MKDIR_P) "$(config_dir)/cgperf.conf.d"
	test -e "$(config_dir)/cgperf.conf" || test -h "$(config_dir)/cgperf.conf" || \
		$(INSTALL_DATA) $(srcdir)/conf/cgperf.conf "$(config_dir)/cgperf.conf"

uninstall-local: uninstall-config
uninstall-config:
	if cmp -s $(srcdir)/conf/cgperf.conf "$(config_dir)/cgperf.conf"; then \
		rm -f "$(config_dir)/cgperf.conf"; \
	fi
	rmdir "$(config_dir)/cgperf.conf.d" "$(config_dir)" 2>/dev/null || true

.PHONY: install-config uninstall-config

unit_tests += tests/unit/test-config tests/unit/test-config-file tests/unit/test-labels \
	tests/unit/test-labels-builtin tests/unit/test-metric
EXTRA_DIST += tests/unit/labels-text.h

fuzzers += tests/fuzz/fuzz-config tests/fuzz/fuzz-labels tests/fuzz/fuzz-metric
tests_fuzz_fuzz_config_LDADD = $(fuzz_libs) $(daemon_libs)
tests_fuzz_fuzz_labels_LDADD = $(fuzz_libs) $(daemon_libs)
tests_fuzz_fuzz_metric_LDADD = $(fuzz_libs) $(daemon_libs)
