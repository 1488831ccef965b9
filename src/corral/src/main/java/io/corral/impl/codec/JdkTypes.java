package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.AbstractTypeResolver;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.std.DateDeserializers;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.DateSerializer;
import com.fasterxml.jackson.databind.util.StdDateFormat;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.File;
import java.io.IOException;
import java.math.MathContext;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Date;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TimeZone;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.datatype.DatatypeFactory;
import javax.xml.datatype.XMLGregorianCalendar;
import org.jspecify.annotations.Nullable;

/** The types of the JDK, Vert.x and Jackson itself of which Jackson's defaults lose a part. */
final class JdkTypes extends SimpleModule {
  private static final long serialVersionUID = 1L;

  private static final ObjectMapper TREES =
      JsonMapper.builder().disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES).build();

  private JdkTypes(String name) {
    super(name);
  }

  /** Forms that clients can read as they would Jackson's own. */
  @SuppressWarnings("unchecked") // JSON's objects and arrays, as Jackson reads them.
  static SimpleModule forAll() {
    JdkTypes module = new JdkTypes("for all");
    module.addSerializer(Timestamp.class, new NanosWriter());
    module.addDeserializer(Timestamp.class, new NanosReader());
    module.convert(BitSet.class, long[].class, BitSet::toLongArray, BitSet::valueOf);
    module.convert(MathContext.class, String.class, MathContext::toString, MathContext::new);
    module.convert(JsonObject.class, Map.class, JsonObject::getMap, map -> new JsonObject(map));
    module.convert(JsonArray.class, List.class, JsonArray::getList, JsonArray::new);
    module.convert(JsonNode.class, Object.class, JdkTypes::plain, TREES::valueToTree);
    module.convert(
        ObjectNode.class, Map.class, node -> (Map<?, ?>) plain(node), TREES::valueToTree);
    module.convert(ArrayNode.class, List.class, node -> (List<?>) plain(node), TREES::valueToTree);
    return module;
  }

  /** Forms for Java alone, which are used when those that clients know have lost something. */
  @SuppressWarnings("JavaUtilDate") // They are users' values.
  static SimpleModule bare() {
    JdkTypes module = new JdkTypes("bare");
    module.convert(java.sql.Date.class, Long.class, Date::getTime, java.sql.Date::new);
    module.convert(Time.class, Long.class, Date::getTime, Time::new);
    module.convert(Locale.class, String.class, Locale::toLanguageTag, Locale::forLanguageTag);
    module.convert(File.class, String.class, File::getPath, File::new);
    module.convert(Path.class, String.class, Path::toString, Path::of);
    module.convert(Pattern.class, Regex.class, Regex::new, Regex::pattern);
    module.convert(InetAddress.class, InetFields.class, InetFields::new, InetFields::address);
    module.convert(
        XMLGregorianCalendar.class,
        String.class,
        XMLGregorianCalendar::toXMLFormat,
        text -> DatatypeFactory.newDefaultInstance().newXMLGregorianCalendar(text));
    module.convert(Calendar.class, Dated.class, Dated::new, Dated::calendar);
    module.convert(
        GregorianCalendar.class, Dated.class, Dated::new, d -> (GregorianCalendar) d.calendar());
    return module;
  }

  @Override
  public void setupModule(SetupContext context) {
    super.setupModule(context);
    context.addAbstractTypeResolver(new KeepOrder());
  }

  private <T, S> void convert(
      Class<T> type, Class<S> as, Function<T, @Nullable S> to, Function<@Nullable S, T> from) {
    addSerializer(
        type,
        new JsonSerializer<T>() {
          @Override
          public void serialize(T value, JsonGenerator out, SerializerProvider provider)
              throws IOException {
            provider.defaultSerializeValue(to.apply(value), out);
          }
        });
    addDeserializer(
        type,
        new JsonDeserializer<T>() {
          @Override
          public T deserialize(JsonParser in, DeserializationContext context) throws IOException {
            return from.apply(context.readValue(in, as));
          }

          @Override
          public @Nullable T getNullValue(DeserializationContext context) {
            return type == JsonNode.class && !NoteReading.isNotedNull(context)
                ? from.apply(null)
                : null;
          }
        });
  }

  private static Object plain(JsonNode node) {
    return TREES.convertValue(node, Object.class);
  }

  private record Regex(String text, int flags) {
    Regex(Pattern pattern) {
      this(pattern.pattern(), pattern.flags());
    }

    Pattern pattern() {
      return Pattern.compile(text, flags);
    }
  }

  private record InetFields(String host, byte[] bytes) {
    /** Its text has the name if that is known, while {@code getHostName} would look it up. */
    InetFields(InetAddress address) {
      this(address.toString().replaceFirst("/.*", ""), address.getAddress());
    }

    InetAddress address() {
      try {
        return InetAddress.getByAddress(host.isEmpty() ? null : host, bytes);
      } catch (UnknownHostException wrongLength) {
        throw new IllegalArgumentException(wrongLength);
      }
    }
  }

  @SuppressWarnings("JavaUtilDate") // It is a user's value.
  private record Dated(
      long millis, TimeZone zone, boolean lenient, int firstDay, int minimalDays, boolean iso) {
    Dated(Calendar of) {
      this(
          of.getTimeInMillis(),
          of.getTimeZone(),
          of.isLenient(),
          of.getFirstDayOfWeek(),
          of.getMinimalDaysInFirstWeek(),
          of instanceof GregorianCalendar dates
              && dates.getGregorianChange().getTime() == Long.MIN_VALUE);
    }

    Calendar calendar() {
      Calendar calendar =
          new Calendar.Builder()
              .setCalendarType(iso ? "iso8601" : "gregory")
              .setInstant(millis)
              .setTimeZone(zone)
              .setLenient(lenient)
              .build();
      calendar.setFirstDayOfWeek(firstDay);
      calendar.setMinimalDaysInFirstWeek(minimalDays);
      return calendar;
    }
  }

  /** Adds the digits below a millisecond, if there are any, to Jackson's own text. */
  private static final class NanosWriter extends DateSerializer {
    private static final long serialVersionUID = 1L;

    @Override
    public void serialize(Date value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      int belowMillis = ((Timestamp) value).getNanos() % 1_000_000;
      String digits = Integer.toString(1_000_000 + belowMillis).substring(1);
      StringBuilder text = new StringBuilder(new StdDateFormat().format(value));
      text.insert(text.indexOf(".") + 4, digits.replaceFirst("(000)+$", ""));
      out.writeString(text.toString());
    }
  }

  private static final class NanosReader extends DateDeserializers.TimestampDeserializer {
    private static final long serialVersionUID = 1L;

    private static final Pattern FRACTION = Pattern.compile(":\\d\\d\\.(\\d{4,9})");

    @Override
    public Timestamp deserialize(JsonParser in, DeserializationContext context) throws IOException {
      Matcher fraction = FRACTION.matcher(in.hasToken(JsonToken.VALUE_STRING) ? in.getText() : "");
      Timestamp read = super.deserialize(in, context);
      if (fraction.find()) {
        read.setNanos(Integer.parseInt((fraction.group(1) + "00000").substring(0, 9)));
      }
      return read;
    }
  }

  /** Reads sets and maps into the classes that keep their order. */
  @SuppressWarnings("serial") // A mapper is never serialized.
  private static final class KeepOrder extends AbstractTypeResolver {
    private static final Map<Class<?>, Class<?>> ORDERED =
        Map.of(
            Set.class, LinkedHashSet.class,
            HashSet.class, LinkedHashSet.class,
            HashMap.class, LinkedHashMap.class);

    @Override
    public @Nullable JavaType findTypeMapping(DeserializationConfig config, JavaType type) {
      Class<?> ordered = ORDERED.get(type.getRawClass());
      return ordered == null ? null : config.constructSpecializedType(type, ordered);
    }
  }
}
