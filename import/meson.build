sources += files('chip.c', 'counts.c', 'files.c', 'kernels.c', 'kinds.c', 'open.c', 'roofs.c', 'timeline.c', 'totals.c')
sources += files('text/lines.c', 'text/number.c', 'text/rows.c')
sources += files('ncu/csv.c', 'ncu/launch.c', 'ncu/metrics.c', 'ncu/text.c', 'ncu/values.c')
sources += files('gpu_trace.c', 'nvprof.c', 'rocprof.c', 'rocprof_counters.c', 'summary.c')
sources += files('snapdragon.c', 'streamline.c', 'stream.c', 'table/header.c', 'table/table.c')
sources += files('database.c', 'spans.c', 'sqlite.c', 'tools.c')
sources += files('torch/calls.c', 'torch/elementwise.c', 'torch/events.c', 'torch/graphs.c', 'torch/host.c', 'torch/inductor.c',
                 'torch/inputs.c', 'torch/launches.c', 'torch/operators.c', 'torch/products.c', 'torch/steps.c', 'torch/trace.c')
