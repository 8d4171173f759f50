# Units, packages, scripts and documents.

EXTRA_DIST += .clang-format .clang-tidy setup.cfg scripts
