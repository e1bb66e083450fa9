sources += files('arena.c', 'clock.c', 'cuda_files.c', 'embedded.c', 'error.c', 'escape.c', 'expression.c', 'file.c',
                 'hash.c', 'json.c', 'library.c', 'map.c', 'memory.c', 'process.c', 'signature.c', 'statements.c',
                 'stats.c', 'text.c', 'threads.c', 'units.c', 'utf8.c')
