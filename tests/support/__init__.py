# SPDX-License-Identifier: MIT
"""What the system tests and the benchmark share."""
