package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFilter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.BasicPolymorphicTypeValidator;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.DefaultSerializerProvider;
import com.fasterxml.jackson.databind.ser.impl.SimpleBeanPropertyFilter;
import com.fasterxml.jackson.databind.ser.impl.SimpleFilterProvider;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.corral.Codec;
import io.corral.impl.value.Content;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.jackson.DatabindCodec;
import java.math.BigDecimal;
import java.text.SimpleDateFormat;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

/** The mappers that users have. */
@SuppressWarnings("JavaUtilDate")
class UserMapperTest {
  record Item(String itemName, BigDecimal unitPrice) {}

  record Event(ZonedDateTime at, Optional<String> note) {}

  record Dated(Date day) {}

  record Due(LocalDate day) {}

  record Document(JsonObject body, Buffer bytes, Instant at) {}

  record Account(String name, String password, int pin) {}

  abstract static class AccountMixIn {
    @JsonProperty("login")
    abstract String name();

    @JsonIgnore
    abstract String password();
  }

  @JsonFilter("public")
  interface Filtered {}

  static final class Sku {
    private final String code;

    Sku(String code) {
      this.code = code;
    }

    String code() {
      return code;
    }
  }

  abstract static class SkuMixIn {
    @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
    SkuMixIn(String code) {}

    @JsonValue
    abstract String code();
  }

  interface Shape {}

  record Circle(double radius) implements Shape {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
  interface Named {}

  sealed interface Fee {}

  record Flat(long cents) implements Fee {}

  record Drawing(List<Shape> shapes, Object id, Fee fee) {}

  /** Its formatter is not data, and has no {@code equals}. */
  static final class Format {
    final String pattern;
    final DateTimeFormatter formatter;

    Format(String pattern) {
      this.pattern = pattern;
      this.formatter = DateTimeFormatter.ofPattern(pattern, Locale.ROOT);
    }
  }

  record Report(Format format, Clock clock, Dated dated, Object id) {}

  record Typed(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object content) {}

  private static final Item ITEM = new Item("lamp", new BigDecimal("1.50"));

  @Test
  void namesAloneNeedNoSecondForm() {
    Codec<Item> codec = Codec.json(snakes(), Item.class);

    assertThat(shown(codec, ITEM)).isEqualTo("{'item_name':'lamp','unit_price':1.50}");
    assertThat(Codecs.encode(codec, ITEM).encoding().detail()).isEmpty();
    assertThat(adopted(codec, "{'item_name':'lamp','unit_price':1.50}")).isEqualTo(ITEM);
  }

  @Test
  void mapperDecidesAboutAnOriginsUnknownNames() {
    ObjectMapper lenient = snakes().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    assertThat(adopted(Codec.json(lenient, Item.class), "{'x':1}")).isEqualTo(new Item(null, null));
    assertThatThrownBy(() -> adopted(Codec.json(snakes(), Item.class), "{'x':1}"))
        .hasMessageContaining("Unrecognized field \"x\"");
  }

  @Test
  void springBootsMapperLosesNoZone() {
    ObjectMapper boot =
        JsonMapper.builder()
            .addModules(new Jdk8Module(), new JavaTimeModule())
            .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .build();
    Event event =
        new Event(ZonedDateTime.parse("2024-05-01T10:00+02:00[Europe/Paris]"), Optional.of("a"));

    assertThat(shown(Codec.json(boot, Event.class), event))
        .isEqualTo("{'at':'2024-05-01T10:00:00+02:00','note':'a'}");
  }

  @Test
  void vertxsMapperWorksAndWhatItCannotWriteIsRefused() {
    ObjectMapper vertx = DatabindCodec.mapper();
    Document document = new Document(JsonObject.of("n", 1L), Buffer.buffer("hi"), Instant.EPOCH);

    assertThat(shown(Codec.json(vertx, Document.class), document))
        .isEqualTo("{'body':{'n':1},'bytes':'aGk','at':'1970-01-01T00:00:00Z'}");
    assertThatThrownBy(() -> shown(Codec.json(vertx, Due.class), new Due(LocalDate.EPOCH)))
        .hasMessageStartingWith("Due.day cannot be written by your ObjectMapper")
        .hasMessageContaining("give the mapper a module");
  }

  @Test
  void dateFormatRoundsForClientsOnly() {
    ObjectMapper days =
        new ObjectMapper()
            .setDateFormat(new SimpleDateFormat("yyyy-MM-dd", Locale.ROOT))
            .setTimeZone(TimeZone.getTimeZone("UTC"));
    Codec<Dated> codec = Codec.json(days, Dated.class);
    Dated dated = new Dated(new Date(1234));

    assertThat(shown(codec, dated)).isEqualTo("{'day':'1970-01-01'}");
    assertThat(adopted(codec, "{'day':'1970-01-02'}").day()).hasTime(86_400_000);
    assertThat(codec.decode(codec.encode(dated))).isEqualTo(dated);
  }

