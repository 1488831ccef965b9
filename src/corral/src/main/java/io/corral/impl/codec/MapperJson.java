package io.corral.impl.codec;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Values of one type as a user's mapper writes and reads them. */
final class MapperJson<V> implements ClientJson<V> {
  private final JavaType type;
  private final ObjectWriter writer;
  private final ObjectWriter ofAnyClass;
  private final ObjectReader reader;
  private final ExactJson<V> fields;

  MapperJson(ObjectMapper mapper, JavaType type, ExactJson<V> fields) {
    this.type = type;
    // Not writerFor, which would write the elements of a list as their declared type alone.
    this.writer = mapper.writer().forType(type);
    this.ofAnyClass = mapper.writer();
    this.reader = mapper.readerFor(type).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    this.fields = fields;
  }

  /** Throws if the mapper does. Other JSON in its place could show what the mapper hides. */
  @Override
  public JsonOutput.Written write(V value) {
    try {
      return JsonOutput.write(writerOf(value), value);
    } catch (IOException e) {
      throw Refusals.byTheMapper(type, e);
    }
  }

  @Override
  public V read(byte[] json) throws IOException {
    return ExactJson.read(reader, json);
  }

  @Override
  public V readWritten(byte[] json) throws IOException {
    // The mapper may read the fields' JSON too, but as another value.
    if (!isWrittenAgain(json)) {
      try {
        V value = fields.read(json, ByteBuffer.allocate(0));
        if (fields.isWhole(value, json)) {
          return value;
        }
      } catch (IOException notTheFields) {
        return read(json);
      }
    }
    return read(json);
  }

  /** The writer of a declared supertype would leave out what the value's own class adds. */
  private ObjectWriter writerOf(V value) {
    boolean declared =
        type.hasRawClass(value.getClass()) || type.isContainerType() || type.isReferenceType();
    return declared ? writer : ofAnyClass;
  }

  private boolean isWrittenAgain(byte[] json) {
    try {
      V value = read(json);
      return Arrays.equals(json, writerOf(value).writeValueAsBytes(value));
    } catch (IOException notThisWay) {
      return false;
    }
  }
}
