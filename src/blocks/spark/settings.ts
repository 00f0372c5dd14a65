// How pcmf sets Spark up. The user's own configuration overrides all of it.

/** A JVM's dearer compiler pays only where it has spare cores and rows to work on. */
const QUICK_COMPILER = "-XX:TieredStopAtLevel=1";

/** Spark writes each field to Arrow by itself, so Arrow's checks of bounds are a large part of reading a file. */
const UNCHECKED_ARROW = "-Darrow.enable_unsafe_memory_access=true";

const isLocal = (master: string) => master.startsWith("local");
const isLocalCluster = (master: string) => master.startsWith("local-cluster");

export function settingsFor(master: string): Record<string, string> {
  return {
    "spark.app.name": "pcmf",
    "spark.driver.maxResultSize": "0",
    "spark.ui.showConsoleProgress": "false",
    "spark.executor.defaultJavaOptions": `${UNCHECKED_ARROW} ${isLocalCluster(master) ? QUICK_COMPILER : ""}`,
    // Factors do not compress.
    "spark.broadcast.compress": "false",
    "spark.rdd.compress": "false",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "262144",
    // Under any lower limit, Spark measures the batch after each row.
    "spark.sql.execution.arrow.maxBytesPerBatch": String(2 ** 31 - 1),
    // These three make it read as pcmf does. A folder `user=007` holds the id 007.
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.legacy.parquet.nanosAsLong": "true",
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",
    ...(isLocal(master) && {
      "spark.ui.enabled": "false",
      "spark.driver.host": "127.0.0.1",
      "spark.sql.shuffle.partitions": "8",
    }),
  };
}

/** Under `local`, the driver's JVM is the executor too. Otherwise it only schedules. */
export function environmentFor(master: string): Record<string, string> {
  return {
    SPARK_SUBMIT_OPTS: isLocal(master) && !isLocalCluster(master) ? UNCHECKED_ARROW : QUICK_COMPILER,
    ...(isLocal(master) && { SPARK_LOCAL_IP: "127.0.0.1" }),
  };
}
