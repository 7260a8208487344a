-- A database of format 1, as gemmtune 1.0.0 wrote it, less the variants that it did not measure. Never edit it.
PRAGMA application_id = 1195724116;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE device (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, host TEXT NOT NULL, instance TEXT NOT NULL, type TEXT NOT NULL,
  vendor TEXT NOT NULL, platform TEXT NOT NULL, driver TEXT NOT NULL, position INTEGER NOT NULL,
  compute_units INTEGER NOT NULL, clock_mhz INTEGER NOT NULL, max_work_group_size INTEGER NOT NULL,
  local_memory INTEGER NOT NULL, global_memory INTEGER NOT NULL, vector_bytes INTEGER NOT NULL,
  compute_capability INTEGER NOT NULL, seen_at TEXT NOT NULL);
INSERT INTO device VALUES('882f6267765327fe','pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.00GHz','example','0','cpu','GenuineIntel','Portable Computing Language','3.1+debian',0,2,1995,4096,1048576,23126052864,64,0,'2026-12-26T10:55:21.947753Z');
INSERT INTO device VALUES('ae51267e30dc70c0','host','example','','host','Intel(R) Xeon(R) Processor @ 2.00GHz','','',-1,2,0,1,0,25273536512,4,0,'2026-12-26T10:55:21.947793Z');
CREATE TABLE problem (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, weight REAL NOT NULL,
  m INTEGER NOT NULL, n INTEGER NOT NULL, k INTEGER NOT NULL, batch INTEGER NOT NULL, precision TEXT NOT NULL,
  layout TEXT NOT NULL, trans_a TEXT NOT NULL, trans_b TEXT NOT NULL,
  lda INTEGER NOT NULL, ldb INTEGER NOT NULL, ldc INTEGER NOT NULL, alpha REAL NOT NULL, beta REAL NOT NULL,
  cache TEXT NOT NULL,
  family TEXT NOT NULL, sizes TEXT NOT NULL, flops REAL NOT NULL, bytes REAL NOT NULL, seen_at TEXT NOT NULL);
INSERT INTO problem VALUES('96e37cbe2138593a','',1.0,8,8,8,1,'fp32','row','N','N',8,8,8,1.0,0.0,'warm','','',1024.0,768.0,'2026-12-26T10:55:21.952052Z');
CREATE TABLE variant (
  hash TEXT PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL, manifest TEXT NOT NULL, source TEXT NOT NULL,
  path TEXT NOT NULL, version TEXT NOT NULL, baseline INTEGER NOT NULL, given INTEGER NOT NULL,
  family TEXT NOT NULL, checks_itself INTEGER NOT NULL);