  @Test
  void mixInsCountAsAnnotations() {
    ObjectMapper mapper =
        new ObjectMapper()
            .addMixIn(Account.class, AccountMixIn.class)
            .addMixIn(Sku.class, SkuMixIn.class);
    Codec<Account> codec = Codec.json(mapper, Account.class);

    Content content = Codecs.encode(codec, new Account("ann", "secret", 7));

    assertThat(new JsonObject(Buffer.buffer(content.bytes())))
        .isEqualTo(JsonObject.of("login", "ann", "pin", 7));
    assertThat(new String(content.encoding().detail(), UTF_8)).doesNotContain("secret");
    assertThat(Codecs.decodeChecked(codec, content)).isEqualTo(new Account("ann", null, 7));
    assertThat(shown(Codec.json(mapper, Sku.class), new Sku("a1"))).isEqualTo("'a1'");
  }

  @Test
  void filterHidesAFieldFromClientsOnly() {
    ObjectMapper mapper =
        new ObjectMapper()
            .addMixIn(Account.class, Filtered.class)
            .setFilterProvider(
                new SimpleFilterProvider()
                    .addFilter("public", SimpleBeanPropertyFilter.filterOutAllExcept("name")));

    assertThat(shown(Codec.json(mapper, Account.class), new Account("ann", "secret", 7)))
        .isEqualTo("{'name':'ann'}");
  }

  @Test
  void deserializerLetsInAnInterfaceBesideWhatTheMapperWouldLose() {
    Drawing drawing = new Drawing(List.of(new Circle(1.5)), 5L, new Flat(150));
    SimpleModule rounding =
        TextModule.of(
            Fee.class,
            fee -> "" + ((Flat) fee).cents() / 100,
            text -> new Flat(100 * Long.parseLong(text)));

    assertThatThrownBy(() -> shown(Codec.json(new ObjectMapper(), Drawing.class), drawing))
        .hasMessageStartingWith("Drawing.shapes[0] is declared as Shape");
    assertThat(shown(Codec.json(shapes().registerModule(rounding), Drawing.class), drawing))
        .isEqualTo("{'shapes':['1.5'],'id':5,'fee':'1'}");
    assertThat(shown(Codec.json(shapes(), Shape.class), new Circle(2))).isEqualTo("'2.0'");
  }

  @Test
  void deserializerLetsInWhatIsNotData() {
    ObjectMapper mapper =
        new ObjectMapper()
            .registerModule(TextModule.of(Format.class, format -> format.pattern, Format::new))
            .registerModule(TextModule.of(Clock.class, clock -> "utc", text -> Clock.systemUTC()))
            .registerModule(TextModule.of(Dated.class, dated -> "once", text -> new Dated(null)));
    Report report = new Report(new Format("yyyy"), Clock.systemUTC(), new Dated(new Date(1)), 5L);

    assertThat(shown(Codec.json(mapper, Report.class), report))
        .isEqualTo("{'format':'yyyy','clock':'utc','dated':'once','id':5}");
  }

  @Test
  void onlyWayThatLosesAFieldIsRefused() {
    ObjectMapper mapper =
        new ObjectMapper()
            .registerModule(TextModule.of(Shape.class, shape -> "round", text -> new Circle(0)));
    Drawing drawing = new Drawing(List.of(new Circle(1.5)), null, null);

    assertThatThrownBy(() -> shown(Codec.json(mapper, Drawing.class), drawing))
        .hasMessageStartingWith("Drawing.shapes[0].radius would be read as another value; change");
  }

  @Test
  void registeredSubtypesAndImplementationsAreKnown() {
    ObjectMapper named = new ObjectMapper().addMixIn(Shape.class, Named.class);
    named.registerSubtypes(new NamedType(Circle.class, "circle"));
    ObjectMapper mapped =
        new ObjectMapper()
            .registerModule(new SimpleModule().addAbstractTypeMapping(Shape.class, Circle.class));
    Drawing drawing = new Drawing(List.of(new Circle(1)), 5L, null);

    assertThat(shown(Codec.json(named, Drawing.class), drawing)).contains("'@type':'circle'");
    assertThat(shown(Codec.json(mapped, Drawing.class), drawing)).contains("[{'radius':1.0}]");
  }

