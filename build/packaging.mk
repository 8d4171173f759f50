# Units, packages, scripts and guests.
