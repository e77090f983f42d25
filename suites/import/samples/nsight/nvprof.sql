PRAGMA page_size = 512;
CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringTable VALUES (1, 'volta_fp16_s884gemm_fp16_128x64_ldg8_f2f_tn'),
  (2, '{''mod'': ''torch.nn.functional'', ''op'': ''linear'', ''args'': [' ||
      '{''name'': '''', ''type'': ''tensor'', ''shape'': (8, 16), ''dtype'': ''float16''}, ' ||
      '{''name'': '''', ''type'': ''tensor'', ''shape'': (32, 16), ''dtype'': ''float16''}]}');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INT, end INT, cbid INT, processId INT, threadId INT, correlationId INT);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 200, 211, 5, -2, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (start INT, end INT, deviceId INT, streamId INT, correlationId INT, name INT);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1000, 3000, 0, 7, 1, 1);
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER (id INT, flags INT, timestamp INT, name INT, objectId BLOB);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (1, 2, 50, 2, x'05000000FEFFFFFF'), (1, 4, 250, 0, x'05000000FEFFFFFF');
