# SPDX-License-Identifier: MIT
"""What the sections of the benchmark share: contenders, rounds and reports."""
