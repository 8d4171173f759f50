# The ring and native engines.
