package io.corral.impl.codec;

import static io.corral.impl.codec.ClassShapesTest.assertRefused;
import static io.corral.impl.codec.RoundTrip.adopted;
import static io.corral.impl.codec.RoundTrip.assertSame;
import static io.corral.impl.codec.RoundTrip.shown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.cfg.PackageVersion;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.type.TypeFactory;
import io.corral.Codec;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.URI;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.AbstractList;
import java.util.AbstractMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Properties;
import java.util.Queue;
import java.util.Set;
import java.util.SortedSet;
import java.util.TimeZone;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.datatype.XMLGregorianCalendar;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The JDK's value types and collections, and Vert.x's. */
@SuppressWarnings({"JavaUtilDate", "serial"})
class JdkTypesTest {
  private static final Timestamp MICROS =
      Timestamp.from(Instant.parse("2030-01-01T10:00:00.123456Z"));
  private static final BigDecimal LONG_DECIMAL = new BigDecimal("12345678901234567.89");

  record Box<T>(T content) {}

  static Stream<Arguments> untyped() {
    return Stream.of(
            5L,
            (short) 5,
            (byte) 5,
            5,
            0.1f,
            Float.NaN,
            Double.NaN,
            JsonArray.of(Double.NEGATIVE_INFINITY),
            Double.valueOf("2e23"),
            -0.0,
            'c',
            "\ud800",
            LONG_DECIMAL,
            new BigDecimal("19.90"),
            new BigDecimal("19.9"),
            new BigDecimal("1E+3"),
            BigInteger.ONE,
            new UUID(1, 2),
            URI.create("a:b"),
            Locale.forLanguageTag("zh-Hant-TW"),
            Locale.ROOT,
            Currency.getInstance("EUR"),
            Instant.MAX,
            LocalDate.MIN,
            LocalTime.MAX,
            LocalDateTime.MAX,
            OffsetTime.MAX,
            OffsetDateTime.parse("2030-01-01T00:00:00-05:00"),
            ZonedDateTime.parse("2030-10-27T02:30:00.000000001+01:00[Europe/Paris]"),
            Duration.ofNanos(-1),
            Period.of(1, -2, 3),
            Year.of(12_345),
            YearMonth.of(12_345, 1),
            MonthDay.of(2, 29),
            DayOfWeek.MONDAY,
            ZoneId.of("Asia/Tokyo"),
            ZoneOffset.UTC,
            new Date(-1),
            // The Jackson of Vert.x 5.0 cannot read a year of nine digits, so that is refused
            // there.
            new Date(PackageVersion.VERSION.getMinorVersion() > 18 ? Long.MAX_VALUE : 1L << 47),
            MICROS,
            Timestamp.from(Instant.parse("1969-12-31T23:59:59.000000001Z")),
            new java.sql.Date(1_234_567),
            new Time(1_234_567),
            new StringBuilder("ab").reverse(),
            new byte[] {-1, -2},
            new String[] {"a", null},
            new Object[] {5L, new long[] {1}},
            JsonObject.of("n", LONG_DECIMAL, "id", 5L, "at", Instant.EPOCH, "in", JsonArray.of(1L)),
            JsonNodeFactory.instance.objectNode().put("id", 5L).put("n", LONG_DECIMAL))
        .map(value -> Arguments.of(value));
  }

  @ParameterizedTest
  @MethodSource("untyped")
  void valueComesBackWhetherOrNotItsTypeIsDeclared(Object value) {
    Class<?> type = value instanceof ZoneId ? ZoneId.class : value.getClass();

    assertSame(Codecs.json(type), value);
    assertSame(boxOf(type), new Box<>(value));
    assertSame(Codec.json(Object.class), value);
    assertSame(new Box<>(value));
    assertSame(new Box<>(Map.of("a", List.of(value, Set.of(value)))));
  }

