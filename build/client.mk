# libcgperf and cgperfctl.
