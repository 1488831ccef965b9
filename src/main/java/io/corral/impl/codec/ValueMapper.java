package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.type.TypeModifier;
import com.fasterxml.jackson.databind.type.TypeParser;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jdk8.Jdk8TypeModifier;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.vertx.core.json.jackson.VertxModule;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Jackson, set up so that a value comes back equal and stored data never names a class. */
final class ValueMapper {
  static final ObjectMapper INSTANCE = create().build();

  /** For a value that is a {@code BigDecimal} or a container of them, and so has no such field. */
  private static final ObjectMapper OF_DECIMALS =
      create().withConfigOverride(BigDecimal.class, decimal -> decimal.setFormat(asText())).build();

  private static final String NO_CLASS_NAMES =
      "cached JSON may not name a class; use @JsonTypeInfo(use = NAME) with @JsonSubTypes";

  private ValueMapper() {}

  static ObjectMapper writing(JavaType type) {
    return holdsDecimals(type) ? OF_DECIMALS : INSTANCE;
  }

  /**
   * Where it is declared, a decimal is text: a client on the bus would read a number as a double.
   */
  private static JsonFormat.Value asText() {
    return JsonFormat.Value.forShape(JsonFormat.Shape.STRING);
  }

  private static boolean holdsDecimals(JavaType type) {
    return type.hasRawClass(BigDecimal.class)
        || (type.hasContentType() && holdsDecimals(type.getContentType()));
  }

  private static JsonMapper.Builder create() {
    // maxValueSize is the limit on size.
    StreamReadConstraints anyLength =
        StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build();
    return JsonMapper.builder(JsonFactory.builder().streamReadConstraints(anyLength).build())
        .addModules(new VertxModule(), new JavaTimeModule(), new Jdk8Module())
        .annotationIntrospector(new EveryField())
        // After the modules, each of which may swap the factory for a plain one.
        .typeFactory(new NoClassNames())
        .disable(
            DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
            DeserializationFeature.ACCEPT_FLOAT_AS_INT,
            DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
        .disable(
            SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
            SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
        .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
        // A private field without a getter is part of the value too.
        .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
        .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES);
  }

  /** Writes nulls too: a field that is left out could not be told from one that is new. */
  private static final class EveryField extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonInclude.Value findPropertyInclusion(Annotated annotated) {
      return JsonInclude.Value.empty();
    }

    @Override
    public JsonFormat.@Nullable Value findFormat(Annotated annotated) {
      JsonFormat.Value declared = super.findFormat(annotated);
      return declared == null
              && annotated instanceof AnnotatedMember
              && holdsDecimals(annotated.getType())
          ? asText()
          : declared;
    }
  }

  /** Every class name that Jackson reads, as a type id or as a value, is looked up here. */
  private static final class NoClassNames extends TypeFactory {
    private static final long serialVersionUID = 1L;

    NoClassNames() {
      super(null, new TypeParser(null), new TypeModifier[] {new Jdk8TypeModifier()}, null);
    }

    @Override
    public Class<?> findClass(String name) throws ClassNotFoundException {
      throw new ClassNotFoundException(NO_CLASS_NAMES);
    }
  }
}
