/* SPDX-License-Identifier: MIT */
#pragma once

/* Execs the cgperfd that goes with this cgperfctl. If there is none, it complains and returns. */
int exec_cgperfd(const char **arguments);
