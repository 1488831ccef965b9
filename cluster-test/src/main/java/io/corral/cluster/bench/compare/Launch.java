package io.corral.cluster.bench.compare;

import io.corral.cluster.bench.contenders.Contender;
import io.corral.testing.Checkout;
import io.corral.testing.Jvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The classpath and the flags of a measured JVM. */
final class Launch {
  private Launch() {}

  /** The same for all: the JDK's own choice of compilers and collector, and a fixed heap. */
  static List<String> flags() {
    List<String> flags = new ArrayList<>(List.of("-Xms768m", "-Xmx768m"));
    // Changes no compiled code. Without it, a profile gives inlined code's time to its neighbours.
    flags.addAll(List.of("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints"));
    flags.add(
        "-Djava.util.logging.config.file="
            + Checkout.resolve("cluster-test/target/classes/logging.properties"));
    String more = System.getenv().getOrDefault("BENCH_JAVA_OPTS", "").strip();
    if (!more.isEmpty()) {
      flags.addAll(List.of(more.split("\\s+", -1)));
    }
    return flags;
  }

  /** A library has only its own jars, since each wants another Netty. */
  static List<String> classpath(Contender contender) {
    if (!contender.isLibrary()) {
      return Jvm.classpath();
    }
    Path jars = Checkout.resolve("cluster-test/target/classpath-" + contender.id());
    try {
      return List.of(
          Checkout.resolve("cluster-test/target/classes").toString(),
          Files.readString(jars).strip());
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read " + jars + ", which scripts/bench writes", e);
    }
  }
}
