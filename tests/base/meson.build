unit_tests += {
  'arena': files('arena_test.c'),
  'cuda_files': files('cuda_files_test.c'),
  'files': files('files_test.c'),
  'json': files('json_test.c'),
  'map': files('map_test.c'),
  'signature': files('signature_test.c'),
  'text': files('text_test.c'),
  'units': files('units_test.c'),
}
