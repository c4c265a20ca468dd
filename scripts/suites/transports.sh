# shellcheck shell=bash
# The adapters, between separate processes on loopback, with multicast and scouting off.

need_cmake
need_middlewares
need_python pytest 'eclipse-zenoh==1.7.*'

folder=target/cmake/transports
quietly cmake -S . -B $folder -G Ninja -DNROS_SAFETY_TESTS=ON -DCMAKE_BUILD_TYPE=Release
quietly cmake --build $folder --target {zenoh,cyclonedds}_{talker,listener,relay,test,network_test} \
    cyclonedds_{typed_topic,types_test}
ctest --test-dir $folder --output-on-failure --no-tests=error --tests-regex '^(zenoh|cyclonedds)_'
NROS_SAFETY_BUILD=$root/$folder pytest -q -p no:cacheprovider tests/transports
