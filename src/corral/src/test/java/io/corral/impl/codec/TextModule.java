package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.module.SimpleModule;
import java.io.IOException;
import java.util.function.Function;

/** A user's module, which has one type written as a string. */
final class TextModule {
  private TextModule() {}

  static <T> SimpleModule of(Class<T> type, Function<T, String> to, Function<String, T> from) {
    return new SimpleModule(type.getName())
        .addSerializer(
            type,
            new JsonSerializer<T>() {
              @Override
              public void serialize(T value, JsonGenerator out, SerializerProvider provider)
                  throws IOException {
                out.writeString(to.apply(value));
              }
            })
        .addDeserializer(
            type,
            new JsonDeserializer<T>() {
              @Override
              public T deserialize(JsonParser in, DeserializationContext context)
                  throws IOException {
                return from.apply(in.getText());
              }
            });
  }
}
