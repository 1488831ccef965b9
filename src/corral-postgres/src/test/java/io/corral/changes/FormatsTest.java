package io.corral.changes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.json.JsonObject;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Options, names, snapshots and checkpoints, without a server. */
class FormatsTest {
  private static final String URL = "\"url\": \"postgresql://corral:hunter2@db/shop\"";

  @Test
  void optionsComeBackFromTheirJsonWithoutThePassword() {
    ChangeOptions options =
        new ChangeOptions(
            new JsonObject(
                "{"
                    + URL
                    + ", \"maxLag\": \"2S\", \"tables\": {\"a\": null, \"s.B\": {\"caches\": [\"b\"], \"by\": [\"n\"]}}}"));

    JsonObject json = new JsonObject(new ChangeOptions(options).check().toJson().encode());

    assertThat(json.encode())
        .contains("\"s.B\":{\"caches\":[\"b\"],\"by\":[\"n\"]}", "\"maxLag\":\"2s\"")
        .doesNotContain("hunter2");
    json.remove("password");
    assertThat(new ChangeOptions(json).getTables()).containsOnlyKeys("a", "s.B");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "\"slot\": \"s\" | tables is missing",
        "\"table\": {} | table is unknown; the names here are url,",
        "\"tables\": [\"a\"] | tables must be a mapping",
        "\"tables\": {\"a\": {\"cache\": []}} | tables.a.cache is unknown",
        "\"tables\": {\"a\": {\"caches\": \"a\"}} | tables.a.caches must be a list",
        "\"tables\": {\"a\": {\"by\": [\"x=y\"]}} | tables.a.by has \"x=y\"",
        "\"tables\": {\"a; DROP TABLE b\": {}} | is not a table's name",
        "\"maxLag\": \"200ms\" | maxLag is 200ms",
        "\"slot\": \"My-Slot\" | slot is \"My-Slot\""
      })
  void wrongOptionIsNamed(String option, String message) {
    assertThatThrownBy(
            () -> new ChangeOptions(new JsonObject("{" + URL + ", " + option + "}")).check())
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  @Property(tries = 300, seed = "20")
  void everyNamespaceHasASlotOfItsOwn(@ForAll @StringLength(max = 63) String text) {
    String namespace = text.replaceAll("[^A-Za-z0-9]", "-");
    ChangeOptions options = new ChangeOptions();

    assertThat(options.slotIn(namespace + "-"))
        .matches("[a-z0-9_]{1,63}")
        .isNotEqualTo(options.slotIn(namespace + "."));
  }

  @Property(tries = 300, seed = "20")
  void transactionHasEndedOnlyIfItIsEarlierAndNotRunningAcrossWraparound(
      @ForAll @LongRange(min = 1, max = 5) long wraps,
      @ForAll @IntRange(min = -9, max = 9) int offset) {
    long running = (wraps << 31) + offset;
    Snapshot snapshot = Snapshot.parse("%d:%d:%1$d".formatted(running, running + 2));

    assertThat(
            List.of(-1, 0, 1, 2, 3).stream().map(step -> snapshot.hasEnded((int) running + step)))
        .containsExactly(true, false, true, false, false);
    assertThat(snapshot.hasEndedAllBefore((int) running)).isTrue();
    assertThat(snapshot.hasEndedAllBefore((int) running + 1)).isFalse();
  }

  @Test
  void checkpointLeadsOnlyToASlotBehindItOnTheSameServer() {
    List<MappedTable> tables = List.of(new MappedTable("t", List.of("c"), List.of(), List.of()));
    Checkpoint last = Checkpoint.parse(Checkpoint.of(10, "server", tables).textAt(50));

    assertThat(last.has(tables.get(0))).isTrue();
    assertThat(last.has(new MappedTable("t", List.of("d"), List.of(), List.of()))).isFalse();
    assertThat(last.leadsTo(Checkpoint.of(50, "server", tables), 60)).isTrue();
    assertThat(last.leadsTo(Checkpoint.of(51, "server", tables), 60)).isFalse();
    assertThat(last.leadsTo(Checkpoint.of(20, "server", tables), 30)).as("restored").isFalse();
    assertThat(last.leadsTo(Checkpoint.of(50, "promoted", tables), 60)).isFalse();
    assertThat(Checkpoint.parse("2" + last.textAt(50).substring(1))).isNull();
  }
}
