package io.corral.impl.codec;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.lang.annotation.Annotation;
import java.util.Set;

/**
 * The model of classes that were written with no thought of Corral. Their annotations describe what
 * an API shows, and may hide a field that the cache's readers need, such as a password's hash. So
 * only those that name subclasses count.
 */
enum AllFields implements ClassModel {
  MODEL;

  private static final Set<Class<?>> HEEDED =
      Set.of(JsonTypeInfo.class, JsonSubTypes.class, JsonTypeName.class);

  private static final ClassValue<ClassFields> KNOWN =
      new ClassValue<>() {
        @Override
        protected ClassFields computeValue(Class<?> type) {
          return new ClassSurvey(type, MODEL).fields();
        }
      };

  @Override
  public ClassFields fieldsOf(Class<?> type) {
    return type.isArray() || ClassFields.isOfJdk(type) ? ClassFields.OF_JDK : KNOWN.get(type);
  }

  @Override
  public boolean usesAccessors() {
    return false;
  }

  @Override
  public boolean heeds(Class<? extends Annotation> annotation) {
    return HEEDED.contains(annotation);
  }
}
