package io.corral.impl.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.BeanProperty;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.SerializationConfig;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.CacheProvider;
import com.fasterxml.jackson.databind.jsontype.TypeSerializer;
import com.fasterxml.jackson.databind.ser.DefaultSerializerProvider;
import com.fasterxml.jackson.databind.ser.SerializerFactory;
import com.fasterxml.jackson.databind.ser.std.NullSerializer;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Takes {@link TypeNotes} wherever Jackson picks a serializer by the class of a value. */
final class NoteWriting extends DefaultSerializerProvider {
  private static final long serialVersionUID = 1L;

  static final JsonSerializer<Object> NULL = new Noting(TypeNotes.NULL, NullSerializer.instance);

  NoteWriting() {}

  private NoteWriting(NoteWriting shared, SerializationConfig config, SerializerFactory factory) {
    super(shared, config, factory);
  }

  private NoteWriting(NoteWriting shared, CacheProvider caches) {
    super(shared, caches);
  }

  @Override
  public NoteWriting createInstance(SerializationConfig config, SerializerFactory factory) {
    return new NoteWriting(this, config, factory);
  }

  @Override
  public NoteWriting withCaches(CacheProvider caches) {
    return new NoteWriting(this, caches);
  }

  @Override
  public JsonSerializer<Object> findPrimaryPropertySerializer(JavaType type, BeanProperty property)
      throws JsonMappingException {
    return noting(type.getRawClass(), super.findPrimaryPropertySerializer(type, property));
  }

  @Override
  public JsonSerializer<Object> findPrimaryPropertySerializer(Class<?> type, BeanProperty property)
      throws JsonMappingException {
    return noting(type, super.findPrimaryPropertySerializer(type, property));
  }

  @Override
  public JsonSerializer<Object> findContentValueSerializer(JavaType type, BeanProperty property)
      throws JsonMappingException {
    return noting(type.getRawClass(), super.findContentValueSerializer(type, property));
  }

  @Override
  public JsonSerializer<Object> findContentValueSerializer(Class<?> type, BeanProperty property)
      throws JsonMappingException {
    return noting(type, super.findContentValueSerializer(type, property));
  }

  private static JsonSerializer<Object> noting(Class<?> type, JsonSerializer<Object> own) {
    int code = TypeNotes.codeOf(type);
    return code == TypeNotes.NONE ? own : new Noting(code, own);
  }

  private static final class Noting extends JsonSerializer<Object> {
    private final int code;
    private final JsonSerializer<Object> own;

    Noting(int code, JsonSerializer<Object> own) {
      this.code = code;
      this.own = own;
    }

    @Override
    public void serialize(@Nullable Object value, JsonGenerator out, SerializerProvider provider)
        throws IOException {
      if (out instanceof JsonOutput output) {
        output.note(code);
      }
      own.serialize(value, out, provider);
    }

    @Override
    public void serializeWithType(
        Object value, JsonGenerator out, SerializerProvider provider, TypeSerializer typing)
        throws IOException {
      own.serializeWithType(value, out, provider, typing);
    }
  }
}
