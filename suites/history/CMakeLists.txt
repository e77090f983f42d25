target_link_libraries(history_unit_tests PRIVATE tilecheck_plots)

# The same tests again, in one process so that they share a server. Those left out use no history, or both stores.
add_test(NAME history_on_postgresql COMMAND history_unit_tests --gtest_brief=1
                                            "--gtest_filter=-Changes.*:Evidence.*:Team.*:HistoryFile.*")
set_tests_properties(history_on_postgresql PROPERTIES LABELS history TIMEOUT 900 ENVIRONMENT TILECHECK_TEST_STORE=postgresql)
