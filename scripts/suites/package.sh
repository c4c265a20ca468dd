# shellcheck shell=bash
# Users' projects outside the checkout, by every route.

need_cmake
need_packages git pkg-config
need_middlewares
need_python pytest
pytest -q -p no:cacheprovider tests/package
