package io.corral.cluster.bench.harness;

import com.sun.management.OperatingSystemMXBean;
import io.vertx.core.json.JsonObject;
import java.lang.management.ManagementFactory;
import java.util.Locale;

/** What a figure was measured on. */
public final class Machine {
  private Machine() {}

  public static JsonObject toJson() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return new JsonObject()
        .put("cores", system.getAvailableProcessors())
        .put("architecture", system.getArch())
        .put("memoryBytes", system.getTotalMemorySize())
        .put("system", system.getName() + " " + system.getVersion())
        .put("java", System.getProperty("java.vm.name") + " " + Runtime.version())
        .put("loadAverage", system.getSystemLoadAverage());
  }

  public static String describe() {
    return String.format(
        Locale.ROOT,
        "Measured on %d cores with Java %s. The last minute's load average was %.1f.",
        Runtime.getRuntime().availableProcessors(),
        System.getProperty("java.version"),
        ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
  }
}
