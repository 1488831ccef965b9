package io.corral.impl.audit;

import static io.corral.sim.World.millis;
import static io.corral.sim.World.seconds;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.AuditOptions;
import io.corral.CacheOptions;
import io.corral.Invalidation;
import io.corral.Mode;
import io.corral.WriteMode;
import io.corral.WriterOptions;
import io.corral.impl.event.CacheEvent;
import io.corral.impl.value.Content;
import io.corral.impl.value.Loaded;
import io.corral.sim.SimCluster;
import io.corral.sim.SimLink;
import io.corral.sim.SimNode;
import io.corral.sim.SimOrigin;
import io.corral.sim.Squeeze;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The audit, on two simulated nodes, with the default grace of 10 s. */
class AuditorTest {
  private final CacheOptions options =
      new CacheOptions()
          .setTtl(Duration.ofHours(1))
          .setJitter(0)
          .setAudit(new AuditOptions().setPerSecond(5));
  private SimCluster cluster;
  private SimOrigin origin;

  @AfterEach
  void nothingIsLeftOver() {
    run(30);
    assertThat(cluster.nodes()).allSatisfy(node -> assertThat(node.leftovers()).isEmpty());
  }

  @ParameterizedTest
  @CsvSource({"k, 2", "absent, 1"})
  void forgottenInvalidationIsFoundAndMended(String key, int version) {
    start();
    serve(key);
    assertCounts(1, 0, 0);

    origin.edit(key);
    serve(key);
    run(8);
    assertCounts(1, 0, 0);
    run(2);

    assertCounts(1, 1, 0);
    assertThat(cluster.node(0).auditor().latest()).extracting(Mismatch::key).containsExactly(key);
    assertThat(SimOrigin.versionOf(cluster.get(1, key))).isEqualTo(version);
  }

  static Stream<Consumer<SimCluster>> explanations() {
    return Stream.of(
        all -> all.node(1).invalidate("k"),
        all -> all.node(1).invalidate(new Invalidation().tag(SimOrigin.tagOf("k")).soft()),
        all -> all.node(1).modes().set(SimNode.CACHE, Mode.BYPASS),
        all -> {
          all.node(1).link().set(SimLink.State.REFUSED);
          all.node(1).invalidate(new Invalidation().key(SimNode.CACHE, "k").soft());
          all.world().after(seconds(9), () -> all.node(1).link().set(SimLink.State.UP));
        },
        all -> {
          all.node(0).link().set(SimLink.State.REFUSED);
          all.world().after(seconds(3), () -> all.node(0).link().set(SimLink.State.UP));
        });
  }

  @ParameterizedTest
  @MethodSource("explanations")
  void differenceThatIsExplainedWithinTheGraceIsNotCounted(Consumer<SimCluster> explanation) {
    start();
    serveOld("k");
    run(4);

    explanation.accept(cluster);
    run(20);

    assertCounts(1, 0, 0);
  }

  @Test
  void valueThatChangesWithEachLoadIsUnsure() {
    start();
    serveOld("k");
    origin.edit("k");
    run(11);

    assertCounts(1, 0, 1);
    assertThat(cluster.node(0).hit("k")).isNotNull();
  }

