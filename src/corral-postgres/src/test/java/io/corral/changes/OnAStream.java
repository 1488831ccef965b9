package io.corral.changes;

import static io.corral.testing.Await.result;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.CacheOptions;
import io.corral.Corral;
import io.corral.CorralCache;
import io.corral.CorralOptions;
import io.corral.Load;
import io.corral.spi.RunningNode;
import io.corral.testing.Await;
import io.corral.testing.LogLines;
import io.corral.testing.PostgresServer;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.Pool;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.Row;
import io.vertx.sqlclient.RowSet;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A PostgreSQL for each class of tests, and for each test a database with a table of products. */
abstract class OnAStream {
  static final String PASSWORD = "p@ss: w+rd/'?%";
  static final CacheOptions LONG_LIVED =
      new CacheOptions().setTtl(Duration.ofHours(1)).setNegativeTtl(Duration.ofHours(1));
  private static final AtomicInteger NEXT = new AtomicInteger();
  static PostgresServer postgres;
  static Vertx vertx;

  @RegisterExtension final TestCluster cluster = new TestCluster();

  /** Of the database, its owner, and the namespace. */
  final String name = "shop" + NEXT.incrementAndGet();

  final LogLines log = LogLines.of("io.corral.changes");
  private final Map<String, Integer> loads = new ConcurrentHashMap<>();
  private final List<Vertx> own = new ArrayList<>();
  private Pool admin;

  @BeforeAll
  static void startPostgres() {
    postgres = new PostgresServer("--wal_level=logical", "--max_replication_slots=50");
    vertx = Vertx.vertx();
  }

  @AfterAll
  static void stopPostgres() {
    result(vertx.close());
    postgres.close();
  }

  @BeforeEach
  final void createDatabase() {
    admin = poolOf("postgres");
    run("CREATE ROLE %s LOGIN REPLICATION PASSWORD $$%s$$".formatted(name, PASSWORD));
    run("CREATE DATABASE %1$s OWNER %1$s".formatted(name));
    result(admin.close());
    admin = poolOf(name);
    asOwner(
        """
        CREATE TABLE products (id int PRIMARY KEY, category_id int, price int, notes text);
        ALTER TABLE products REPLICA IDENTITY FULL;
        INSERT INTO products SELECT id, 3, 40 FROM generate_series(1, 3) AS id
        """);
  }

  @AfterEach
  final void closeAll() {
    own.forEach(one -> result(one.close()));
    result(admin.close());
    log.close();
    assertThat(log.lines()).noneMatch(line -> line.contains(PASSWORD));
  }

  /** A node without Redis. */
  Corral alone() {
    own.add(Vertx.vertx());
    return result(Corral.create(own.get(own.size() - 1), new CorralOptions().setNamespace(name)));
  }

  List<Corral> nodes(int count) {
    return cluster.startAlone(count, cluster.options().setNamespace(name));
  }

  /** With a lag that no pause of a busy machine reaches, so that only changes end values. */
  ChangeOptions options() {
    return new ChangeOptions()
        .setUrl("postgresql://%1$s@127.0.0.1:%2$d/%1$s".formatted(name, postgres.port()))
        .setPassword(PASSWORD)
        .setMaxLag(Duration.ofMinutes(10));
  }

  ChangeOptions ofProducts() {
    return options()
        .addTable("products", new TableMapping().addCache("product").addBy("category_id"));
  }

  String slot() {
    return "corral_" + name;
  }

  String deploy(Corral node, ChangeOptions options) {
    return result(RunningNode.of(node).vertx().deployVerticle(new ChangeStream(options)));
  }

  void undeploy(Corral node, String deployment) {
    result(RunningNode.of(node).vertx().undeploy(deployment));
  }

  /** A node without Redis whose stream has caught up. */
  Corral following(ChangeOptions options) {
    Corral node = alone();
    deploy(node, options);
    pass(node);
    return node;
  }

  /** The message with which the deployment fails. */
  String refusal(Corral node, ChangeOptions options) {
    return Await.failure(RunningNode.of(node).vertx().deployVerticle(new ChangeStream(options)))
        .getMessage();
  }

  static void pass(Corral node) {
    result(node.barrier());
  }

  /** For after an outage, which may outlast one barrier's time. */
  static void passInTheEnd(Corral node) {
    Await.until(() -> assertThat(result(node.barrier().map(true).otherwise(false))).isTrue());
  }

  JsonObject stateOf(Corral node) {
    return result(node.status()).getJsonObject("modules").getJsonObject("changes." + slot());
  }

  /** The cache {@code product}, of prices by id. */
  CorralCache<String> prices(Corral node) {
    return cache(node, "product", (id, load) -> "SELECT price FROM products WHERE id = " + id);
  }

  /** A cache whose loader gives the first value of a query. */
  CorralCache<String> cache(Corral node, String cache, BiFunction<String, Load, String> query) {
    return cache(node, cache, LONG_LIVED, query);
  }

  CorralCache<String> cache(
      Corral node, String cache, CacheOptions options, BiFunction<String, Load, String> query) {
    return node.cache(
        cache,
        String.class,
        options,
        (key, load) -> {
          loads.merge(cache + " " + key, 1, Integer::sum);
          return start(query.apply(key, load)).map(OnAStream::firstOf);
        });
  }

  int loads(String cache, String key) {
    return loads.getOrDefault(cache + " " + key, 0);
  }

  static String read(CorralCache<String> cache, String key) {
    return result(cache.get(key));
  }

  Future<RowSet<Row>> start(String sql) {
    return admin.query(sql).execute();
  }

  /** As the superuser. */
  String run(String sql) {
    return firstOf(result(start(sql)));
  }

  void asOwner(String sql) {
    run("SET LOCAL ROLE " + name + "; " + sql);
  }

  private static String firstOf(RowSet<Row> rows) {
    return rows.size() == 0 ? null : String.valueOf(rows.iterator().next().getValue(0));
  }

  private static Pool poolOf(String database) {
    return Pool.pool(
        vertx,
        new PgConnectOptions()
            .setHost("127.0.0.1")
            .setPort(postgres.port())
            .setDatabase(database)
            .setUser("postgres")
            .setPassword(postgres.password()),
        new PoolOptions().setMaxSize(4));
  }
}
