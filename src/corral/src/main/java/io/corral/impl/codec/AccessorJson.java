package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.ser.PropertyWriter;
import com.fasterxml.jackson.databind.ser.impl.SimpleBeanPropertyFilter;
import com.fasterxml.jackson.databind.ser.impl.SimpleFilterProvider;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Values of one type as the JSON that the world outside knows: what their getters show, and their
 * setters and constructors take.
 */
final class AccessorJson<V> implements ClientJson<V> {
  private final ObjectWriter writer;
  private final List<ObjectWriter> waysToShow;
  private final ObjectReader reader;
  private final ObjectReader intoFields;
  private final ExactJson<V> fields;

  AccessorJson(Mappers mappers, JavaType type, ExactJson<V> fields) {
    ObjectWriter guarded = mappers.guarded().writerFor(type);
    this.writer = mappers.accessors().writerFor(type);
    this.waysToShow =
        List.of(
            writer,
            guarded.with(new SimpleFilterProvider().setDefaultFilter(new Guard(true))),
            guarded.with(new SimpleFilterProvider().setDefaultFilter(new Guard(false))));
    this.reader =
        mappers.accessors().readerFor(type).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    this.intoFields = mappers.fields().readerFor(type);
    this.fields = fields;
  }

  /**
   * Getters are no part of a value, so one that throws or never ends is left out. Null if Jackson
   * can make nothing of them.
   */
  @Override
  public JsonOutput.@Nullable Written write(V value) {
    for (ObjectWriter way : waysToShow) {
      JsonOutput.Written written = tryToWrite(way, value);
      if (written != null) {
        return new JsonOutput.Written(written.json(), written.notes(), !way.equals(writer));
      }
    }
    return null;
  }

  /** Drops the names that the type lacks. A constructor gives the fields that the JSON lacks. */
  @Override
  public V read(byte[] json) throws IOException {
    AtomicReference<@Nullable Class<?>> unconstructed = new AtomicReference<>();
    V value = ExactJson.read(reader.withAttribute(Instances.class, unconstructed), json);
    Class<?> type = unconstructed.get();
    if (type != null && !fields.isWhole(value, json)) {
      throw new IllegalArgumentException(
          "the JSON lacks a field, and %s has no constructor without arguments or @JsonCreator"
              .formatted(type.getSimpleName()));
    }
    return value;
  }

  /** Reads JSON that getters gave, by the first way whose value would give it again. */
  @Override
  public V readWritten(byte[] json) throws IOException {
    // A setter may change what it is given, as one that hashes a password does.
    for (ObjectReader way : List.of(reader, intoFields)) {
      if (isWrittenAgain(way, json)) {
        // Anew, since a getter may have changed the first.
        return ExactJson.read(way, json);
      }
    }
    return read(json);
  }

  private boolean isWrittenAgain(ObjectReader way, byte[] json) {
    try {
      return Arrays.equals(json, writer.writeValueAsBytes(way.readValue(json)));
    } catch (IOException notThisWay) {
      return false;
    }
  }

  private static JsonOutput.@Nullable Written tryToWrite(ObjectWriter way, Object value) {
    try {
      return JsonOutput.write(way, value);
    } catch (IOException getterFailed) {
      return null;
    }
  }

  /** Leaves out the getters that throw, and if asked, all that have no field. */
  private static final class Guard extends SimpleBeanPropertyFilter {
    private final boolean withComputed;

    Guard(boolean withComputed) {
      this.withComputed = withComputed;
    }

    @Override
    public void serializeAsField(
        Object owner, JsonGenerator out, SerializerProvider provider, PropertyWriter property)
        throws Exception {
      if (withComputed
          || !ClassFields.of(owner.getClass()).computed().contains(property.getName())) {
        try {
          property.serializeAsField(owner, out, provider);
        } catch (InvocationTargetException getterThrew) {
          // It is called before its name is written, and Jackson wraps what is thrown further in.
          property.serializeAsOmittedField(owner, out, provider);
        }
      }
    }
  }
}
