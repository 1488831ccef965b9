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
  private final ObjectReader reader;
  private final ExactJson<V> fields;

  MapperJson(ObjectMapper mapper, JavaType type, ExactJson<V> fields) {
    this.type = type;
    this.writer = mapper.writerFor(type);
    this.reader = mapper.readerFor(type).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    this.fields = fields;
  }

  /** Throws if the mapper does. Other JSON in its place could show what the mapper hides. */
  @Override
  public JsonOutput.Written write(V value) {
    try {
      return JsonOutput.write(writer, value);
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

  private boolean isWrittenAgain(byte[] json) {
    try {
      return Arrays.equals(json, writer.writeValueAsBytes(read(json)));
    } catch (IOException notThisWay) {
      return false;
    }
  }
}
