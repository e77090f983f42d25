<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="benchmarks" xml-format-version="3">
  <TestCase name="Sorting">
    <BenchmarkResults name="big" samples="100" iterations="1">
      <mean value="2.5e+08" lowerBound="2.4e+08" upperBound="2.6e+08" ci="0.95"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
</Catch2TestRun>