  @Test
  void copyThatExpiresWithinTheGraceIsUnsure() {
    options.setTtl(Duration.ofSeconds(8));
    start();
    serveOld("k");
    run(11);

    assertCounts(1, 0, 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"text":"k=1","n":["A","B"]}    | { "n": ["B", "A"], "text": "k=1" } | 0
          {"text":"k=1","n":12}           | {"text":"k=1","n":21}              | 1
          {"text":"k=1","n":[11,14]}      | {"text":"k=1","n":[12,13]}         | 1
          {"text":"k=1","n":"\\" a b"}    | {"text":"k=1","n":"\\" b a"}       | 1
          {"text":"k=1","n":[]}           | {"text":"k=1","n":{}}              | 1
          """)
  void onlyOrderAndWhiteSpaceDoNotCount(String cached, String loaded, int differs) {
    start();
    // The slices of a large value end within a token, and not at the same place in both.
    String padding = "\"padding\":\"" + "x".repeat(200_000) + "\"";
    answerWith("{" + padding + "," + cached.substring(1));
    // The simulated codec could not read these values.
    cluster.world().await(cluster.node(0).warm(List.of("k")));
    answerWith(loaded.substring(0, loaded.length() - 1) + "," + padding + "}");
    cluster.node(0).auditor().onServed("k", /* hit= */ true);
    run(11);

    assertCounts(0, differs, 1 - differs);
  }

  @Test
  void twoNodesThatFindTheSameKeyCountItOnce() {
    start();
    serveOld("k");
    cluster.get(1, "k");
    run(20);

    assertThat(cluster.node(0).count(CacheEvent.AUDIT_DIFFERS)).isOne();
    assertThat(cluster.node(1).count(CacheEvent.AUDIT_DIFFERS)).isZero();
  }

  @Test
  void pageWhosePartWasLoadedAgainIsUnsure() {
    start();
    origin.pages.put("page", List.of("k"));
    serve("page");
    run(1);
    origin.edit("k");
    cluster.redis().entries().clear();
    cluster.node(0).cache().tiers().local().remove(cluster.node(0).hit("k"));
    serve("k");

    serve("page");
    run(11);

    assertThat(cluster.node(0).count(CacheEvent.AUDIT_UNSURE)).isOne();
    assertThat(cluster.node(0).count(CacheEvent.AUDIT_DIFFERS)).isZero();
  }

  @Test
  void pageWhoseOwnQueryHasChangedDiffers() {
    start();
    origin.edit("other");
    origin.pages.put("page", List.of("k", "other"));
    serve("page");
    origin.pages.put("page", List.of("k"));

    serve("page");
    run(11);

    assertThat(cluster.node(0).auditor().latest())
        .extracting(Mismatch::key)
        .containsExactly("page");
  }

  @Test
  void queuedWriteIsWhatTheOriginWillHave() {
    options.setWriter(new WriterOptions().setMode(WriteMode.BEHIND));
    start();
    cluster.writes().fails = change -> true;
    cluster.world().await(cluster.node(0).put("k"));

    serve("k");

    assertCounts(1, 0, 0);
    assertThat(origin.loads("k")).isZero();
    cluster.writes().fails = change -> false;
  }

  @Test
  void writtenValueThatTheOriginAddsToIsUnsureAndGivesWayToTheOrigins() {
    start();
    cluster.world().await(cluster.node(0).put("k"));
    answerWith("{\"text\":\"k=2\",\"updatedAt\":7}");

    serve("k");
    run(11);

    assertCounts(0, 0, 1);
    assertThat(cluster.node(0).hit("k")).isNull();
  }

  @Test
  void firstAndSecondLoadsTogetherKeepToTheRate() {
    options.getAudit().setPerSecond(0.5);
    start();
    List<String> keys = IntStream.range(0, 12).mapToObj(i -> "key" + i).toList();
    keys.forEach(origin::edit);
    cluster.node(0).getAll(keys, null);
    run(0.5);
    keys.forEach(origin::edit);
    run(60);

    List<Long> times =
        keys.stream().flatMap(key -> origin.loadTimes(key).stream().skip(1)).sorted().toList();
    assertCounts(1, 11, 0);
    assertThat(IntStream.range(1, times.size()).mapToLong(i -> times.get(i) - times.get(i - 1)))
        .hasSize(22)
        .allMatch(gap -> gap > millis(1990));
    assertThat(cluster.node(0).auditor().latest()).hasSize(Auditor.MOST_LISTED);
  }

  @Test
  void checkIsSkippedWithoutAFreePermitOrRoomAndAFailedLoadIsNone() {
    options.setMaxConcurrentLoads(1);
    start();
    serve("k");

    origin.latency = () -> seconds(3);
    origin.failures = 1;
    cluster.node(0).get("slow");
    run(1);
    serve("k");
    run(3);
    Squeeze squeeze = new Squeeze(cluster.node(0).budget(), 0, false);
    serve("k");
    squeeze.end();
    assertThat(origin.loads("k")).isEqualTo(2);

    serve("k");
    run(20);
    assertThat(origin.loads("k")).isEqualTo(3);
    assertCounts(1, 0, 0);
  }

  @Test
  void liveReadNeitherJoinsItsLoadNorWaitsAnIntervalAfterIt() {
    options.setMinReloadInterval(Duration.ofSeconds(5));
    start();
    serve("k");
    run(6);
    origin.latency = () -> seconds(4);
    serve("k");
    origin.latency = () -> millis(5);
    origin.edit("k");
    cluster.world().await(cluster.node(0).invalidate("k"));

    long asked = cluster.world().now();
    assertThat(SimOrigin.versionOf(cluster.get(0, "k"))).isEqualTo(2);
    assertThat(cluster.world().now() - asked).isLessThan(seconds(1));
  }

  private void start() {
    cluster = SimCluster.settled(2, options);
    origin = cluster.origin();
    origin.edit("k");
  }

  private void answerWith(String json) {
    origin.notes =
        (key, row) -> Loaded.of(new Content(row.mediaType(), json.getBytes(UTF_8), row.encoding()));
  }

  private void serve(String key) {
    cluster.get(0, key);
    run(1);
  }

  private void serveOld(String key) {
    serve(key);
    origin.edit(key);
    serve(key);
  }

  private void run(double time) {
    cluster.world().run(seconds(time));
  }

  private void assertCounts(long same, long differs, long unsure) {
    assertThat(
            Stream.of(CacheEvent.AUDIT_SAME, CacheEvent.AUDIT_DIFFERS, CacheEvent.AUDIT_UNSURE)
                .map(cluster.node(0)::count))
        .as("same, differs and unsure")
        .containsExactly(same, differs, unsure);
  }
}