  @Test
  void jsonIsCompactAndStandardAndTheMapperStaysAsItWas() throws Exception {
    ObjectMapper mapper =
        JsonMapper.builder()
            .enable(SerializationFeature.INDENT_OUTPUT)
            .disable(JsonWriteFeature.QUOTE_FIELD_NAMES)
            .build();
    Object config = mapper.getSerializationConfig();
    Codec<Item> codec = Codec.json(mapper, Item.class);
    String json = "{'itemName':'lamp','unitPrice':1.50}";

    assertThat(shown(codec, ITEM)).isEqualTo(json);
    assertThat(mapper.getSerializationConfig()).isSameAs(config);
    assertThat(mapper.getFactory().getCodec()).isSameAs(mapper);
    assertThat(
            ((DefaultSerializerProvider) mapper.getSerializerProvider()).cachedSerializersCount())
        .isZero();

    mapper.setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
    assertThat(mapper.writeValueAsString(ITEM)).contains("  item_name : ");
    assertThat(shown(codec, ITEM)).isEqualTo(json);
  }

  @Test
  @SuppressWarnings("serial")
  void subclassesWithoutCopyWork() {
    ObjectMapper mapper = new ObjectMapper(new JsonFactory() {}) {};
    mapper.setPropertyNamingStrategy(PropertyNamingStrategies.KEBAB_CASE);

    assertThat(shown(Codec.json(mapper, Item.class), ITEM)).contains("item-name");
  }

  @Test
  @SuppressWarnings("serial")
  void otherFormatsAndClassNamesAreRefused() {
    JsonFactory yaml =
        new JsonFactory() {
          @Override
          public String getFormatName() {
            return "YAML";
          }
        };
    ObjectMapper typing =
        new ObjectMapper().activateDefaultTyping(BasicPolymorphicTypeValidator.builder().build());
    Codec<Typed> typed = Codec.json(new ObjectMapper(), Typed.class);

    assertThatThrownBy(() -> Codec.json(new ObjectMapper(yaml), Item.class))
        .hasMessageStartingWith("the mapper writes YAML");
    assertThatThrownBy(() -> Codec.json(typing, Item.class))
        .hasMessageStartingWith("the mapper has default typing");
    shown(Codec.json(typing.copy().deactivateDefaultTyping(), Item.class), ITEM);
    assertThatThrownBy(
            () -> Codecs.decode(typed, RoundTrip.sent("{'content':['java.util.Date',1]}")))
        .hasMessageContaining("java.util.Date");
  }

  @Test
  void entryOfAnotherClassIsAMissThoughNullsAreLeftOut() {
    record Old(String itemName) {}
    ObjectMapper mapper =
        new ObjectMapper().setDefaultPropertyInclusion(JsonInclude.Include.NON_NULL);
    Content old = Codecs.encode(Codec.json(mapper, Old.class), new Old("lamp"));

    assertThat(Codecs.decodeIfReadable(Codec.json(mapper, Item.class), old)).isNull();
  }

  @Test
  void valueOfASealedTypeShowsTheFieldsOfItsOwnClass() {
    assertThat(shown(Codec.json(snakes(), Fee.class), new Flat(5))).isEqualTo("{'cents':5}");
    assertThat(shown(Codec.json(snakes(), new TypeReference<List<Fee>>() {}), List.of(new Flat(5))))
        .isEqualTo("[{'cents':5}]");
  }

  @Test
  void onlyImmutableTypesAreShared() {
    assertThat(Codec.json(snakes(), Item.class).isShared()).isTrue();
    assertThat(Codec.json(snakes(), new TypeReference<Set<Item>>() {}).isShared()).isFalse();
    assertThat(Codec.json(shapes(), Shape.class).isShared()).isFalse();
  }

  @Test
  void codecsAreEqualIfTheirMappersTreatTheTypeAlike() {
    assertThat(Codec.json(shapes(), Drawing.class))
        .isEqualTo(Codec.json(shapes(), Drawing.class))
        .isEqualTo(Codec.json(shapes().addMixIn(Sku.class, SkuMixIn.class), Drawing.class))
        .isNotEqualTo(Codec.json(shapes().addMixIn(Flat.class, Filtered.class), Drawing.class))
        .isNotEqualTo(Codec.json(new ObjectMapper(), Drawing.class))
        .isNotEqualTo(Codec.json(Drawing.class));
  }

  private static ObjectMapper snakes() {
    return new ObjectMapper().setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE);
  }

  private static ObjectMapper shapes() {
    return new ObjectMapper()
        .registerModule(
            TextModule.of(
                Shape.class,
                shape -> "" + ((Circle) shape).radius(),
                text -> new Circle(Double.parseDouble(text))));
  }

  /** What clients get, with single quotes, of a value that Java gets back. */
  private static <V> String shown(Codec<V> codec, V value) {
    RoundTrip.assertSame(codec, value);
    return new String(Codecs.encode(codec, value).bytes(), UTF_8).replace('"', '\'');
  }

  private static <V> V adopted(Codec<V> codec, String json) {
    return Codecs.decodeChecked(codec, Codecs.adopt(codec, RoundTrip.sent(json)));
  }
}