INSERT INTO variant VALUES('637f18bb6a418cfb','naive','kernel',replace('name = "naive"\nsummary = "One work-item for each element of C; the baseline"\nsource = "naive.cl"\nprecisions = ["fp32", "fp64", "fp16", "bf16", "tf32"]\nbaseline = true\npriority = -10\nconstraints = ["WG_X * WG_Y <= max_work_group_size"]\n\n[parameters]\nWG_X = [16, 4, 8, 32, 64]\nWG_Y = [16, 1, 4, 8, 32]\n\n[[launch]]\nkernel = "gemm"\narguments = ["m", "n", "k", "alpha", "a", "lda", "stride_a", "b", "ldb", "stride_b", "beta", "c", "ldc", "stride_c"]\nglobal = ["round_up(n, WG_X)", "round_up(m, WG_Y)", "batch"]\nlocal = ["WG_X", "WG_Y", 1]\n','\n',char(10)),replace('#line 1 "naive.cl"\n// One work-item for each element of C: it walks along a row of A and down a column of B.\n//\n//            B  . . | . .\n//               . . | . .\n//   A . . .  C  . . . . .\n//     -----     . . x . .\n//\n// WG_X, WG_Y  the work-group''s columns and rows\n\n#line 1 "common.cl"\n// What all the built-in kernels share: the arguments of a GEMM, and elements of each precision as REAL values.\n\n#ifdef PRECISION_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n\n#define INLINE static inline __attribute__((always_inline))\n#define UNROLL _Pragma("unroll")\n#define JOIN_(first, second) first##second\n#define JOIN(first, second) JOIN_(first, second)\n\n// The arguments that each manifest lists first. A batch''s matrices are `stride` elements apart.\n#define GEMM_ARGUMENTS                                                                                              \\n  int m, int n, int k, REAL alpha, __global const STORAGE *restrict a, int lda, long stride_a,                      \\n      __global const STORAGE *restrict b, int ldb, long stride_b, REAL beta, __global STORAGE *restrict c, int ldc, \\n      long stride_c\n\n#define SELECT_PRODUCT(index) (a += (index)*stride_a, b += (index)*stride_b, c += (index)*stride_c)\n\n// bf16 is the upper half of a float. This rounds a float''s bits to the nearest such half, ties to even.\n#define ROUNDED_TO_BF16(bits) (((bits) + 0x7fffu + (((bits) >> 16) & 1u)) >> 16)\n\nINLINE REAL load(__global const STORAGE* from) {\n#if defined(PRECISION_fp16)\n  return vload_half(0, from);\n#elif defined(PRECISION_bf16)\n  return as_float((uint)*from << 16);\n#else\n  return *from;\n#endif\n}\n\nINLINE void store(REAL value, __global STORAGE* to) {\n#if defined(PRECISION_fp16)\n  vstore_half(value, 0, to);\n#elif defined(PRECISION_bf16)\n  *to = (ushort)ROUNDED_TO_BF16(as_uint(value));\n#else\n  *to = value;\n#endif\n}\n\n// Elements of op(A) and op(B).\n#define A_AT(row, depth) load(a + (TRANS_A ? (long)(depth)*lda + (row) : (long)(row)*lda + (depth)))\n#define B_AT(depth, column) load(b + (TRANS_B ? (long)(column)*ldb + (depth) : (long)(depth)*ldb + (column)))\n\n// C = alpha sum + beta C. With beta = 0 the old C is not read, since it may hold NaN.\nINLINE void update(__global STORAGE* c, REAL alpha, REAL sum, REAL beta) {\n  store(beta == 0 ? alpha * sum : alpha * sum + beta * load(c), c);\n}\n#line 11 "naive.cl"\n\n__kernel void gemm(GEMM_ARGUMENTS) {\n  const int column = get_global_id(0);\n  const int row = get_global_id(1);\n  if (row >= m || column >= n) return;\n  SELECT_PRODUCT(get_global_id(2));\n  REAL sum = 0;\n  for (int depth = 0; depth < k; ++depth) sum += A_AT(row, depth) * B_AT(depth, column);\n  update(c + (long)row * ldc + column, alpha, sum, beta);\n}\n','\n',char(10)),'','',1,0,'',0);
CREATE TABLE variant_file (
  hash TEXT NOT NULL REFERENCES variant, name TEXT NOT NULL, contents BLOB NOT NULL, PRIMARY KEY (hash, name));
CREATE TABLE current_variant (
  device_id TEXT NOT NULL REFERENCES device, name TEXT NOT NULL, hash TEXT NOT NULL REFERENCES variant,
  seen_at TEXT NOT NULL, PRIMARY KEY (device_id, name));
INSERT INTO current_variant VALUES('882f6267765327fe','naive','637f18bb6a418cfb','2026-12-26T10:55:21.949048Z');
CREATE TABLE run (
  id TEXT PRIMARY KEY, started_at TEXT NOT NULL, host TEXT NOT NULL, command TEXT NOT NULL,
  gemmtune_version TEXT NOT NULL);
INSERT INTO run VALUES('1cfd20df880cf054','2026-12-26T10:55:21.939694Z','example','gemmtune run --size 8 --variant naive --params WG_X=4|8192 WG_Y=4 --device cpu','1.0.0');
CREATE TABLE measurement (
  run_id TEXT NOT NULL REFERENCES run, number INTEGER NOT NULL, measured_at TEXT NOT NULL,
  device_id TEXT NOT NULL REFERENCES device, driver TEXT NOT NULL, problem_id TEXT NOT NULL REFERENCES problem,
  variant_hash TEXT NOT NULL REFERENCES variant, parameters TEXT NOT NULL, stage TEXT NOT NULL,
  status TEXT NOT NULL, reason TEXT NOT NULL, max_error REAL, time_ms REAL, low_ms REAL, high_ms REAL,
  sample_count INTEGER NOT NULL, calls_per_sample INTEGER NOT NULL,
  kernel_ms REAL, host_ms REAL, build_ms REAL, first_call_ms REAL, cold_start_ms REAL,
  timeout_s REAL NOT NULL, build_timeout_s REAL NOT NULL, worthwhile_s REAL NOT NULL,
  options TEXT NOT NULL, samples_ms TEXT NOT NULL, log TEXT NOT NULL, measured_on TEXT NOT NULL,
  PRIMARY KEY (run_id, number));
