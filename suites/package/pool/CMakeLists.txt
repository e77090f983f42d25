cmake_minimum_required(VERSION 3.22)
project(pool CXX)
enable_testing()

find_package(tilecheck REQUIRED COMPONENTS testing)
set(toy "${tilecheck_SCHEMA_DIR}/drivers/examples/toy_driver.py")
tilecheck_add_suite(toy_tests SOURCES toy_test.cpp OWN_MAIN REQUIRE_DEVICE
  DEVICES "npu=driver:/usr/bin/python3 '${PROJECT_SOURCE_DIR}/on_board.py' {board} '${toy}'"
  BOARDS Lab-1.example lab-2)
add_test(NAME command COMMAND tilecheck::command --version)
