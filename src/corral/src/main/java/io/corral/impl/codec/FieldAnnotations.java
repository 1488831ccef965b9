package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.ObjectIdInfo;
import com.fasterxml.jackson.databind.introspect.VisibilityChecker;
import com.fasterxml.jackson.databind.ser.std.RawSerializer;
import com.fasterxml.jackson.databind.util.NameTransformer;
import org.jspecify.annotations.Nullable;

/** Sets aside the annotations that are meant for a class's clients, and would lose a field. */
@SuppressWarnings("serial") // A mapper is never serialized.
class FieldAnnotations extends ValueAnnotations {
  FieldAnnotations(ClassModel model) {
    super(model);
  }

  @Override
  public VisibilityChecker<?> findAutoDetectVisibility(
      AnnotatedClass type, VisibilityChecker<?> checker) {
    VisibilityChecker<?> visible =
        super.findAutoDetectVisibility(type, checker)
            .withFieldVisibility(JsonAutoDetect.Visibility.ANY);
    return model.usesAccessors() || ClassFields.isOfJdk(type.getRawType())
        ? visible
        : visible
            .withGetterVisibility(JsonAutoDetect.Visibility.NONE)
            .withIsGetterVisibility(JsonAutoDetect.Visibility.NONE)
            .withSetterVisibility(JsonAutoDetect.Visibility.NONE);
  }

  @Override
  public JsonProperty.@Nullable Access findPropertyAccess(Annotated annotated) {
    JsonProperty.Access declared = super.findPropertyAccess(annotated);
    return declared == JsonProperty.Access.READ_ONLY ? null : declared;
  }

  @Override
  public @Nullable Object findSerializer(Annotated annotated) {
    Object declared = super.findSerializer(annotated);
    return declared instanceof RawSerializer<?> ? null : declared;
  }

  /** What is written is read, and a name that is unknown shows that the class has changed. */
  @Override
  public JsonIgnoreProperties.Value findPropertyIgnoralByName(
      MapperConfig<?> config, Annotated annotated) {
    return JsonIgnoreProperties.Value.forIgnoredProperties(
        super.findPropertyIgnoralByName(config, annotated).findIgnoredForSerialization());
  }

  /** A builder is of use only for what it gives the fields that are left out. */
  @Override
  public @Nullable Class<?> findPOJOBuilder(AnnotatedClass type) {
    ClassFields fields = model.fieldsOf(type.getRawType());
    return fields.kind() == ClassFields.ClassKind.OPEN
            && !fields.leavesOut()
            && !fields.parts().isEmpty()
        ? null
        : super.findPOJOBuilder(type);
  }

  /** Also sets formats aside, as they may round, and numbers objects, as they may form a cycle. */
  static final class Bare extends FieldAnnotations {
    Bare(ClassModel model) {
      super(model);
    }

    @Override
    public JsonFormat.@Nullable Value findFormat(Annotated annotated) {
      return isOpenClass(annotated)
          ? JsonFormat.Value.forShape(JsonFormat.Shape.OBJECT)
          : defaultFormat(annotated);
    }

    @Override
    public @Nullable ObjectIdInfo findObjectIdInfo(Annotated annotated) {
      return numbering(annotated);
    }

    @Override
    public @Nullable ObjectIdInfo findObjectReferenceInfo(
        Annotated annotated, @Nullable ObjectIdInfo info) {
      return info;
    }

    @Override
    public JsonSetter.Value findSetterInfo(Annotated annotated) {
      return JsonSetter.Value.empty();
    }

    @Override
    public @Nullable NameTransformer findUnwrappingNameTransformer(AnnotatedMember member) {
      return null;
    }
  }
}
