# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the scripts share: the package list, and builds outside the sources.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '==> %s\n' "$*"
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# configure_build DIRECTORY [OPTION...]: a directory that is configured already is left as it is.
configure_build() {
	local directory=$1
	shift
	[ -x "$top/configure" ] || (cd "$top" && ./autogen.sh >/dev/null)
	[ ! -f "$directory/Makefile" ] || return 0
	mkdir -p "$directory"
	(cd "$directory" && "$top/configure" --quiet "$@")
}
