package io.corral.cluster;

import static java.util.function.Predicate.not;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Checkout;
import io.corral.testing.Child;
import io.corral.testing.Jvm;
import io.corral.testing.Processes;
import io.corral.testing.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a user gets from the local Maven repository, so run {@code ./mvnw install} first. */
class LibraryClasspathTest {
  private static final String VERSION = "0.1.0-SNAPSHOT";
  private static final List<String> ARTIFACTS =
      List.of("corral", "corral-web", "corral-postgres", "corral-node");

  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>example</groupId><artifactId>user</artifactId><version>1</version>
        <dependencyManagement><dependencies><dependency>
          <groupId>io.corral</groupId><artifactId>corral-bom</artifactId><version>%s</version>
          <type>pom</type><scope>import</scope>
        </dependency></dependencies></dependencyManagement>
        <dependencies>
          <dependency><groupId>io.corral</groupId><artifactId>corral</artifactId></dependency>
        </dependencies>
      </project>
      """
          .formatted(VERSION);

  private static final String PROGRAM =
      """
      import io.corral.*;
      import io.vertx.core.*;
      import java.time.Duration;

      public class User {
        static int loads;

        public static void main(String[] redis) {
          Vertx vertx = Vertx.vertx();
          try {
            CorralOptions options = new CorralOptions().setNamespace("shop");
            if (redis.length > 0) {
              options.setRedis(redis[0]);
            }
            Corral corral = Corral.create(vertx, options).await();
            CorralCache<Integer> cache =
                corral.cache("product", Integer.class, new CacheOptions().setTtl(Duration.ofHours(1)),
                    (key, load) -> Future.succeededFuture(++loads));
            String reads = cache.get("a").await() + " " + cache.get("a").await();
            cache.invalidate("a").await();
            corral.status().await();
            System.out.println("read " + reads + " " + cache.get("a").await());
          } finally {
            vertx.close().await();
          }
        }
      }
      """;

  @AutoClose private static final Processes RUN = new Processes("library-classpath");

  /** That of a project whose one dependency is the library, as Maven resolves it. */
  private static List<String> classpath;

  @BeforeAll
  static void resolve() throws IOException {
    Path pom = Files.writeString(RUN.directory().resolve("pom.xml"), POM);
    Path output = RUN.directory().resolve("classpath");
    Child maven =
        RUN.start(
            "maven",
            List.of(
                Checkout.resolve("mvnw").toString(),
                "--batch-mode",
                "--file=" + pom,
                "-Dmaven.repo.local=" + System.getProperty("localRepository"),
                "-Dmdep.outputFile=" + output,
                "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"));
    assertThat(maven.awaitExit()).as(maven.output()).isZero();
    classpath = List.of(Files.readString(output).split(File.pathSeparator, -1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "io/vertx/ext/web/Router.class",
        "com/fasterxml/jackson/dataformat/yaml/YAMLFactory.class",
        "org/yaml/snakeyaml/Yaml.class",
        "io/vertx/pgclient/PgConnection.class",
        "com/ongres/scram/client/ScramClient.class",
        "picocli/CommandLine.class",
        "io/micrometer/prometheusmetrics/PrometheusMeterRegistry.class",
        "io/prometheus/metrics/model/registry/PrometheusRegistry.class"
      })
  void whatOnlyOtherModulesNeedDoesNotReachALibraryUser(String file) throws IOException {
    assertThat(has(Checkout.resolve("target/corral-node.jar"), file)).as("in the node").isTrue();
    for (String jar : classpath) {
      assertThat(has(Path.of(jar), file)).as("in " + jar).isFalse();
    }
  }

  @Test
  void libraryUserGetsCorralsHazelcastAndNotVertxsOlderOne() {
    assertThat(classpath).anyMatch(jar -> jar.endsWith("hazelcast-5.7.0.jar"));
  }

  @Test
  void libraryHoldsNothingOfTheNodeThePageOrTheOutbox() throws IOException {
    assertThat(filesOf(jar("corral", "")))
        .contains("io/corral/Corral.class")
        .noneMatch(file -> file.matches("io/corral/(impl/)?(node|web|findings)/.*"))
        .noneMatch(file -> file.matches("(?i).*(outbox|postgres).*|.*\\.(html|css|js|svg|sql)"));
  }

  @Test
  void noPackageIsInTwoJars() throws IOException {
    List<String> packages = new ArrayList<>();
    for (String artifact : ARTIFACTS) {
      filesOf(jar(artifact, "")).stream()
          .filter(file -> file.startsWith("io/"))
          .map(file -> file.substring(0, file.lastIndexOf('/')))
          .distinct()
          .forEach(packages::add);
    }
    assertThat(packages).isNotEmpty().doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource({
    "corral, io.corral, io/corral/Corral",
    "corral-web, io.corral.web, io/corral/web/CorralAdmin",
    "corral-postgres, io.corral.postgres, io/corral/outbox/OutboxRelay",
    "corral-node, io.corral.node, io/corral/node/Main"
  })
  void artifactHasItsModuleNameSourcesAndJavadocAndIsInTheBom(
      String artifact, String module, String type) throws IOException {
    try (JarFile jar = new JarFile(jar(artifact, "").toFile())) {
      assertThat(jar.getManifest().getMainAttributes().getValue("Automatic-Module-Name"))
          .isEqualTo(module);
    }
    assertThat(filesOf(jar(artifact, "-sources"))).contains(type + ".java");
    assertThat(filesOf(jar(artifact, "-javadoc"))).contains(type + ".html");
    assertThat(Checkout.resolve("src/corral-bom/pom.xml")).content().contains(">" + artifact + "<");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void programRunsWithoutHazelcast(boolean withRedis) throws IOException {
    List<String> rest = classpath.stream().filter(not(LibraryClasspathTest::isHazelcast)).toList();
    assertThat(rest).hasSize(classpath.size() - 2);
    Path source = Files.writeString(RUN.directory().resolve("User.java"), PROGRAM);
    String[] redis = withRedis ? new String[] {new RedisServer(RUN).url()} : new String[0];

    Child user =
        RUN.start("user-" + withRedis, Jvm.command(Jvm.OPTIONS, rest, source.toString(), redis));

    assertThat(user.awaitExit()).as(user.output()).isZero();
    assertThat(user.output()).contains("read 1 1 2").doesNotContain("NoClassDefFoundError");
  }

  private static boolean isHazelcast(String jar) {
    return new File(jar).getName().contains("hazelcast");
  }

  /** The library is the first on the classpath, and the others are beside it in the repository. */
  private static Path jar(String artifact, String classifier) {
    Path group = Path.of(classpath.get(0)).getParent().getParent().getParent();
    return group.resolve(
        Path.of(artifact, VERSION, artifact + "-" + VERSION + classifier + ".jar"));
  }

  private static boolean has(Path path, String file) throws IOException {
    try (JarFile jar = new JarFile(path.toFile())) {
      return jar.getEntry(file) != null;
    }
  }

  private static List<String> filesOf(Path path) throws IOException {
    try (JarFile jar = new JarFile(path.toFile())) {
      return jar.stream().filter(not(JarEntry::isDirectory)).map(JarEntry::getName).toList();
    }
  }
}
