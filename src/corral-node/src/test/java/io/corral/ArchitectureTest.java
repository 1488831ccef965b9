package io.corral;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.vertx.core.AsyncResult;
import io.vertx.core.Completable;
import io.vertx.core.CompositeFuture;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import java.time.Instant;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

/** The arrows of the layout in {@code docs/design.md}. */
class ArchitectureTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.corral");
  private static final String COHERENCE = "io.corral.impl.coherence";
  private static final String FLIGHT = "io.corral.impl.flight";
  private static final String CACHE = "io.corral.impl.cache";
  private static final String OUTBOX = "io.corral.impl.outbox";
  private static final String WRITE = "io.corral.impl.write";
  private static final String PURGE = "io.corral.impl.purge";

  @Test
  void protocolPackagesUseOnlyThoseBelowThemAndFutures() {
    mayUse(COHERENCE);
    mayUse(FLIGHT, COHERENCE);
    mayUse(CACHE, FLIGHT, COHERENCE, "com.github.benmanes.caffeine..");
    mayUse(OUTBOX, COHERENCE);
    mayUse(PURGE, COHERENCE);
    mayUse(WRITE, CACHE, FLIGHT, COHERENCE);
  }

  @Test
  void protocolHasNoClockChanceOrThreadOfItsOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(COHERENCE, FLIGHT, CACHE, WRITE, OUTBOX, PURGE)
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callMethod(Math.class, "random")
        .orShould()
        .dependOnClassesThat()
        .belongToAnyOf(
            Instant.class,
            Random.class,
            SplittableRandom.class,
            ThreadLocalRandom.class,
            Thread.class)
        .check(SOURCE);
  }

  @Test
  void libraryNeedsNothingThatOnlyTheNodeHas() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.corral.node..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.corral.node..",
            "io.vertx.ext.web..",
            "picocli..",
            "com.fasterxml.jackson.dataformat..",
            "io.micrometer.prometheusmetrics..")
        .check(SOURCE);
  }

  @Test
  void onlyADeployedRelayNeedsThePostgresClient() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.corral.impl.postgres")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx.pgclient..", "io.vertx.sqlclient..")
        .check(SOURCE);
    noClasses()
        .that()
        .resideOutsideOfPackages("io.corral.impl.postgres", "io.corral.outbox")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.corral.impl.postgres")
        .check(SOURCE);
  }

  private static void mayUse(String user, String... used) {
    DescribedPredicate<JavaClass> allowed =
        JavaClass.Predicates.resideInAnyPackage(used)
            .or(
                JavaClass.Predicates.resideInAnyPackage(
                    user, "java..", "org.jspecify..", "io.corral", "io.corral.impl.config"))
            .or(
                JavaClass.Predicates.belongToAnyOf(
                    Future.class,
                    Promise.class,
                    AsyncResult.class,
                    Handler.class,
                    Completable.class,
                    CompositeFuture.class));
    classes().that().resideInAPackage(user).should().onlyDependOnClassesThat(allowed).check(SOURCE);
  }
}
