package io.corral.impl.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JacksonInject;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.InjectableValues;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import io.corral.Codec;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A hit of a mutable value is a copy of a template, which nobody can tell from a decoded value. */
@SuppressWarnings({"UnusedMethod", "UnusedVariable", "JavaUtilDate", "JdkObsolete"}) // Users' ways.
class TemplatesTest {
  private static final AtomicInteger TICKS = new AtomicInteger();

  static class Shelf {
    private String shelfName;
    private Object anything;
    private List<Shelf> below = new ArrayList<>();
    private Map<String, Crate> crates = new HashMap<>();

    public String getShelfName() {
      return shelfName;
    }

    public List<Shelf> getBelow() {
      return Collections.unmodifiableList(below);
    }
  }

  record Crate(Optional<Date> packed, List<String> labels, int[] sizes) {
    Crate {
      labels = List.copyOf(labels);
    }
  }

  @Provide
  Arbitrary<Shelf> shelves() {
    return shelves(2);
  }

  private static Arbitrary<Shelf> shelves(int depth) {
    Arbitrary<Crate> crates =
        Combinators.combine(
                Arbitraries.integers().map(Date::new).optional(),
                words().list().ofMaxSize(3),
                Arbitraries.integers().array(int[].class).ofMaxSize(2))
            .as(Crate::new);
    return Combinators.combine(
            words().injectNull(0.2),
            untyped(2).injectNull(0.1),
            depth == 0
                ? Arbitraries.just(List.<Shelf>of())
                : shelves(depth - 1).injectNull(0.2).list().ofMaxSize(3),
            Arbitraries.maps(words(), crates.injectNull(0.2)).ofMaxSize(3))
        .as(
            (name, anything, below, byName) -> {
              Shelf shelf = new Shelf();
              shelf.shelfName = name;
              shelf.anything = anything;
              shelf.below = below;
              shelf.crates = byName;
              return shelf;
            });
  }

  private static Arbitrary<Object> untyped(int depth) {
    Arbitrary<Object> leaves =
        Arbitraries.oneOf(
            words(),
            Arbitraries.longs(),
            Arbitraries.bigDecimals(),
            Arbitraries.integers().map(Timestamp::new),
            Arbitraries.bytes().array(byte[].class).ofMaxSize(3),
            words().map(Buffer::buffer),
            words().set().ofMaxSize(3).map(TreeSet::new));
    if (depth == 0) {
      return leaves;
    }
    Arbitrary<List<Object>> lists = untyped(depth - 1).list().ofMaxSize(4);
    Arbitrary<Map<String, Object>> maps =
        Arbitraries.maps(words(), untyped(depth - 1)).ofMaxSize(3);
    return Arbitraries.oneOf(
        leaves,
        lists,
        lists.map(List::copyOf),
        lists.map(LinkedList::new),
        lists.map(ArrayDeque::new),
        lists.map(List::toArray),
        lists.map(JsonArray::new),
        maps,
        maps.map(TreeMap::new),
        maps.map(JsonObject::new));
  }

  private static Arbitrary<String> words() {
    return Arbitraries.strings().withCharRange('a', 'z').ofMaxLength(4);
  }

  @Property(seed = "1", tries = 200)
  void copyEqualsADecodedValueAndSharesNothingMutable(@ForAll("shelves") Shelf shelf) {
    Hits<Shelf> hits = Hits.of(shelf);

    assertThat(hits.areCopies()).isTrue();
    hits.assertLikeDecoding();
  }

  @Property(seed = "2", tries = 200)
  void snapshotChangesNoStoredByte(@ForAll("shelves") Shelf shelf) {
    RoundTrip.assertStoredAsWithoutASnapshot(Codec.json(Shelf.class), () -> shelf);
  }

  record Line(String sku, BigDecimal price) {}

  record Order(Instant at, List<Line> lines) {}

  /** As Kotlin's data classes and Lombok's {@code @Value} are. */
  static final class Fixed {
    private final List<Date> dates;

