# cgperfctl.

bin_PROGRAMS = cgperfctl
cgperfctl_SOURCES = %D%/main.c
cgperfctl_LDADD = $(client_libs)

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = %D%/completion/cgperfctl %D%/completion/cgperfd
