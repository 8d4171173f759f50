# The default config, and examples for monitoring agents.

EXTRA_DIST += %D%/cgperf.conf

# The operator owns this file once it exists: it is neither overwritten, nor removed if edited.
config_dir = $(DESTDIR)$(sysconfdir)/cgperf

install-data-local: install-config
install-config:
	$(MKDIR_P) "$(config_dir)/cgperf.conf.d"
	test -e "$(config_dir)/cgperf.conf" || test -h "$(config_dir)/cgperf.conf" || \
		$(INSTALL_DATA) $(srcdir)/%D%/cgperf.conf "$(config_dir)/cgperf.conf"

uninstall-local: uninstall-config
uninstall-config:
	if cmp -s $(srcdir)/%D%/cgperf.conf "$(config_dir)/cgperf.conf"; then \
		rm -f "$(config_dir)/cgperf.conf"; \
	fi
	rmdir "$(config_dir)/cgperf.conf.d" "$(config_dir)" 2>/dev/null || true

.PHONY: install-config uninstall-config

agentsdir = $(docdir)/examples
dist_agents_DATA = %D%/collectd.conf %D%/telegraf.conf
kubernetesdir = $(agentsdir)/kubernetes
dist_kubernetes_DATA = %D%/kubernetes/cgperf.yaml
grafanadir = $(agentsdir)/grafana
dist_grafana_DATA = %D%/grafana/fleet.json
prometheusdir = $(agentsdir)/prometheus
dist_prometheus_DATA = %D%/prometheus/alerts.yml %D%/prometheus/prometheus.yml \
	%D%/prometheus/kubernetes.yml %D%/prometheus/recording.yml %D%/prometheus/rules-test.yml
