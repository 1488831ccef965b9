package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.Module;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.type.TypeModifier;
import com.fasterxml.jackson.databind.type.TypeParser;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jdk8.Jdk8TypeModifier;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import io.vertx.core.json.jackson.VertxModule;
import java.math.BigDecimal;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Jackson, set up in the ways that {@link JsonCodec} needs. In none can stored data name a class.
 *
 * @param fields reads and writes a value's fields
 * @param bare the same, with cycles and any key in a map, and with no format that could round
 * @param accessors goes through getters, setters and constructors, as clients and origins expect
 * @param guarded writes as that does, for a value with a cycle or a getter that fails
 */
record Mappers(
    ObjectMapper fields, ObjectMapper bare, ObjectMapper accessors, ObjectMapper guarded) {
  /** {@code maxValueSize} is the limit on size. */
  static final StreamReadConstraints ANY_LENGTH =
      StreamReadConstraints.builder()
          .maxStringLength(Integer.MAX_VALUE)
          .maxNameLength(Integer.MAX_VALUE)
          .build();

  /** A mapper keeps every class that it has met, so it is kept by one of them and goes with it. */
  private static final ClassValue<Mappers> BY_OWNER =
      new ClassValue<>() {
        @Override
        protected Mappers computeValue(Class<?> owner) {
          return create(ClassModel.PLAIN, owner == BigDecimalText.class);
        }
      };

  /** The owner of the mappers for a decimal, or a container of them, which has no field. */
  private interface BigDecimalText {}

  static Mappers of(JavaType type) {
    List<ClassLoader> ours = lineOf(Mappers.class);
    Class<?> owner =
        classesOf(type)
            .filter(raw -> !ours.containsAll(lineOf(raw)))
            .max(Comparator.comparing(raw -> lineOf(raw).size()))
            .orElse(null);
    boolean decimals = ValueAnnotations.holdsDecimals(type);
    if (owner == null) {
      return BY_OWNER.get(decimals ? BigDecimalText.class : Mappers.class);
    }
    return decimals ? create(ClassModel.PLAIN, true) : BY_OWNER.get(owner);
  }

  /** One that shares no cache with any other. */
  static TypeFactory newTypeFactory() {
    return newTypeFactory(new Jdk8TypeModifier());
  }

  static TypeFactory newTypeFactory(TypeModifier modifier) {
    return new NoClassNames(modifier);
  }

  /** Names properties as the others do, and is only asked about them. */
  static ObjectMapper forSurvey(ClassModel model) {
    return byFields(model.builderOf(new JsonMapper()), new FieldAnnotations(model))
        .typeFactory(newTypeFactory())
        .build();
  }

  static ObjectMapper newFields(ClassModel model, boolean decimalsAsText, Module... more) {
    return build(
        byFields(base(model), new FieldAnnotations(model)).addModules(more),
        decimalsAsText,
        new FieldAccess(model, /* bare= */ false));
  }

  static ObjectMapper newBare(ClassModel model, boolean decimalsAsText, Module... more) {
    return build(
        byFields(base(model), new FieldAnnotations.Bare(model)).addModules(more),
        decimalsAsText,
        new FieldAccess(model, /* bare= */ true),
        new JsonKeys(),
        JdkTypes.bare());
  }

  static Mappers create(ClassModel model, boolean decimalsAsText) {
    return new Mappers(
        newFields(model, decimalsAsText),
        newBare(model, decimalsAsText),
        build(byAccessors(base(model), new ValueAnnotations(model)), decimalsAsText),
        build(byAccessors(base(model), new ValueAnnotations.Guarded()), decimalsAsText));
  }

  private static JsonMapper.Builder base(ClassModel model) {
    return model
        .builderOf(new JsonMapper(JsonFactory.builder().streamReadConstraints(ANY_LENGTH).build()))
        .addModules(new VertxModule(), new JavaTimeModule(), new Jdk8Module())
        .addModules(JdkTypes.forAll(), new NoteReading())
        .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
        .disable(
            DeserializationFeature.ACCEPT_FLOAT_AS_INT,
            DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
        .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
        .disable(
            SerializationFeature.FAIL_ON_EMPTY_BEANS,
            SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
            SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS);
  }

  private static JsonMapper.Builder byFields(JsonMapper.Builder mapper, FieldAnnotations meaning) {
    return mapper.annotationIntrospector(meaning).disable(MapperFeature.USE_GETTERS_AS_SETTERS);
  }

  private static JsonMapper.Builder byAccessors(
      JsonMapper.Builder mapper, ValueAnnotations meaning) {
    return mapper
        .annotationIntrospector(meaning)
        .visibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
        .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
        .addModule(new AnyConstructor());
  }

  private static ObjectMapper build(
      JsonMapper.Builder mapper, boolean decimalsAsText, Module... modules) {
    if (decimalsAsText) {
      mapper.withConfigOverride(BigDecimal.class, own -> own.setFormat(ValueAnnotations.AS_TEXT));
    }
    // The factory comes after the modules, each of which may swap it for a plain one.
    return mapper
        .addModules(modules)
        .typeFactory(newTypeFactory())
        .build()
        .setSerializerProvider(new NoteWriting());
  }

  private static Stream<Class<?>> classesOf(JavaType type) {
    Stream<JavaType> within =
        type.isArrayType()
            ? Stream.of(type.getContentType())
            : type.getBindings().getTypeParameters().stream();
    return Stream.concat(Stream.of(type.getRawClass()), within.flatMap(Mappers::classesOf));
  }

  /** A class's loader, and that loader's parents. */
  private static List<ClassLoader> lineOf(Class<?> type) {
    return Stream.iterate(type.getClassLoader(), Objects::nonNull, ClassLoader::getParent).toList();
  }

  private static final class AnyConstructor extends SimpleModule {
    private static final long serialVersionUID = 1L;

    @Override
    public void setupModule(SetupContext context) {
      context.addValueInstantiators(Instances::ifNoConstructorFits);
    }
  }

  /** Every class name that Jackson reads, as a type id or as a value, is looked up here. */
  private static final class NoClassNames extends TypeFactory {
    private static final long serialVersionUID = 1L;

    NoClassNames(TypeModifier modifier) {
      super(null, new TypeParser(null), new TypeModifier[] {modifier}, null);
    }

    @Override
    public Class<?> findClass(String name) throws ClassNotFoundException {
      throw new ClassNotFoundException(
          "cached JSON may not name a class; use a sealed type, or @JsonTypeInfo(use = NAME)");
    }
  }
}
