package io.corral.outbox;

import static io.corral.outbox.Database.insertOf;
import static io.corral.outbox.Database.row;
import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.corral.Invalidation;
import io.corral.testing.Await;
import io.corral.testing.RedisServer;
import io.corral.testing.Status;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonObject;
import io.vertx.core.net.NetServer;
import io.vertx.pgclient.PgConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Relays on a real PostgreSQL. */
@Tag("slow")
class OutboxTest extends OnPostgres {

  @Test
  void relayFromJsonGoesOnAfterItsConnectionWasCut() {
    JsonObject config = database.options().toJson().put("password", Database.PASSWORD);
    result(
        stage.vertx.deployVerticle(new OutboxRelay(), new DeploymentOptions().setConfig(config)));
    relayOneRow("a");
    relayOneRow("b");

    database.run(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE application_name = 'corral-outbox'");

    relayOneRow("c");
    relayOneRow("d");
  }

  @Test
  void pollFindsRowsEvenAfterTheClockWasSetBack() {
    stage.deploy(database.options());
    relayOneRow("a");

    database.run(
        "INSERT INTO corral_outbox (invalidation, due_at) VALUES ('{}', now() + '1 hour')");

    database.awaitDrained();
  }

  @Test
  void rowThatCommitsAfterALaterOneIsRelayedAndOneThatRollsBackIsNot() {
    stage.deploy(database.options());
    stage.outdate("slow", "undone");
    PgConnection slow = begin(insertOf("slow"));
    PgConnection undone = begin(insertOf("undone"));
    relayOneRow("quick");
    assertThat(stage.read("slow")).isEqualTo("old");

    result(undone.query("ROLLBACK").execute());
    result(slow.query("COMMIT").execute());

    database.awaitDrained();
    assertThat(stage.read("slow")).isEqualTo("new");
    assertThat(stage.read("undone")).isEqualTo("old");
  }

  @Test
  void exampleTriggerCoversEveryKindOfChangeAndTheSchemaRunsTwice() throws IOException {
    database.insert("{}");
    database.install("public");
    assertThat(database.waiting()).hasSize(1);
    database.run("CREATE TABLE products (id int PRIMARY KEY, price int)");
    database.run(Files.readString(Path.of("conf/outbox-trigger.sql")).repeat(2));
    stage.deploy(database.options());
    stage.outdate("3");

    assertInvalidates("INSERT INTO products VALUES (1, 40)", "1");
    assertInvalidates("UPDATE products SET price = 35", "1");
    assertInvalidates("UPDATE products SET id = 2", "1", "2");
    assertInvalidates("SET search_path = ''; DELETE FROM public.products; RESET search_path", "2");
    assertThat(stage.read("3")).isEqualTo("old");
    assertInvalidates("TRUNCATE products", "3", "4");
  }

  @Test
  void softAndHardRowsOfOneCommitStayWhatTheyAre() {
    stage.deploy(database.options());
    stage.outdate("soft", "hard", "softer");

    database.insert(
        keys("soft").soft().toJson().encode(),
        row("hard"),
        keys("softer").soft().toJson().encode());

    database.awaitDrained();
    assertThat(stage.read("hard")).isEqualTo("new");
    assertThat(result(stage.products.getEntry("soft")).stale()).isTrue();
    assertThat(result(stage.products.getEntry("softer")).stale()).isTrue();
  }

  @Test
  void backlogOfManyRowsAndLargeOnesDrainsThroughSeveralRelays() {
    stage.outdate("first", "a99999", "b99999", "last");
    database.insert(row("first"), rowOfManyKeys("a"), rowOfManyKeys("b"));
    database.run(
        "INSERT INTO corral_outbox (invalidation) SELECT '{}' FROM generate_series(1, 5000)");
    database.insert(row("last"));

    result(
        stage.vertx.deployVerticle(
            () -> new OutboxRelay(database.options()), new DeploymentOptions().setInstances(3)));

    stage.awaitMeter(5004, "rows", "outcome", "relayed");
    assertThat(database.waiting()).isEmpty();
    assertThat(stage.meter("errors", "kind", "unconfirmed")).isZero();
    for (String key : new String[] {"first", "a99999", "b99999", "last"}) {
      assertThat(stage.read(key)).as(key).isEqualTo("new");
    }
  }

  @Test
  void malformedRowsAreSetAsideWithTheirReasonsAndCanBeMended() {
    stage.outdate("good", "mended");
    database.run("INSERT INTO corral_outbox (invalidation) VALUES (repeat(' ', 9000000) || '{}')");
    database.insert(
        "{\"keys\": {\"product\": [42]}}",
        "{\"tags\": [\"a\"], \"tags\": [\"b\"]}",
        "{\"line\\nbreak\": 1}",
        "[".repeat(5000),
        "{\"keys\":" + "[".repeat(5000),
        "{",
        row("good"));
    stage.deploy(database.options());

    stage.awaitMeter(7, "rows", "outcome", "set_aside");
    stage.awaitMeter(7, "set.aside");
    stage.awaitMeter(0, "backlog");
    assertThat(stage.read("good")).isEqualTo("new");
    assertThat(String.join("\n", database.column("SELECT set_aside_because FROM corral_outbox")))
        .contains("the limit is 8MB", "keys.product[0] is 42", "Duplicate field 'tags'")
        .contains("must be a JSON object", "too deep", "ends too early");
    stage.awaitLog("line\\u000abreak is unknown");

    database.run(
        "UPDATE corral_outbox SET invalidation = '%s', set_aside_because = NULL WHERE invalidation = '{'"
            .formatted(row("mended")));

    database.awaitDrained();
    assertThat(stage.read("mended")).isEqualTo("new");
  }

  @Test
  void reasonThatQuotesItsRowStaysText() {
    String name = "'); DELETE FROM corral_outbox; -- {ids} {schema} %s $1";
    database.run("ALTER ROLE " + database.name() + " SET standard_conforming_strings = off");
    database.insert(JsonObject.of(name, 1).encode());

    stage.deploy(database.options());

    stage.awaitMeter(1, "rows", "outcome", "set_aside");
    assertThat(database.column("SELECT set_aside_because FROM corral_outbox"))
        .singleElement()
        .asString()
        .contains(name);
  }

  @Test
  void backlogDoesNotWaitForPolls() {
    database.run(
        "INSERT INTO corral_outbox (invalidation) SELECT '{}' FROM generate_series(1, 1200)");
    database.run(
        "INSERT INTO corral_outbox (invalidation) SELECT repeat(' ', 600000) || '{}' FROM generate_series(1, 3)");

    stage.deploy(database.options().setPollInterval(Duration.ofDays(1)));

    database.awaitDrained();
  }

  @Test
  void rowThatIsNotUtf8HoldsUpNoOther() throws IOException {
    database = new Database(postgres, stage.vertx, "SQL_ASCII");
    database.run("INSERT INTO corral_outbox (invalidation) VALUES (E'{\"tags\": [\"\\xff\"]}')");
    stage.outdate("é");
    database.insert(row("é"));

    stage.deploy(database.options());

    stage.awaitMeter(1, "rows", "outcome", "set_aside");
    database.awaitDrained();
    assertThat(stage.read("é")).isEqualTo("new");
  }

  @Test
  void rowOfALaterFormatIsLeftAloneAndOneThatIsLockedHoldsUpNoOther() {
    database.run("INSERT INTO corral_outbox (invalidation, format) VALUES ('later', 2), ('{}', 1)");
    PgConnection operator = begin("SELECT FROM corral_outbox WHERE format = 1 FOR UPDATE");
    stage.deploy(database.options());

    database.insert(row("a"));
    Await.until(() -> assertThat(database.waiting()).containsOnly("later", "{}"));
    result(operator.close());

    Await.until(() -> assertThat(database.waiting()).containsExactly("later"));
    stage.awaitMeter(1, "backlog");
    stage.awaitLog("1 of them wait for a later version");
  }

  @Test
  void backlogShowsOnceWhileNothingRelaysAndItsMetersGoWithTheLastWatcher() {
    database.run(
        "INSERT INTO corral_outbox (invalidation, created_at) VALUES ('{}', now() - interval '1 hour'), ('{}', now())");
    String first = stage.deploy(database.options().setRelay(false));
    String second = stage.deploy(database.options().setRelay(false));
    assertThat(stage.meter("backlog")).isEqualTo(2);
    assertThat(Status.of(Corral.of(stage.vertx)).getJsonObject("outbox").getLong("backlog"))
        .isEqualTo(2);
    assertThat(stage.meter("age")).isGreaterThanOrEqualTo(3600);

    result(stage.vertx.undeploy(first));
    database.insert("{}");
    stage.awaitMeter(3, "backlog");
    assertThat(database.column("SELECT namespace FROM corral_outbox_owner")).isEmpty();

    String relay = stage.deploy(database.options());
    stage.awaitMeter(0, "backlog");
    stage.awaitMeter(0, "age");

    result(stage.vertx.undeploy(second));
    result(stage.vertx.undeploy(relay));
    assertThat(stage.meters.find("corral.outbox.backlog").meters()).isEmpty();
    Await.until(
        () ->
            assertThat(database.column("SELECT application_name FROM pg_stat_activity"))
                .doesNotContain("corral-outbox"));
  }

  @Test
  void namespacesThatShareADatabaseNeedASchemaEach() throws IOException {
    stage.deploy(database.options());
    try (Stage blog = new Stage(new CorralOptions().setNamespace("blog"))) {
      assertThat(blog.refusal(database.options()))
          .contains("belongs to namespace \"shop\", not \"blog\"");

      database.install("blog");
      blog.deploy(database.options().setSchema("blog"));
      blog.outdate("a");
      stage.outdate("a");
      database.run(insertOf("a").replace("corral_outbox", "blog.corral_outbox"));

      blog.awaitMeter(1, "rows", "outcome", "relayed");
      assertThat(blog.read("a")).isEqualTo("new");
      assertThat(stage.read("a")).isEqualTo("old");
    }
  }

  @Test
  void whatWaitingCannotMendFailsTheDeployment() {
    assertThat(stage.refusal(database.options().setPassword("hunter2")))
        .contains("password authentication failed")
        .doesNotContain("hunter2");
    OutboxOptions noPassword = new OutboxOptions().setUrl(database.options().getUrl()).setUser("x");
    assertThat(stage.refusal(noPassword)).contains("password");
    assertThat(stage.refusal(database.options().setSchema("other")))
        .isEqualTo(
            "relation \"other.corral_outbox\" does not exist; run conf/outbox.sql in that database and schema");
    assertThat(stage.refusal(database.options().setTls(true))).contains("does not offer it");
    database.run("REVOKE DELETE ON corral_outbox FROM " + database.options().getUser());
    assertThat(stage.refusal(database.options())).contains("permission denied");
    assertThat(stage.meters.find("corral.outbox.backlog").meters()).isEmpty();
  }

  @Test
  void tableThatGoesMissingIsReportedAndUsedOnceItIsBack() throws IOException {
    stage.deploy(database.options());

    database.run("DROP TABLE corral_outbox");

    stage.awaitLog("does not exist; run conf/outbox.sql");
    database.install("public");
    relayOneRow("a");
  }

  @Test
  void postgresThatSaysNothingIsGivenUpOnAndLeavesNoConnectionBehind() {
    stage.deploy(database.options());
    relayOneRow("a");

    postgres.freeze();
    try {
      stage.awaitLog("cannot be used: no answer in 5s");
      stage.awaitMeter(Double.NaN, "backlog");
    } finally {
      postgres.thaw();
    }

    relayOneRow("b");
    Await.until(
        () ->
            assertThat(database.column("SELECT application_name FROM pg_stat_activity"))
                .filteredOn("corral-outbox"::equals)
                .hasSize(2));
  }

  @Test
  void serverThatNeverGreetsIsHungUpOn() {
    Promise<Void> hungUp = Promise.promise();
    NetServer silent =
        stage
            .vertx
            .createNetServer()
            .connectHandler(socket -> socket.closeHandler(hungUp::tryComplete));
    int port = result(silent.listen(0, "127.0.0.1")).actualPort();

    stage.deploy(new OutboxOptions().setUrl("postgresql://corral@127.0.0.1:" + port + "/shop"));

    result(hungUp.future());
  }

  @Test
  void rowsStayWhileRedisIsDown() {
    try (RedisServer redis = new RedisServer();
        Stage node =
            new Stage(
                new CorralOptions()
                    .setNamespace("shop")
                    .setRedis(redis.url())
                    .setLease(Duration.ofMillis(500)))) {
      redis.kill();
      database.insert(row("a"));
      node.deploy(database.options());

      Await.until(() -> assertThat(node.meter("errors", "kind", "unconfirmed")).isGreaterThan(1));
      assertThat(database.waiting()).hasSize(1);

      redis.start();
      database.awaitDrained();
    }
  }

  private void relayOneRow(String key) {
    assertInvalidates(insertOf(key), key);
  }

  private void assertInvalidates(String sql, String... keys) {
    for (String key : keys) {
      result(stage.products.invalidate(key));
    }
    stage.outdate(keys);
    database.run(sql);
    database.awaitDrained();
    for (String key : keys) {
      assertThat(stage.read(key)).as("%s after %s", key, sql).isEqualTo("new");
    }
  }

  private PgConnection begin(String sql) {
    PgConnection transaction = database.connect();
    result(transaction.query("BEGIN; " + sql).execute());
    return transaction;
  }

  private static String rowOfManyKeys(String prefix) {
    return new Invalidation()
        .keys("product", IntStream.range(0, 100_000).mapToObj(i -> prefix + i).toList())
        .toJson()
        .encode();
  }

  private static Invalidation keys(String key) {
    return new Invalidation().key("product", key);
  }
}
