package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.introspect.Annotated;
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

/** Jackson, set up so that a value comes back equal and stored data never names a class. */
final class ValueMapper {
  static final ObjectMapper INSTANCE = create();

  private static final String NO_CLASS_NAMES =
      "cached JSON may not name a class; use @JsonTypeInfo(use = NAME) with @JsonSubTypes";

  private ValueMapper() {}

  private static ObjectMapper create() {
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
        // As a number, a client on the event bus would read it into a double.
        .withConfigOverride(
            BigDecimal.class,
            decimal -> decimal.setFormat(JsonFormat.Value.forShape(JsonFormat.Shape.STRING)))
        .build();
  }

  /** Writes nulls too: a field that is left out could not be told from one that is new. */
  private static final class EveryField extends JacksonAnnotationIntrospector {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonInclude.Value findPropertyInclusion(Annotated annotated) {
      return JsonInclude.Value.empty();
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
