package io.corral.impl.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.KeyDeserializer;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.Serializers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Writes a map's key as the text of its {@link TypeNotes} and JSON, so that any value can be one.
 */
final class JsonKeys extends SimpleModule {
  private static final long serialVersionUID = 1L;

  private static final char BEFORE_JSON = '#';

  @Override
  public void setupModule(SetupContext context) {
    ObjectMapper mapper = context.getOwner();
    context.addKeySerializers(
        new Serializers.Base() {
          @Override
          public @Nullable JsonSerializer<?> findSerializer(
              SerializationConfig config, JavaType type, BeanDescription bean) {
            return isText(type) ? null : writer(mapper, type);
          }
        });
    context.addKeyDeserializers((type, config, bean) -> isText(type) ? null : reader(mapper, type));
  }

  private static boolean isText(JavaType key) {
    return key.isTypeOrSuperTypeOf(String.class);
  }

  private static JsonSerializer<Object> writer(ObjectMapper mapper, JavaType type) {
    return new JsonSerializer<>() {
      @Override
      public void serialize(Object key, JsonGenerator out, SerializerProvider provider)
          throws IOException {
        JsonOutput.Written written = JsonOutput.write(mapper.writerFor(type), key);
        String json = new String(written.json(), UTF_8);
        out.writeFieldName(
            TypeSurvey.isLeaf(type.getRawClass())
                ? json
                : HexFormat.of().formatHex(written.notes()) + BEFORE_JSON + json);
      }
    };
  }

  private static KeyDeserializer reader(ObjectMapper mapper, JavaType type) {
    return new KeyDeserializer() {
      @Override
      public Object deserializeKey(String key, DeserializationContext context) throws IOException {
        if (TypeSurvey.isLeaf(type.getRawClass())) {
          return mapper.readValue(key, type);
        }
        int end = key.indexOf(BEFORE_JSON);
        TypeNotes notes = new TypeNotes(ByteBuffer.wrap(HexFormat.of().parseHex(key, 0, end)));
        return mapper
            .readerFor(type)
            .withAttribute(TypeNotes.class, notes)
            .readValue(key.substring(end + 1).getBytes(UTF_8));
      }
    };
  }
}
