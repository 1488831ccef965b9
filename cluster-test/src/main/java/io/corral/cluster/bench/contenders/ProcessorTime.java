package io.corral.cluster.bench.contenders;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/** The processor time that this JVM has used. */
final class ProcessorTime {
  private ProcessorTime() {}

  /**
   * That of the whole process, that of Corral's loop if it has one, and about that of the
   * compilers.
   */
  static long[] micros() {
    long process =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime();
    long loop =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("corral-loop"))
            .mapToLong(
                thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
            .sum();
    return new long[] {
      process / 1000,
      loop / 1000,
      1000 * ManagementFactory.getCompilationMXBean().getTotalCompilationTime()
    };
  }
}
