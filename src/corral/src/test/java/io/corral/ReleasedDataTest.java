package io.corral;

import static io.corral.testing.Await.result;
import static io.vertx.core.Future.succeededFuture;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.corral.testing.Anatomy;
import io.corral.testing.Await;
import io.corral.testing.Catalog;
import io.corral.testing.Status;
import io.corral.testing.TestCluster;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.json.JsonArray;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Entries and queues that the first release wrote, on a real Redis. */
class ReleasedDataTest {
  private static final String HEX_OF =
      "return (redis.call('GET', KEYS[1]):gsub('.', function(c)"
          + " return string.format('%02x', c:byte()) end))";

  @RegisterExtension final TestCluster cluster = new TestCluster("--appendonly", "yes");

  private final Map<String, Object> values = ReleasedValues.all();

  @Test
  void entryIsReadRightOrIsACountedMiss() throws IOException {
    Corral node = cluster.start(0);
    result(new Catalog().put("now", "").on(node).get("now"));
    byte[] current = entry("corral:shop:product:1:now");

    for (String line : lines("entries.txt")) {
      String name = line.substring(0, line.indexOf(' '));
      byte[] old = HexFormat.of().parseHex(line, name.length() + 1, line.length());
      cluster.redis().call("SET", "corral:shop:" + name + ":1:k", stampedAs(current, old));
      Object value = values.remove(name);

      Entry<Object> read =
          result(
              node.cache(name, classOf(value), Catalog.options(), (k, l) -> succeededFuture(value))
                  .getEntry("k"));

      assertThat(Anatomy.of(read.value())).isEqualTo(anatomyAsCached(name, value));
      assertThat(read.source()).isEqualTo(name.equals("text") ? Source.REDIS : Source.ORIGIN);
      assertThat(
              Status.of(node)
                  .getJsonObject("caches")
                  .getJsonObject(name)
                  .getJsonObject("counts")
                  .getLong("undecodable_value"))
          .as(name)
          .isEqualTo(name.equals("text") ? 0 : 1);
    }
    assertThat(values).isEmpty();
    assertThat(current[0]).as("a format that the release counts as a miss").isNotEqualTo((byte) 1);
  }

  @Test
  void queuedWriteIsReadAndReachesItsWriterWhole() throws IOException {
    for (String line : lines("queues.jsonl")) {
      cluster.redis().call(new JsonArray(line).getList().toArray());
    }
    // The release stored no more of this than milliseconds.
    values.put(
        "row", new ReleasedValues.Row(Timestamp.from(Instant.parse("2030-01-01T10:00:00.123Z"))));
    Map<String, String> expected = new HashMap<>();
    Map<String, String> read = new HashMap<>();
    Map<String, String> written = new ConcurrentHashMap<>();
    Promise<Void> originIsBack = Promise.promise();
    Corral node = cluster.start(0);

    values.forEach(
        (name, value) -> {
          CorralCache<Object> cache =
              node.cache(
                  name,
                  classOf(value),
                  Catalog.options().setWriter(new WriterOptions().setMode(WriteMode.BEHIND)),
                  (key, load) -> Future.failedFuture("the origin lacks the write"),
                  writes -> {
                    written.put(name, Anatomy.of(writes.get(0).value()));
                    return originIsBack.future();
                  });
          expected.put(name, Anatomy.of(value));
          read.put(name, Anatomy.of(result(cache.get("k"))));
        });
    originIsBack.complete();

    assertThat(read).isEqualTo(expected);
    Await.until(() -> assertThat(written).isEqualTo(expected));
    for (String name : values.keySet()) {
      String state = "corral:shop:{" + name + "}:state";
      Await.until(() -> assertThat(cluster.redis().call("HGET", state, "bytes")).isEqualTo("0"));
    }
  }

  /** The one field of {@code Roles} is {@code @JsonIgnore}, so a new load leaves it out. */
  private static String anatomyAsCached(String name, Object value) {
    return Anatomy.of(name.equals("roles") ? new ReleasedValues.Roles() : value);
  }

  private byte[] entry(String key) {
    return HexFormat.of().parseHex((String) cluster.redis().call("EVAL", HEX_OF, 1, key));
  }

  /** The old entry with this Redis's epoch and time, and so its checksum, and nothing else new. */
  private static byte[] stampedAs(byte[] current, byte[] old) {
    ByteBuffer entry = ByteBuffer.wrap(old).put(5, current, 5, 3 * Long.BYTES);
    CRC32C checksum = new CRC32C();
    checksum.update(old, 5, old.length - 5);
    return entry.putInt(1, (int) checksum.getValue()).array();
  }

  @SuppressWarnings("unchecked")
  private static Class<Object> classOf(Object value) {
    return (Class<Object>) value.getClass();
  }

  private static List<String> lines(String resource) throws IOException {
    try (InputStream in = ReleasedDataTest.class.getResourceAsStream("released/" + resource)) {
      return new String(in.readAllBytes(), UTF_8).lines().toList();
    }
  }
}
