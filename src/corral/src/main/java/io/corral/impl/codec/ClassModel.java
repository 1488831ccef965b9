package io.corral.impl.codec;

import com.fasterxml.jackson.databind.json.JsonMapper;
import java.lang.annotation.Annotation;

/** Says which fields make up each class. A user's mapper has a say, as annotations do. */
interface ClassModel {
  /** Goes by each class's own annotations. */
  ClassModel PLAIN = ClassFields::of;

  ClassFields fieldsOf(Class<?> type);

  default boolean isOpen(Class<?> type) {
    return fieldsOf(type).kind() == ClassFields.ClassKind.OPEN;
  }

  /** Whether an annotation of Jackson's has any effect. */
  default boolean heeds(Class<? extends Annotation> annotation) {
    return true;
  }

  /** Whether Corral may call a class's getters and setters. */
  default boolean usesAccessors() {
    return true;
  }

  /** Whether the user's mapper has a deserializer of its own for the class. */
  default boolean hasDeserializer(Class<?> type) {
    return false;
  }

  /** Has a new mapper of Corral's see classes as this model does. */
  default JsonMapper.Builder builderOf(JsonMapper mapper) {
    return new JsonMapper.Builder(mapper);
  }
}
