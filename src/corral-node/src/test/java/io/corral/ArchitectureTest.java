package io.corral;

import static com.tngtech.archunit.base.DescribedPredicate.alwaysTrue;
import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.corral.impl.vertx.Internals;
import io.corral.impl.web.PageFiles;
import io.corral.impl.wiring.Factory;
import io.vertx.core.AsyncResult;
import io.vertx.core.Completable;
import io.vertx.core.CompositeFuture;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rules of the layout in {@code docs/design.md}. This module sees all but the starter. */
class ArchitectureTest {
  private static final Pattern TESTS =
      Pattern.compile(".*(/test-classes/|-tests\\.jar|fixtures).*");
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(place -> !place.matches(TESTS))
          .importPackages("io.corral");

  /** The rooms that the simulation runs, from the top. Each may use only those after it. */
  private static final List<String> ROOMS =
      List.of(
          "core",
          "audit",
          "read",
          "write",
          "purge",
          "load",
          "election",
          "tier",
          "changes",
          "mode",
          "event",
          "value",
          "memory",
          "coherence");

  private static final String[] API = {"io.corral", "io.corral.edge", "io.corral.spi"};
  private static final String[] PLUMBING =
      inner(Stream.of("config", "time", "key", "tls", "client", "cluster", "vertx"));

  @Test
  void roomUsesOnlyThoseBelowItAndNothingOfVertxButFutures() {
    for (int room = 0; room < ROOMS.size(); room++) {
      Stream<String> usable =
          Stream.concat(ROOMS.stream().skip(room), Stream.of("config", "time", "request", "codec"));
      classes()
          .that()
          .resideInAPackage("io.corral.impl." + ROOMS.get(room))
          .should()
          .onlyDependOnClassesThat(
              resideInAnyPackage(inner(usable))
                  .or(
                      resideInAnyPackage(
                          "io.corral",
                          "java..",
                          "org.jspecify..",
                          "net.jpountz.lz4..",
                          "com.github.benmanes.caffeine.."))
                  .or(
                      belongToAnyOf(
                          Future.class,
                          Promise.class,
                          AsyncResult.class,
                          Handler.class,
                          Completable.class,
                          CompositeFuture.class)))
          .check(SOURCE);
    }
  }

  @Test
  void roomHasNoClockChanceOrThreadOfItsOwn() {
    noClasses()
        .that()
        .resideInAnyPackage(inner(Stream.concat(ROOMS.stream(), Stream.of("outbox"))))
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
  void apiNamesNoInnerTypeButItsFactoryAndPlumbing() {
    noClasses()
        .that()
        .resideInAnyPackage(API)
        .should()
        .dependOnClassesThat(
            resideInAnyPackage("io.corral.impl..")
                .and(not(resideInAnyPackage(PLUMBING).or(belongToAnyOf(Factory.class)))))
        .check(SOURCE);
  }

  @Test
  void oneFileUsesTheInternalsOfVertx() {
    noClasses()
        .that(not(belongToAnyOf(Internals.class)))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.vertx..internal..", "io.vertx..impl..")
        .check(SOURCE);
  }

  @Test
  void modulesReachTheNodeOnlyThroughTheApi() {
    Stream<String> outerParts = Stream.of("wiring", "redis", "bus", "origin", "metrics", "report");
    noClasses()
        .that()
        .resideInAnyPackage(
            "..outbox",
            "io.corral.changes",
            "..postgres",
            "..web",
            "..findings",
            "io.corral.node..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(inner(Stream.concat(ROOMS.stream(), outerParts)))
        .check(SOURCE);
  }

  @Test
  void packagesFormNoCycleButThroughTheFactory() {
    slices()
        .matching("io.(**)")
        .should()
        .beFreeOfCycles()
        .ignoreDependency(alwaysTrue(), belongToAnyOf(Factory.class))
        .check(SOURCE);
  }

  @Test
  void noTwoTypesShareAName() {
    var byName =
        SOURCE.stream()
            .filter(type -> !type.isAnonymousClass() && !type.getName().endsWith("package-info"))
            .collect(groupingBy(JavaClass::getSimpleName));

    assertThat(byName.values()).filteredOn(types -> types.size() > 1).isEmpty();
  }

  /** This module cannot see the starter's classes. */
  @Test
  void starterSharesNoNameWithThem() throws IOException {
    Pattern declaration = Pattern.compile("(?m)^[ a-z]*\\b(?:class|record|interface|enum) (\\w+)");
    List<String> names = new ArrayList<>();
    try (Stream<Path> files = Files.walk(Path.of("src/corral-spring-boot-starter/src/main/java"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        declaration
            .matcher(Files.readString(file))
            .results()
            .forEach(found -> names.add(found.group(1)));
      }
    }

    assertThat(names)
        .contains("CachedCall")
        .doesNotHaveDuplicates()
        .doesNotContainAnyElementsOf(SOURCE.stream().map(JavaClass::getSimpleName).toList());
  }

  @Test
  void innerTypeIsPublicOnlyIfAnotherPackageUsesIt() {
    assertThat(SOURCE.stream().filter(type -> type.getPackageName().contains(".impl")))
        .filteredOn(
            type -> type.isTopLevelClass() && type.getModifiers().contains(JavaModifier.PUBLIC))
        // The starter serves the page too.
        .filteredOn(not(belongToAnyOf(PageFiles.class)))
        .filteredOn(
            type ->
                SOURCE.stream()
                    .filter(part -> isPartOf(part, type))
                    .noneMatch(ArchitectureTest::isUsedOutsideItsPackage))
        .isEmpty();
  }

  private static boolean isPartOf(JavaClass part, JavaClass type) {
    return part.equals(type) || part.getName().startsWith(type.getName() + "$");
  }

  /** Also if it is in the signature of a type that others use. */
  private static boolean isUsedOutsideItsPackage(JavaClass type) {
    return type.getDirectDependenciesToSelf().stream()
            .anyMatch(use -> !use.getOriginClass().getPackageName().equals(type.getPackageName()))
        || Stream.concat(
                type.getMethodsWithReturnTypeOfSelf().stream(),
                Stream.concat(
                    type.getMethodsWithParameterTypeOfSelf().stream(),
                    type.getConstructorsWithParameterTypeOfSelf().stream()))
            .anyMatch(
                code ->
                    code.getOwner() != type
                        && code.getModifiers().contains(JavaModifier.PUBLIC)
                        && code.getOwner().getModifiers().contains(JavaModifier.PUBLIC));
  }

  private static String[] inner(Stream<String> rooms) {
    return rooms.map(room -> "io.corral.impl." + room).toArray(String[]::new);
  }
}