INSERT INTO measurement VALUES('1cfd20df880cf054',1,'2026-12-26T10:55:21.961532Z','882f6267765327fe','3.1+debian','96e37cbe2138593a','637f18bb6a418cfb','WG_X=8192 WG_Y=4','search','unsupported','breaks the constraint `WG_X * WG_Y <= max_work_group_size`',NULL,NULL,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL,10.0,120.0,1000000000.0,'','[]','','');
INSERT INTO measurement VALUES('1cfd20df880cf054',2,'2026-12-26T10:55:24.122381Z','882f6267765327fe','3.1+debian','96e37cbe2138593a','637f18bb6a418cfb','WG_X=4 WG_Y=4','search','ok','',1.8787098496336746659e-07,0.011056438053097345994,0.010861481481481482375,0.011420451327433628688,40,270,0.0089090000000000002522,0.011643827441472982126,1741.1781849987164605,154.43387699997401796,NULL,10.0,120.0,30.0,'-DREAL=float -DSTORAGE=float -DPRECISION_fp32=1 -DTRANS_A=0 -DTRANS_B=0 -DWG_X=4 -DWG_Y=4','[0.01200057522123894,0.010845176991150443,0.010964610619469028,0.010734884955752212,0.011157849557522123,0.011099681415929203,0.011050522123893805,0.012098053097345131,0.011516017699115044,0.011926840707964601,0.011179743362831859,0.011469929203539822,0.0108600796460177,0.011062353982300885,0.01161404424778761,0.011420451327433629,0.01607236283185841,0.011560955752212387,0.01115887610619469,0.012141274074074076,0.008614129629629631,0.01051414074074074,0.010017596296296297,0.009946288888888889,0.010478837037037038,0.014249385185185185,0.010968314814814816,0.01061082962962963,0.010952085185185183,0.017116099999999995,0.010861481481481482,0.010784918518518519,0.012442222222222223,0.010624281481481482,0.011031822222222223,0.010710581481481482,0.010607451851851852,0.01120152962962963,0.011482229629629628,0.010870274074074074]','','');
INSERT INTO measurement VALUES('1cfd20df880cf054',3,'2026-12-26T10:55:24.187918Z','882f6267765327fe','3.1+debian','96e37cbe2138593a','637f18bb6a418cfb','WG_X=4 WG_Y=4','final','ok','',1.8787098496336746659e-07,0.011077079646017699496,0.010394159292035397637,0.011579451327433629842,15,157,0.0041030000000000007437,0.01172985172592991461,1741.1781849987164605,154.43387699997401796,NULL,10.0,120.0,1000000000.0,'-DREAL=float -DSTORAGE=float -DPRECISION_fp32=1 -DTRANS_A=0 -DTRANS_B=0 -DWG_X=4 -DWG_Y=4','[0.010434486725663716,0.010715902654867257,0.011465150442477878,0.0110770796460177,0.01060824778761062,0.010394159292035398,0.010382513274336284,0.009906805309734514,0.01157945132743363,0.011525858407079644,0.011773433628318584,0.009518140127388535,0.03321805732484077,0.01112887898089172,0.025512031847133756]','','');
CREATE TABLE lineup (
  id INTEGER PRIMARY KEY, device_id TEXT NOT NULL, problem_id TEXT NOT NULL, variant_hash TEXT NOT NULL,
  driver TEXT NOT NULL, UNIQUE (device_id, problem_id, variant_hash, driver));
INSERT INTO lineup VALUES(1,'882f6267765327fe','96e37cbe2138593a','637f18bb6a418cfb','3.1+debian');
CREATE TABLE standing (
  lineup INTEGER NOT NULL REFERENCES lineup, parameters TEXT NOT NULL, ranks INTEGER NOT NULL,
  measured_at TEXT NOT NULL, is_final INTEGER NOT NULL, time_ms REAL NOT NULL, run_id TEXT NOT NULL,
  number INTEGER NOT NULL, UNIQUE (lineup, parameters));