    Fixed(List<Date> dates) {
      this.dates = dates;
    }
  }

  record Frozen(List<Fixed> copied, List<Fixed> wrapped, SortedSet<String> sorted) {
    Frozen {
      copied = List.copyOf(copied);
      wrapped = Collections.unmodifiableList(wrapped);
      SortedSet<String> reversed = new TreeSet<>(Comparator.reverseOrder());
      reversed.addAll(sorted);
      sorted = reversed;
    }
  }

  static final class Created {
    final String text;
    final transient StringBuilder scratch;
    List<String> notes = List.of("a");

    @JsonCreator
    Created(@JsonProperty("text") String text) {
      this.text = text;
      this.scratch = new StringBuilder(text);
    }
  }

  static final class Nothing {
    static final Nothing INSTANCE = new Nothing();

    private Nothing() {}
  }

  static class Assorted {
    final Object lock = new Object();
    Nothing nothing = Nothing.INSTANCE;
    EnumSet<DayOfWeek> days = EnumSet.of(DayOfWeek.MONDAY);
    EnumMap<DayOfWeek, Date> byDay = new EnumMap<>(Map.of(DayOfWeek.FRIDAY, new Date(1)));
    Set<Fixed> set = new LinkedHashSet<>(List.of(fixed(), fixed()));
    long[][] grid = {{1}, null, {2, 3}};
  }

  static class Rounded {
    @JsonFormat(pattern = "yyyy-MM-dd HH:mm")
    LocalDateTime at = LocalDateTime.parse("2030-01-01T10:20:30");

    Frozen frozen = new Frozen(List.of(fixed()), List.of(), new TreeSet<>());
  }

  private static Fixed fixed() {
    return new Fixed(List.of(new Date(5)));
  }

  static Stream<Object> copied() {
    Frozen frozen = new Frozen(List.of(fixed()), List.of(fixed()), new TreeSet<>(Set.of("a", "b")));
    return Stream.of(
        new Order(Instant.EPOCH, List.of(new Line("a", BigDecimal.TEN))),
        fixed(),
        frozen,
        new Created("a"),
        new Assorted(),
        new Rounded(),
        JsonObject.of("a", JsonArray.of(JsonObject.of("b", 5L))),
        chain(50));
  }

  @ParameterizedTest
  @MethodSource("copied")
  void ordinaryValueIsCopied(Object value) {
    Hits<Object> hits = Hits.of(value);

    assertThat(hits.areCopies()).isTrue();
    hits.assertLikeDecoding();
  }

  static class Link {
    Link next;
  }

  private static Link chain(int length) {
    Link first = new Link();
    first.next = length == 1 ? null : chain(length - 1);
    return first;
  }

  record Hashed(Set<String> names) {
    Hashed {
      names = new HashSet<>(names);
    }
  }

  record Twice(List<String> one, List<String> same) {
    Twice {
      same = one;
    }
  }

  record Timed(List<String> names, @JsonIgnore Integer tick) {
    Timed {
      tick = tick == null ? 0 : tick;
    }
  }

  sealed interface Unit {
    @JsonCreator
    static Unit of(@JsonProperty("symbol") String symbol) {
      return Metre.ONLY;
    }
  }

  static final class Metre implements Unit {
    static final Metre ONLY = new Metre();
    String symbol = "m";
  }

  record Length(Unit unit) {}

  static Stream<Object> decoded() {
    Link ring = chain(2);
    ring.next.next = ring;
    return Stream.of(
        ring,
        chain(300),
        new Hashed(Set.of("a", "b")),
        new Twice(List.of("a"), null),
        new Timed(List.of(), 1),
        new Length(Metre.ONLY),
        new AtomicInteger(1));
  }

  @ParameterizedTest
  @MethodSource("decoded")
  void valueThatMightBeCopiedWronglyIsDecoded(Object value) {
    Hits<Object> hits = Hits.of(value);

    assertThat(hits.areCopies()).isFalse();
    hits.assertLikeDecoding();
  }

