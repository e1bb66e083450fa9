project('rafter', 'c', version: '1.2.0', license: 'MIT', meson_version: '>=1.0',
        default_options: ['c_std=c11', 'warning_level=2', 'optimization=2', 'debug=false', 'default_library=static'])

fs = import('fs')
cc = meson.get_compiler('c')

# The host's reference results must not depend on whether the compiler fuses a multiply and an add.
add_project_arguments('-D_GNU_SOURCE', '-DRAFTER_VERSION="@0@"'.format(meson.project_version()),
                      '-ffp-contract=off', language: 'c')

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

root_include = include_directories('.')

# What the system lacks is downloaded and built: see subprojects/.
libraries = [
  dependency('jansson', version: '>=2.11', static: get_option('static_deps')),
  dependency('zlib', static: get_option('static_deps')),
  cc.find_library('m', required: false),
  dependency('dl'),
  dependency('threads'),
]
if not cc.has_header('CL/cl.h')
  add_project_dependencies(dependency('OpenCL-Headers'), language: 'c')
endif

# Each folder appends to these.
sources = []
cli_sources = []
embedded_files = [] # paths from the root; a path may be a glob

foreach folder : ['base', 'record', 'calib', 'judge', 'import', 'trace', 'kernels', 'bench', 'bench/telemetry', 'bench/user', 'plot', 'report', 'cli']
  subdir(folder)
endforeach

embedded_source = custom_target('embedded files', output: 'embedded_files.c', depfile: 'embedded_files.d',
  command: [find_program('tools/embed-files'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@',
            embedded_files, 'results/boards/*/result.json'])

product_library = static_library('rafter', sources, embedded_source, dependencies: libraries)
cli_library = static_library('rafter-cli', cli_sources, dependencies: libraries)
product = declare_dependency(link_with: [cli_library, product_library], dependencies: libraries,
                             include_directories: root_include)

rafter = executable('rafter', 'cli/main.c', dependencies: product, install: true)

generated_references = []
subdir('cli/reference')

documents = get_option('datadir') / 'doc/rafter'
install_data('LICENSE', install_dir: documents)
install_subdir('docs', install_dir: documents)
install_data('results/result.schema.json', install_dir: get_option('datadir') / 'rafter')
install_data('slurm/rafter-sweep.sbatch', install_dir: get_option('datadir') / 'rafter')
# A wheel has no share/, so the script also stands beside the program.
install_data('slurm/rafter-sweep.sbatch', install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x',
             install_tag: 'runtime')

subdir('tests')
