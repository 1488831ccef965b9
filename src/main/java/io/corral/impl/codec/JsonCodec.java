package io.corral.impl.codec;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** JSON of one type. */
final class JsonCodec<V> implements BytesCodec<V> {
  private final JavaType type;
  private final ObjectReader reader;
  private final ObjectWriter writer;
  private final boolean immutable;

  /** Refuses JSON with other fields, for as long as it has refused nothing that is right. */
  private volatile @Nullable ObjectReader exact;

  JsonCodec(Type type) {
    this.type = ValueMapper.INSTANCE.constructType(type);
    this.reader =
        ValueMapper.INSTANCE
            .readerFor(this.type)
            .with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    this.writer = ValueMapper.writing(this.type).writerFor(this.type);
    this.exact =
        PlainRecords.only(this.type)
            ? reader.withFeatures(
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            : null;
    this.immutable = Immutability.isDeep(this.type, ValueMapper.INSTANCE.getTypeFactory());
  }

  @Override
  public Buffer encode(V value) {
    try {
      return Buffer.buffer(writer.writeValueAsBytes(value));
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public V decode(byte[] json) {
    try {
      return requireNonNull(reader.readValue(json), "the JSON is null");
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /**
   * Decodes, and throws if the type has gained or lost a field since the JSON was written. Jackson
   * can tell that only for constructor arguments, so other values are written again and compared.
   */
  V decodeSameFields(byte[] json) {
    ObjectReader quick = exact;
    if (quick == null) {
      return decodeAndCompare(json);
    }
    try {
      return requireNonNull(quick.readValue(json), "the JSON is null");
    } catch (IOException e) {
      V value = decodeAndCompare(json);
      // It was right after all, as with a record that has a getter besides its components.
      exact = null;
      return value;
    }
  }

  private V decodeAndCompare(byte[] json) {
    V value = decode(json);
    try {
      byte[] again = writer.writeValueAsBytes(value);
      if (Arrays.equals(json, again) || Shape.of(json).equals(Shape.of(again))) {
        return value;
      }
    } catch (IOException e) {
      throw failure(e);
    }
    throw new IllegalArgumentException("the JSON has other fields than " + typeName());
  }

  /** Throws if a value came back from its JSON as a supertype, or as plain maps. */
  void checkClasses(V original, V decoded) {
    if (original.getClass() == decoded.getClass()
        && !(original instanceof Map || original instanceof Collection)) {
      return;
    }
    Set<String> lost = userClasses(original).collect(Collectors.toCollection(TreeSet::new));
    userClasses(decoded).forEach(lost::remove);
    if (!lost.isEmpty()) {
      throw new IllegalArgumentException(
          "as JSON of "
              + typeName()
              + ", "
              + lost
              + " would not come back; declare the exact type, with a TypeReference or @JsonSubTypes");
    }
  }

  private static Stream<String> userClasses(@Nullable Object value) {
    if (value instanceof Map<?, ?> map) {
      return userClasses(map.values());
    }
    if (value instanceof Collection<?> items) {
      return items.stream().flatMap(JsonCodec::userClasses);
    }
    return Stream.ofNullable(value)
        .map(one -> one.getClass().getName())
        .filter(name -> !name.startsWith("java."));
  }

  @Override
  public String mediaType() {
    return MediaTypes.JSON;
  }

  @Override
  public boolean isShared() {
    return immutable;
  }

  String typeName() {
    return type.toCanonical();
  }

  private static IllegalArgumentException failure(IOException e) {
    return new IllegalArgumentException(
        e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage(), e);
  }

  /** The field names at every depth. An array's items are merged, as a set may reorder them. */
  private record Shape(Map<String, Shape> fields) {
    static Shape of(byte[] json) throws IOException {
      Shape shape = new Shape(new HashMap<>());
      shape.add(ValueMapper.INSTANCE.readTree(json));
      return shape;
    }

    private void add(JsonNode node) {
      if (node.isArray()) {
        node.forEach(this::add);
      }
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        fields
            .computeIfAbsent(field.getKey(), name -> new Shape(new HashMap<>()))
            .add(field.getValue());
      }
    }
  }
}