  @Test
  void callersShareWhatIsImmutableAndChangeOnlyTheirOwn() {
    Line line = new Line("a", BigDecimal.TEN);
    Hits<Order> hits = Hits.of(new Order(Instant.EPOCH, List.of(line)));

    hits.next().lines().clear();
    hits.next().lines().add(line);

    assertThat(hits.next().lines()).containsExactly(line);
    assertThat(hits.next().lines().get(0)).isSameAs(hits.next().lines().get(0));
  }

  static class Session {
    String user = "ann";
    transient int tick = TICKS.incrementAndGet();
    transient List<String> log = new ArrayList<>();
  }

  @Test
  void fieldThatIsLeftOutGetsWhatTheConstructorGivesEachTime() {
    Hits<Session> hits = Hits.of(new Session());
    Session first = hits.next();
    first.log.add("seen");

    assertThat(hits.areCopies()).isTrue();
    assertThat(hits.next().tick).isGreaterThan(first.tick);
    assertThat(hits.next().log).isEmpty();
  }

  static class Ticking extends JsonDeserializer<String> {
    @Override
    public String deserialize(JsonParser in, DeserializationContext context) throws IOException {
      return in.getText() + TICKS.incrementAndGet();
    }
  }

  static class Token {
    @JsonDeserialize(using = Ticking.class)
    String text = "a";
  }

  @Test
  void deserializerOfAFieldRunsForEachHit() {
    Hits<Token> hits = Hits.of(new Token());

    assertThat(List.of(hits.next().text, hits.next().text, hits.next().text))
        .doesNotHaveDuplicates();
  }

  static class Wired {
    public String name = "a";

    @JacksonInject("service")
    @JsonIgnore
    Object service;
  }

  @Test
  void usersMapperGetsCopiesUnlessItInjects() {
    ObjectMapper mapper =
        new ObjectMapper()
            .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
            .setInjectableValues(new InjectableValues.Std(Map.of("service", "mail")));
    Hits<Shelf> shelves = Hits.of(Codec.json(mapper, Shelf.class), new Shelf());
    Hits<Wired> wired = Hits.of(Codec.json(mapper, Wired.class), new Wired());

    assertThat(shelves.areCopies()).isTrue();
    shelves.assertLikeDecoding();
    assertThat(wired.areCopies()).isFalse();
    assertThat(wired.next().service).isEqualTo("mail");
  }

  static class Logged {
    static final List<String> APPLICATION =
        IntStream.range(0, 10_000).mapToObj(i -> "x" + i).toList();
    String name = "a";
    transient Object logger = APPLICATION;
  }

  static class Phrase {
    final String text;
    final transient List<String> words;

    @JsonCreator
    Phrase(@JsonProperty("text") String text) {
      this.text = text;
      this.words = List.of(text.split(" ", -1));
    }
  }

  @Test
  void textThatAConstructorDerivesIsWeighed() {
    Phrase phrase = new Phrase("word ".repeat(200));

    assertThat(Footprint.ofData(phrase, ClassModel.PLAIN)).isGreaterThan(200 * 48);
  }

  @Test
  void templateIsWeighedWholeButWithoutWhatItOnlyPointsTo() {
    List<Date> dates = IntStream.range(0, 120_000).mapToObj(Date::new).toList();
    Hits<List<Date>> large = Hits.of(Codec.json(new TypeReference<List<Date>>() {}), dates);

    assertThat(addedWeightOf(large)).isBetween(28L * dates.size(), 29L * dates.size());
    assertThat(addedWeightOf(Hits.of(new Logged()))).isBetween(80L, 200L);
    assertThat(addedWeightOf(Hits.of(new Token()))).isZero();
  }

  private static long addedWeightOf(Hits<?> hits) {
    long before = hits.weights.atMost(hits.copy);
    hits.next();
    return hits.weights.atMost(hits.copy) - before;
  }
}