INSERT INTO standing VALUES(1,'WG_X=8192 WG_Y=4',1,'2026-12-26T10:55:21.961532Z',0,1e999,'1cfd20df880cf054',1);
INSERT INTO standing VALUES(1,'WG_X=4 WG_Y=4',1,'2026-12-26T10:55:24.187918Z',1,0.011077079646017699496,'1cfd20df880cf054',3);
CREATE TABLE probe (
  run_id TEXT NOT NULL REFERENCES run, number INTEGER NOT NULL, measured_at TEXT NOT NULL,
  device_id TEXT NOT NULL REFERENCES device, driver TEXT NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
  method TEXT NOT NULL, bytes INTEGER NOT NULL, work_group INTEGER NOT NULL, flops REAL NOT NULL, time_ms REAL,
  failure TEXT NOT NULL, PRIMARY KEY (run_id, number));
CREATE INDEX measurement_cold_starts ON measurement (measured_at) WHERE cold_start_ms IS NOT NULL;
CREATE INDEX standing_by_time ON standing (lineup, time_ms);
CREATE INDEX standing_by_date ON standing (lineup, measured_at);
CREATE INDEX standing_finals ON standing (lineup, measured_at) WHERE is_final;
CREATE TRIGGER keep_standing AFTER INSERT ON measurement BEGIN
  INSERT INTO lineup VALUES (NULL, new.device_id, new.problem_id, new.variant_hash, new.driver) ON CONFLICT DO NOTHING;
  INSERT INTO standing
    SELECT id, new.parameters, new.stage <> 'bench' OR new.status <> 'ok', new.measured_at,
           new.stage = 'final' AND new.status = 'ok', coalesce(new.time_ms, 9e999), new.run_id, new.number
    FROM lineup
    WHERE (device_id, problem_id, variant_hash, driver) = (new.device_id, new.problem_id, new.variant_hash, new.driver)
  ON CONFLICT DO UPDATE SET (ranks, measured_at, is_final, time_ms, run_id, number) =
    (excluded.ranks, excluded.measured_at, excluded.is_final, excluded.time_ms, excluded.run_id, excluded.number)
  WHERE (excluded.ranks, excluded.measured_at, excluded.number) > (ranks, measured_at, number);
END;
CREATE VIEW history AS
SELECT d.name AS device, d.host, x.device_id, x.problem_id, p.name, p.weight, p.m, p.n, p.k, p.batch, p.precision,
  p.layout, p.trans_a, p.trans_b, p.lda, p.ldb, p.ldc, p.alpha, p.beta, p.cache, p.family, p.sizes,
       v.checks_itself, v.name AS variant, x.parameters,
  x.stage, x.status, x.reason, x.max_error, x.time_ms, x.low_ms, x.high_ms,
  1e-6 * nullif(p.flops, 0) / x.time_ms AS gflops,
  x.kernel_ms, x.host_ms, x.build_ms, x.first_call_ms, x.cold_start_ms,
  x.samples_ms, x.calls_per_sample, x.options, x.log,
  x.driver, v.version AS library_version, v.hash AS source_hash, x.measured_at, x.measured_on, x.run_id, x.number,
  x.driver <> d.driver OR x.variant_hash IS NOT c.hash AS stale
FROM measurement x JOIN device d ON d.id = x.device_id JOIN problem p ON p.id = x.problem_id
  JOIN variant v ON v.hash = x.variant_hash
  LEFT JOIN current_variant c ON c.device_id = x.device_id AND c.name = v.name;
CREATE VIEW results AS
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY device_id, problem_id, variant, parameters
                               ORDER BY stale, measured_at DESC, number DESC) AS recency FROM history)
WHERE recency = 1;
CREATE VIEW best AS
WITH standing AS (
  SELECT * FROM (
    SELECT *, row_number() OVER (PARTITION BY device_id, problem_id, variant, parameters
                                 ORDER BY stale, stage = 'bench' AND status = 'ok', measured_at DESC, number DESC)
      AS recency FROM history)
  WHERE recency = 1 AND status = 'ok'),
settled AS (
  SELECT *, measured_at < coalesce(max(CASE stage WHEN 'final' THEN measured_at END)
                                   OVER (PARTITION BY device_id, problem_id, variant, stale), '') AS outdated
  FROM standing)
SELECT * FROM (
  SELECT *, row_number() OVER (PARTITION BY device_id, problem_id ORDER BY stale, outdated, time_ms) AS place
  FROM settled)
WHERE place = 1;
COMMIT;
