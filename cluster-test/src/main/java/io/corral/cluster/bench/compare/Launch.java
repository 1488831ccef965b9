package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.cluster.process.Checkout;
import io.corral.cluster.process.Jvm;
import java.util.ArrayList;
import java.util.List;

/** The classpath and the flags of a measured JVM. */
final class Launch {
  private Launch() {}

  /** The same for all: the JDK's own choice of compilers and collector, and a fixed heap. */
  static List<String> flags() {
    List<String> flags = new ArrayList<>(List.of("-Xms768m", "-Xmx768m"));
    flags.add(
        "-Djava.util.logging.config.file="
            + Checkout.resolve("cluster-test/target/classes/logging.properties"));
    String more = System.getenv().getOrDefault("BENCH_JAVA_OPTS", "").strip();
    if (!more.isEmpty()) {
      flags.addAll(List.of(more.split("\\s+", -1)));
    }
    return flags;
  }

  static List<String> classpath(Contender contender) {
    return Jvm.classpath();
  }
}
