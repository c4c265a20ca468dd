# shellcheck shell=bash
# The C and C++ tests and every hosted example, with both compilers. Each builds some of the standards.

need_cmake
need_packages clang
build_and_test gcc -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ -DCMAKE_BUILD_TYPE=Release -DNROS_SAFETY_ADAPTERS=OFF '-DNROS_SAFETY_CPP_VARIANTS=14_with_exceptions;20'
build_and_test clang -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DNROS_SAFETY_ADAPTERS=OFF -DNROS_SAFETY_CPP_VARIANTS=17

need_python pytest scapy autosar-e2e
NROS_SAFETY_BUILD=$root/target/cmake/gcc pytest -q -p no:cacheprovider tests/someip
