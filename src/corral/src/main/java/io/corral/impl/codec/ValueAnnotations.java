package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.ObjectIdGenerators;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.PropertyName;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.annotation.JsonSerialize;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.introspect.ObjectIdInfo;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import java.lang.annotation.Annotation;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells Jackson what a class would have to say in annotations to come back whole. */
@SuppressWarnings("serial") // A mapper is never serialized.
class ValueAnnotations extends JacksonAnnotationIntrospector {
  /** A declared decimal is text: a client on the bus would read a number as a double. */
  static final JsonFormat.Value AS_TEXT = JsonFormat.Value.forShape(JsonFormat.Shape.STRING);

  private static final ObjectIdInfo NUMBERED =
      new ObjectIdInfo(
          new PropertyName("@id"),
          Object.class,
          ObjectIdGenerators.IntSequenceGenerator.class,
          null);

  final ClassModel model;

  ValueAnnotations(ClassModel model) {
    this.model = model;
  }

  @Override
  protected <A extends Annotation> @Nullable A _findAnnotation(Annotated annotated, Class<A> type) {
    return model.heeds(type) ? annotated.getAnnotation(type) : null;
  }

  @Override
  protected boolean _hasAnnotation(Annotated annotated, Class<? extends Annotation> type) {
    return model.heeds(type) && annotated.hasAnnotation(type);
  }

  @Override
  protected boolean _hasOneOf(Annotated annotated, Class<? extends Annotation>[] types) {
    return Arrays.stream(types).anyMatch(type -> _hasAnnotation(annotated, type));
  }

  /** Jackson finds {@code java.beans.Transient} without asking the methods above. */
  @Override
  public boolean hasIgnoreMarker(AnnotatedMember member) {
    return model.heeds(JsonIgnore.class) && super.hasIgnoreMarker(member);
  }

  /** A subclass's name must not rely on a getter or on a field's new name, if neither counts. */
  @Override
  public JsonTypeInfo.@Nullable Value findPolymorphicTypeInfo(
      MapperConfig<?> config, Annotated annotated) {
    JsonTypeInfo.Value declared = super.findPolymorphicTypeInfo(config, annotated);
    return declared == null || model.usesAccessors()
        ? declared
        : declared
            .withInclusionType(JsonTypeInfo.As.PROPERTY)
            .withPropertyName("@type")
            .withIdVisible(false);
  }

  /** A record cannot be referred to before it is whole, so it is written again instead. */
  @Nullable ObjectIdInfo numbering(Annotated annotated) {
    return isOpenClass(annotated) && !annotated.getRawType().isRecord() ? NUMBERED : null;
  }

  boolean isOpenClass(Annotated annotated) {
    return annotated instanceof AnnotatedClass && model.isOpen(annotated.getRawType());
  }

  static boolean holdsDecimals(JavaType type) {
    return type.hasRawClass(BigDecimal.class)
        || (type.hasContentType() && holdsDecimals(type.getContentType()));
  }

  /** Nulls are written too: a field that is left out could not be told from one that is new. */
  @Override
  public JsonInclude.Value findPropertyInclusion(Annotated annotated) {
    return JsonInclude.Value.empty();
  }

  @Override
  public JsonFormat.@Nullable Value findFormat(Annotated annotated) {
    JsonFormat.Value declared = super.findFormat(annotated);
    return declared != null ? declared : defaultFormat(annotated);
  }

  static JsonFormat.@Nullable Value defaultFormat(Annotated annotated) {
    return annotated instanceof AnnotatedMember && holdsDecimals(annotated.getType())
        ? AS_TEXT
        : null;
  }

  @Override
  public @Nullable Object findNullSerializer(Annotated annotated) {
    Object declared = super.findNullSerializer(annotated);
    return declared == null && NoteReading.readsNullAsObject(annotated.getType())
        ? NoteWriting.NULL
        : declared;
  }

  @Override
  public @Nullable TypeResolverBuilder<?> findTypeResolver(
      MapperConfig<?> config, AnnotatedClass type, JavaType declared) {
    TypeResolverBuilder<?> own = super.findTypeResolver(config, type, declared);
    return own == null && SealedTypes.isSealed(type.getRawType()) && !hasOwnWay(type)
        ? SealedTypes.typing(type.getRawType())
        : own;
  }

  @Override
  public @Nullable TypeResolverBuilder<?> findPropertyTypeResolver(
      MapperConfig<?> config, AnnotatedMember member, JavaType declared) {
    TypeResolverBuilder<?> own = super.findPropertyTypeResolver(config, member, declared);
    return own == null && SealedTypes.isSealed(declared.getRawClass()) && hasOwnWay(member)
        ? StdTypeResolverBuilder.noTypeInfoBuilder()
        : own;
  }

  @Override
  public @Nullable List<NamedType> findSubtypes(Annotated annotated) {
    List<NamedType> declared = super.findSubtypes(annotated);
    return declared == null
            && annotated instanceof AnnotatedClass
            && SealedTypes.isSealed(annotated.getRawType())
        ? SealedTypes.permitted(annotated.getRawType())
        : declared;
  }

  private boolean hasOwnWay(Annotated annotated) {
    return _hasAnnotation(annotated, JsonSerialize.class)
        || _hasAnnotation(annotated, JsonDeserialize.class)
        || (annotated instanceof AnnotatedClass type
            && (!model.isOpen(type.getRawType())
                || type.getFactoryMethods().stream()
                    .anyMatch(factory -> _hasAnnotation(factory, JsonCreator.class))));
  }

  /** Also numbers objects, as they may form a cycle, and puts a filter before their getters. */
  static final class Guarded extends ValueAnnotations {
    Guarded() {
      super(ClassModel.PLAIN);
    }

    @Override
    public @Nullable ObjectIdInfo findObjectIdInfo(Annotated annotated) {
      return numbering(annotated);
    }

    @Override
    public @Nullable Object findFilterId(Annotated annotated) {
      return isOpenClass(annotated) ? Guarded.class : null;
    }
  }
}