  static Stream<Arguments> declared() throws Exception {
    Calendar calendar = new GregorianCalendar(TimeZone.getTimeZone("Asia/Tokyo"), Locale.GERMANY);
    return Stream.of(
        Arguments.of(Calendar.class, calendar),
        Arguments.of(GregorianCalendar.class, calendar),
        Arguments.of(Calendar.class, GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC))),
        Arguments.of(
            XMLGregorianCalendar.class,
            DatatypeFactory.newInstance().newXMLGregorianCalendar("2020-01-01T00:00:00+02:00")),
        Arguments.of(TimeZone.class, calendar.getTimeZone()),
        Arguments.of(Pattern.class, Pattern.compile("a", Pattern.CASE_INSENSITIVE)),
        Arguments.of(BitSet.class, BitSet.valueOf(new long[] {5, 1})),
        Arguments.of(MathContext.class, MathContext.DECIMAL64),
        Arguments.of(InetAddress.class, InetAddress.getByAddress("db", new byte[] {127, 0, 0, 1})),
        Arguments.of(java.net.URL.class, URI.create("http://127.0.0.1/a").toURL()),
        Arguments.of(Charset.class, StandardCharsets.UTF_16),
        Arguments.of(File.class, new File("a/b")),
        Arguments.of(Path.class, Path.of("a", "b")),
        Arguments.of(AtomicLong.class, new AtomicLong(5)),
        Arguments.of(Double.class, Double.NEGATIVE_INFINITY),
        Arguments.of(Buffer.class, Buffer.buffer("abc").slice(1, 2)),
        Arguments.of(Date.class, MICROS),
        Arguments.of(Number.class, 5L),
        Arguments.of(Number.class, LONG_DECIMAL),
        Arguments.of(Serializable.class, new UUID(1, 2)),
        Arguments.of(Comparable.class, "a"),
        Arguments.of(Temporal.class, Instant.EPOCH),
        Arguments.of(Optional.class, Optional.of(5L)),
        Arguments.of(Optional.class, Optional.empty()),
        Arguments.of(Optional.class, null),
        Arguments.of(OptionalInt.class, null),
        Arguments.of(JsonNode.class, NullNode.instance),
        Arguments.of(JsonNode.class, null),
        Arguments.of(Collection.class, new LinkedHashSet<>(List.of("b", "a"))),
        Arguments.of(Set.class, new TreeSet<>(List.of("b", "a"))),
        Arguments.of(Map.class, new TreeMap<>(Map.of("a", 1))),
        Arguments.of(Queue.class, new PriorityQueue<>(List.of("c", "b", "a"))),
        Arguments.of(Queue.class, new ArrayDeque<>(List.of("c", "b", "a"))));
  }

  @ParameterizedTest
  @MethodSource("declared")
  void valueComesBackUnderItsUsualDeclaration(Class<?> type, Object value) {
    assertSame(boxOf(type), new Box<>(value));
    if (value != null) {
      assertSame(Codecs.json(type), value);
    }
  }

  record Row(Timestamp updated) {}

  @Test
  void timestampShowsClientsItsDigitsInTheTextThatTheyKnow() {
    assertThat(shown(new Row(MICROS))).isEqualTo("{'updated':'2030-01-01T10:00:00.123456+00:00'}");
    assertThat(shown(new Row(new Timestamp(0))))
        .isEqualTo("{'updated':'1970-01-01T00:00:00.000+00:00'}");
    assertThat(adopted(Row.class, "{'updated':'2030-01-01T11:00:00.123456+01:00'}").updated())
        .isEqualTo(MICROS);
  }

  @Test
  void notesOnTypesStayOutOfTheJson() {
    assertThat(shown(JsonObject.of("id", 5L, "n", LONG_DECIMAL)))
        .isEqualTo("{'id':5,'n':12345678901234567.89}");
    assertThat(Codecs.encode(Codec.json(Row.class), new Row(MICROS)).encoding().detail()).isEmpty();
    assertThat(adopted(JsonObject.class, "{'n':12345678901234567.89,'m':19.90}").getMap())
        .isEqualTo(Map.of("n", LONG_DECIMAL, "m", 19.9));
  }

  @Test
  void notesFindTheirPlacesInALargeValue() {
    assertSame(
        new Box<>(
            IntStream.range(0, 5_000)
                .mapToObj(i -> List.of("é".repeat(i % 99), (long) i))
                .toList()));
  }

  @Test
  void enumInAJsonObjectIsItsNameThere() {
    JsonObject json = JsonObject.of("way", java.math.RoundingMode.UP);

    assertThat(RoundTrip.of(json).getValue("way")).isEqualTo(json.getValue("way"));
    assertRefused(JsonObject.of("row", new Row(null)), "JsonObject[\"row\"] is a Row");
  }

  record Sizes(Set<String> sizes, HashSet<String> more, EnumSet<DayOfWeek> days) {}

  record Point(int x, int y) {}

  record Board(Map<Point, String> pieces, EnumMap<DayOfWeek, Long> moves, Map<Long, Long> ids) {}

  @Test
  void setsKeepTheirOrderAndMapsAnyKey() {
    LinkedHashSet<String> sizes = new LinkedHashSet<>(List.of("S", "M", "L", "XL"));

    assertSame(new Sizes(sizes, sizes, EnumSet.noneOf(DayOfWeek.class)));
    assertSame(Codec.json(new TypeReference<Map.Entry<String, Object>>() {}), Map.entry("a", 5L));
    assertSame(Codec.json(new TypeReference<Map<Date, String>>() {}), Map.of(MICROS, "a"));
    assertSame(new Board(Map.of(), new EnumMap<>(DayOfWeek.class), null));
    assertSame(
        new Board(
            Map.of(new Point(1, 2), "rook"),
            new EnumMap<>(Map.of(DayOfWeek.MONDAY, 1L)),
            Map.of(1L, 2L)));
  }

  static final class Tag {
    final int number;

    Tag(int number) {
      this.number = number;
    }
  }

  record Tagged(Set<Tag> tags, Map<String, Integer> counts) {
    Tagged {
      tags = Set.copyOf(tags);
      counts = Map.copyOf(counts);
    }
  }

  @Test
  void containerWithNoOrderMayComeBackInAnother() {
    Tagged tagged =
        new Tagged(
            IntStream.range(0, 2_000).mapToObj(Tag::new).collect(Collectors.toSet()),
            IntStream.range(0, 2_000).boxed().collect(Collectors.toMap(i -> "k" + i, i -> i)));

    Tagged read = RoundTrip.of(tagged);

    assertThat(read.tags().stream().map(tag -> tag.number).sorted())
        .containsExactlyElementsOf(IntStream.range(0, 2_000).boxed().toList());
    assertThat(read.counts()).isEqualTo(tagged.counts());
  }

  record Ranking(SortedSet<String> names) {}

  record Lookup(Map<String, Integer> byName) {}

  record Names(List<String> names) {}

  static final class Page extends ArrayList<String> {
    int total = 0;
  }

  static final class AnyCase extends AbstractMap<String, Integer> {
    @Override
    public boolean containsKey(Object key) {
      return "id".equalsIgnoreCase((String) key);
    }

    @Override
    public Set<Entry<String, Integer>> entrySet() {
      return Set.of(Map.entry("id", 1));
    }
  }

  static final class OrmList extends AbstractList<String> {
    private final List<String> loaded;

    OrmList(List<String> loaded) {
      this.loaded = loaded;
    }

    @Override
    public String get(int index) {
      return loaded.get(index);
    }

    @Override
    public int size() {
      if (loaded == null) {
        throw new IllegalStateException("no session");
      }
      return loaded.size();
    }
  }

  @Test
  void containerIsRefusedIfItsCopyWouldAnswerOtherwise() {
    Page page = new Page();
    assertSame(page);
    page.total = 7;

    assertRefused(page, "Page.total would be read as another value");
    assertRefused(
        new Names(new Page()), "Names.names is a Page, but would be read as an ArrayList");
    assertRefused(
        new Ranking(new TreeSet<>(Comparator.reverseOrder())),
        "Ranking.names is a TreeSet whose comparator cannot be stored; copy it into");
    assertRefused(new Lookup(new TreeMap<>(String.CASE_INSENSITIVE_ORDER)), "comparator");
    assertRefused(new Lookup(new IdentityHashMap<>()), "Lookup.byName is an IdentityHashMap");
    Map<String, Integer> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    anyCase.put("ETag", 1);
    Properties defaults = new Properties();
    defaults.setProperty("a", "b");
    assertRefused(new Lookup(Collections.unmodifiableMap(anyCase)), "ignores the case");
    assertRefused(new Box<>(anyCase.keySet()), "comparator");
    assertRefused(new Box<>(Collections.unmodifiableSet(anyCase.keySet())), "ignores the case");
    assertRefused(new Properties(defaults), "whose defaults cannot be stored");
    assertRefused(new Lookup(new AnyCase()), "ignores the case of its keys");
    assertRefused(new Box<>(Map.of(1, 2)), "Box.content[a key] is an Integer");
    assertRefused(new Names(new OrmList(null)), "Names.names cannot be stored (no session)");
    assertSame(new Names(new OrmList(List.of("a"))));
    assertSame(new Lookup(new LinkedHashMap<>(Map.of("a", 1))));
  }

  @Test
  void codecThatIsCalledDirectlyGivesBackTheSameOrRefuses() {
    Codec<JsonObject> rows = Codec.json(JsonObject.class);
    Codec<Map<String, Object>> maps = Codec.json(new TypeReference<>() {});
    JsonObject row = JsonObject.of("id", 5L, "n", LONG_DECIMAL);

    assertThat(rows.decode(rows.encode(row)).encode()).isEqualTo(row.encode());
    assertThatIllegalArgumentException()
        .isThrownBy(() -> maps.encode(row.getMap()))
        .withMessageContaining("Map[\"id\"] is a Long, but would be read as an Integer");
  }

  private static Codec<Box<Object>> boxOf(Class<?> type) {
    return Codecs.json(TypeFactory.defaultInstance().constructParametricType(Box.class, type));
  }
}
