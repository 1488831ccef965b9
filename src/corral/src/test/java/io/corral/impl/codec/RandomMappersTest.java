package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.corral.Codec;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.text.SimpleDateFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a mapper's settings, clients get its JSON, and Java gets the value back. */
@SuppressWarnings("JavaUtilDate")
class RandomMappersTest {
  interface Label {}

  record Text(String words) implements Label {}

  record Price(BigDecimal amount) {}

  sealed interface Payment {}

  record Card(String lastDigits, Price fee) implements Payment {}

  record Cash(boolean isExact) implements Payment {}

  record Order(
      String orderId,
      Price total,
      Payment paidBy,
      List<Label> labels,
      Customer placedBy,
      ZonedDateTime placedAt,
      Optional<Duration> leadTime,
      Map<String, Object> extras) {}

  abstract static class OrderMixIn {
    @JsonProperty("ref")
    abstract String orderId();
  }

  static final class Customer {
    public String fullName = "unknown";
    public Date firstSeen;
    private long visits;

    public boolean isRegular() {
      return visits > 0;
    }
  }

  private Random random;

  /** {@code -Dseeds=1000} tries more. */
  static LongStream seeds() {
    return LongStream.rangeClosed(1, Integer.getInteger("seeds", 10));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void clientsGetTheMappersJsonAndJavaAnEqualValue(long seed) throws Exception {
    // Neighbouring seeds would begin with the same draws.
    random = new Random(new Random(seed).nextLong());
    ObjectMapper mapper = mapper();
    TypeReference<List<Order>> type = new TypeReference<>() {};
    Codec<List<Order>> codec = Codec.json(mapper, type);

    for (int i = 0; i < 8; i++) {
      List<Order> orders = some(this::order);
      RoundTrip.assertSame(codec, orders);
      assertThat(new String(Codecs.encode(codec, orders).bytes(), UTF_8))
          .isEqualTo(mapper.writerFor(type).writeValueAsString(orders));
    }
  }

  private ObjectMapper mapper() {
    JsonMapper.Builder builder =
        JsonMapper.builder()
            .addModules(new JavaTimeModule(), new Jdk8Module())
            .addModule(TextModule.of(Label.class, label -> ((Text) label).words(), Text::new))
            .propertyNamingStrategy(
                pick(
                    PropertyNamingStrategies.LOWER_CAMEL_CASE,
                    PropertyNamingStrategies.SNAKE_CASE,
                    PropertyNamingStrategies.UPPER_CAMEL_CASE))
            .configure(MapperFeature.SORT_PROPERTIES_ALPHABETICALLY, random.nextBoolean())
            .configure(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES, random.nextBoolean());
    Stream.of(
            SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
            SerializationFeature.WRITE_DATE_TIMESTAMPS_AS_NANOSECONDS,
            SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS,
            SerializationFeature.WRITE_SINGLE_ELEM_ARRAYS_UNWRAPPED,
            SerializationFeature.WRAP_ROOT_VALUE)
        .forEach(feature -> builder.configure(feature, random.nextInt(3) == 0));
    if (random.nextBoolean()) {
      builder.defaultDateFormat(new SimpleDateFormat("dd/MM/yyyy", Locale.ROOT));
    }
    if (random.nextBoolean()) {
      builder.addMixIn(Order.class, OrderMixIn.class);
    }
    if (random.nextBoolean()) {
      builder.addModule(
          TextModule.of(
              Price.class,
              price -> "" + price.amount().longValue(),
              text -> new Price(new BigDecimal(text))));
    }
    return builder
        .build()
        .setDefaultPropertyInclusion(
            pick(
                JsonInclude.Include.ALWAYS,
                JsonInclude.Include.NON_NULL,
                JsonInclude.Include.NON_EMPTY,
                JsonInclude.Include.NON_DEFAULT));
  }

  private Order order() {
    Map<String, Object> extras = new LinkedHashMap<>();
    some(this::text).forEach(key -> extras.put(key, orNull(this::anything)));
    return new Order(
        orNull(this::text),
        orNull(this::price),
        pick(null, new Card(text(), orNull(this::price)), new Cash(random.nextBoolean())),
        orNull(() -> some(() -> new Text(text()))),
        orNull(this::customer),
        orNull(() -> instant().atZone(ZoneId.of(pick("Z", "Europe/Paris")))),
        Optional.ofNullable(orNull(() -> Duration.ofNanos(random.nextLong()))),
        extras);
  }

  private Customer customer() {
    Customer customer = new Customer();
    customer.fullName = orNull(this::text);
    customer.firstSeen = pick(null, Date.from(instant()), Timestamp.from(instant()));
    customer.visits = random.nextInt(3);
    return customer;
  }

  private Object anything() {
    return pick(
        text(), 1L, 2, 0.1f, price().amount(), instant(), new UUID(1, 2), some(random::nextLong));
  }

  private Price price() {
    return new Price(BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), pick(0, 0, 2)));
  }

  private Instant instant() {
    return Instant.ofEpochSecond(random.nextInt(), pick(0, random.nextInt(1_000_000_000)));
  }

  private String text() {
    return pick("", "b", "a", "null", "\"\n", "é");
  }

  private <T> List<T> some(Supplier<T> item) {
    return Stream.generate(item).limit(random.nextInt(4)).toList();
  }

  private <T> T orNull(Supplier<T> value) {
    return random.nextInt(4) == 0 ? null : value.get();
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
