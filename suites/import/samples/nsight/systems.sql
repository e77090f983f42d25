PRAGMA page_size = 512;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
INSERT INTO StringIds VALUES (1, 'gemm(float *)'), (2, 'relu(float *)'), (3, 'cudaLaunchKernel_v7000');
-- Process 1, thread 1 is 16777217; the process alone is 16777216.
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start INT, end INT, nameId INT, globalTid INT, correlationId INT, returnValue INT);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (100, 200, 3, 16777217, 1, 0), (300, 400, 3, 16777217, 2, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INT, end INT, deviceId INT, streamId INT, correlationId INT, globalPid INT,
                                         demangledName INT, registersPerThread INT);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (1000, 4000, 0, 7, 1, 16777216, 1, 96), (3000, 5000, 0, 8, 2, 16777216, 2, 16);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start INT, end INT, deviceId INT, streamId INT, bytes INT, copyKind INT);
INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (6000, 6500, 0, 7, 1024, 2);
CREATE TABLE NVTX_EVENTS (start INT, end INT, eventType INT, globalTid INT, text TEXT);
INSERT INTO NVTX_EVENTS VALUES (50, 250, 59, 16777217, 'aten::mm, seq = 1, op_id = 1, sizes = [[8, 4], [4, 2]]');
