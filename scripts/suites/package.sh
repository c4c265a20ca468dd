# shellcheck shell=bash
# Users' projects outside the checkout, by every route.

need_cmake
need_packages git pkg-config make gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
need_middlewares
need_python pytest colcon-{core,cmake,cargo,metadata,recursive-crawl}
for target in thumbv6m-none-eabi thumbv7em-none-eabihf; do need_rust_target $target; done
pytest -q -p no:cacheprovider tests/package
