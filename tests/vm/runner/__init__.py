# SPDX-License-Identifier: MIT
"""Builds and boots the QEMU guests that the tests and benchmarks run in."""
