package io.corral.impl.codec;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Values of one type as the JSON that the world outside knows: what their getters show, and their
 * setters and constructors take.
 */
final class AccessorJson<V> {
  private final JavaType type;
  private final Mappers mappers;
  private final ObjectWriter writer;
  private final FieldJson<V> fields;

  AccessorJson(Mappers mappers, JavaType type, FieldJson<V> fields) {
    this.type = type;
    this.mappers = mappers;
    this.writer = mappers.accessors().writerFor(type);
    this.fields = fields;
  }

  /** Null if a getter throws or never ends. Getters are no part of a value, so that is no fault. */
  JsonOutput.@Nullable Written write(V value) {
    try {
      return JsonOutput.write(writer, value);
    } catch (IOException getterFailed) {
      return null;
    }
  }

  /** Drops the names that the type lacks, and leaves the fields that the JSON lacks. */
  V read(byte[] json) throws IOException {
    V value = FieldJson.read(readerOf(mappers.accessors()), json);
    // Only for a field that is still missing may a getter's collection be filled: else it doubles.
    if (fields.isWhole(value, json)) {
      return value;
    }
    try {
      return FieldJson.read(readerOf(mappers.lenient()), json);
    } catch (IOException getterGaveAView) {
      return value;
    }
  }

  /**
   * Reads JSON that Jackson's defaults wrote from a value, by the way that would write it again.
   */
  V readWritten(byte[] json) throws IOException {
    for (ObjectMapper way : new ObjectMapper[] {mappers.fields(), mappers.lenient()}) {
      V value = readIfWrittenAgain(way, json);
      if (value != null) {
        return value;
      }
    }
    return read(json);
  }

  /** Whether a value was read from JSON that has just the names that its own would have. */
  boolean hasSameNames(V value, byte[] json) throws IOException {
    byte[] again = writeAsByDefault(value);
    return Arrays.equals(json, again) || JsonNames.of(json).equals(JsonNames.of(again));
  }

  private @Nullable V readIfWrittenAgain(ObjectMapper way, byte[] json) {
    try {
      V value = FieldJson.read(readerOf(way), json);
      // A getter may change its object, so the one that is returned has met none.
      return Arrays.equals(json, writeAsByDefault(value))
          ? FieldJson.read(readerOf(way), json)
          : null;
    } catch (IOException notThisWay) {
      return null;
    }
  }

  private byte[] writeAsByDefault(V value) throws IOException {
    return mappers.lenient().writerFor(type).writeValueAsBytes(value);
  }

  private ObjectReader readerOf(ObjectMapper mapper) {
    return mapper.readerFor(type).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  }
}
