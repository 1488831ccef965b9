package io.corral.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.time.DayOfWeek;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

class KeyTest {
  record Pair(Object left, Object right) {}

  static final class Customer {
    final Long id;
    String name;

    Customer(Long id, String name) {
      this.id = id;
      this.name = name;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Customer customer && Objects.equals(id, customer.id);
    }

    @Override
    public int hashCode() {
      return Objects.hashCode(id);
    }
  }

  static final class Prefixed {
    final transient String argument;

    Prefixed(String argument) {
      this.argument = argument;
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Prefixed prefixed && argument.equals(prefixed.argument);
    }

    @Override
    public int hashCode() {
      return argument.hashCode();
    }
  }

  @Property(seed = "1", tries = 30)
  void keysMeetJustIfTheyAreEqual(@ForAll("manyKeys") List<Object> keys) {
    Map<Key, Object> byText = new HashMap<>();
    Map<Object, Key> byEquals = new HashMap<>();
    for (Object given : keys) {
      Key key = Key.of(given);
      assertThat(byText.computeIfAbsent(key, first -> given)).isEqualTo(given);
      assertThat(byEquals.computeIfAbsent(given, first -> key)).isEqualTo(key);
      assertThat(key.text().getBytes(UTF_8))
          .hasSizeBetween(1, 900)
          .asString(UTF_8)
          .isEqualTo(key.text());
    }
  }

  @Provide
  Arbitrary<List<Object>> manyKeys() {
    Arbitrary<Object> leaves =
        Arbitraries.of(
            1,
            1L,
            1.0,
            '1',
            "1",
            "",
            ",",
            "\"",
            "\",\"",
            "null",
            "(1)",
            "[1]",
            "()",
            true,
            "true",
            "\ud800",
            "\ud801",
            "é".repeat(400),
            "é".repeat(401),
            BigDecimal.ONE,
            new BigDecimal("1.0"),
            DayOfWeek.MONDAY,
            "MONDAY",
            SimpleKey.EMPTY,
            new Prefixed("Aa"),
            new Prefixed("BB"),
            Map.entry(1L, 1L),
            TimeZone.getTimeZone("UTC"),
            Prefixed.class.getDeclaredConstructors()[0],
            new Customer(1L, "a"),
            new Customer(1L, "b"),
            new Customer(null, "a"));
    return Arbitraries.recursive(() -> leaves, KeyTest::around, 0, 2).list().ofSize(300);
  }

  private static Arbitrary<Object> around(Arbitrary<Object> parts) {
    return Arbitraries.oneOf(
        parts,
        parts.injectNull(0.1).list().ofMaxSize(2).map(items -> new SimpleKey(items.toArray())),
        parts.list().ofMaxSize(2).map(ArrayList::new),
        parts.list().ofMaxSize(2).map(CopyOnWriteArrayList::new),
        parts.list().ofMaxSize(2).map(LinkedHashSet::new),
        parts.optional(),
        parts.tuple2().map(two -> Map.of(two.get1(), two.get2())),
        parts.tuple2().map(two -> new Pair(two.get1(), two.get2())));
  }

  @Test
  void textsAreThoseThatTheDocsGive() {
    UUID id = UUID.randomUUID();

    assertThat(
            List.of(42, 42L, "desk lamp", id, DayOfWeek.MONDAY, LocalDate.of(2026, 3, 9)).stream()
                .map(key -> Key.of(key).text()))
        .containsExactly("42", "42", "desk lamp", id.toString(), "MONDAY", "2026-03-09");
    assertThat(Key.of(new SimpleKey(42L, "desk lamp")).text()).isEqualTo("(42,\"desk lamp\")");
    assertThat(Key.of(SimpleKey.EMPTY).text()).isEqualTo("()");
    assertThat(
            Key.of(
                    new SimpleKey(
                        7, new int[] {1}, Optional.empty(), new TreeMap<>(Map.of("a", 1L))))
                .text())
        .isEqualTo("(Integer\"7\",int[Integer\"1\"],Optional[null],Map[\"a\"=1])");
  }

  @Test
  void objectWithoutEqualsIsOnlyItself() {
    Object key = new Object();

    assertThat(Key.of(key)).isEqualTo(Key.of(key)).isNotEqualTo(Key.of(new Object()));
    assertThat(Key.of(new AtomicInteger(1))).isNotEqualTo(Key.of(new AtomicInteger(1)));
  }

  @Test
  void keyThatCannotBeWrittenIsRefusedWithAWayOut() {
    List<Object> cycle = new ArrayList<>();
    cycle.add(new Pair(cycle, null));

    assertThatThrownBy(() -> Key.of(cycle)).hasMessageContaining("holds itself");
    assertThatThrownBy(() -> Key.of(new BitSet())).hasMessageContainingAll("BitSet", "key =");
  }
}
