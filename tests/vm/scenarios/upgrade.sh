# SPDX-License-Identifier: MIT
# usage: upgrade.sh
# The first release's package runs with an edited config and a drop-in, and today's replaces it.
. ./lib.sh
unset CGPERF_SOCKET
export DEBIAN_FRONTEND=noninteractive
config=/etc/cgperf/cgperf.conf

apt-get install --yes /job/old/*.deb >&2
sed -i -e 's/^#interval = .*/interval = 500ms/' -e "s/^#listen = .*/listen = $address/" $config
printf '%s\n' '[metrics]' 'waiting = page_faults / 2' >$config.d/mine.conf
cp $config /tmp/edited
cp /usr/bin/cgperfctl /tmp/old-cgperfctl
systemctl restart cgperfd
wait_for get /healthz >/dev/null
record before get /v1/status

# As unattended-upgrades answers the question about an edited file.
apt-get install --yes -o Dpkg::Options::=--force-confold /job/cgperf_*.deb >&2
wait_for get /healthz >/dev/null
settle
record after get /v1/status
record config cmp $config /tmp/edited
record old-client /tmp/old-cgperfctl snapshot --json
record why cgperfctl why --json
record archive cgperfctl --archive /var/lib/cgperf snapshot --json
