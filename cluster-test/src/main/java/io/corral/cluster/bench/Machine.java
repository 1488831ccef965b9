package io.corral.cluster.bench;

import java.lang.management.ManagementFactory;
import java.util.Locale;

/** What a figure was measured on. */
public final class Machine {
  private Machine() {}

  public static String describe() {
    return String.format(
        Locale.ROOT,
        "Measured on %d cores with Java %s. The last minute's load average was %.1f.",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("java.version"),
        ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
  }
}
