package io.corral.impl.cluster;

import com.hazelcast.config.ClassFilter;
import com.hazelcast.config.JavaSerializationFilterConfig;
import com.hazelcast.config.SerializationConfig;

/**
 * What a member may deserialize. Hazelcast's own default list would admit every package that begins
 * with "java", RMI and JMX among them. {@code conf/hazelcast.xml} has the same lists.
 */
public final class AllowedClasses {
  private AllowedClasses() {}

  public static void applyTo(SerializationConfig serialization) {
    ClassFilter allowed =
        new ClassFilter()
            // Plain values in shared maps, and the exceptions that members answer each other with.
            .addPackages(
                "java.io",
                "java.lang",
                "java.math",
                "java.time",
                "java.util",
                "java.util.concurrent")
            // An array's elements are checked one by one.
            .addPrefixes("com.hazelcast.", "[")
            // A shared counter sends a lambda to the member that holds it.
            .addClasses(
                "java.lang.invoke.SerializedLambda",
                "io.vertx.spi.cluster.hazelcast.impl.HazelcastCounter");
    serialization.setJavaSerializationFilterConfig(
        only(allowed).setBlacklist(new ClassFilter().addPrefixes("com.hazelcast.shaded.")));
    // Hazelcast would also fill the fields of any other class by reflection. Vert.x needs none.
    serialization.getCompactSerializationConfig().setZeroConfigFilter(only(new ClassFilter()));
  }

  private static JavaSerializationFilterConfig only(ClassFilter classes) {
    return new JavaSerializationFilterConfig().setDefaultsDisabled(true).setWhitelist(classes);
  }
}
