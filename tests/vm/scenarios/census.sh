# SPDX-License-Identifier: MIT
# The doctor, on a PMU with six general counters and one for cycles alone.
. ./lib.sh

six=$(repeat 6 'instructions/name=i#/')
record fitting cgperfd --doctor --json --events "cycles,$six,cpu-clock"
record crowded cgperfd --doctor --json --events "instructions,$six"
workload oracle "$(repeat 5 instructions:D)" - sh -eu -c ". ./lib.sh
	record beside_rival cgperfd --doctor --json --events cycles,instructions
	printf '\n@ rival\n'"
