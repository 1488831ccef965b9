package io.corral.spring;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.ReflectionUtils;

/** The fields that make up an application's object. */
final class ObjectFields {
  private static final ClassValue<List<Field>> ALL =
      new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
          List<Field> fields = new ArrayList<>();
          ReflectionUtils.doWithFields(type, fields::add, ObjectFields::isReachable);
          // A JVM may list them in any order. The sort is stable, so a subclass's comes first.
          fields.sort(Comparator.comparing(Field::getName));
          return List.copyOf(fields);
        }
      };

  private ObjectFields() {}

  /** Those that are neither static nor the JDK's, by name. They are accessible. */
  static List<Field> of(Class<?> type) {
    return ALL.get(type);
  }

  static boolean isOfJdk(Class<?> type) {
    ClassLoader loader = type.getClassLoader();
    return loader == null || loader.equals(ClassLoader.getPlatformClassLoader());
  }

  /** Whether it is the JDK's, and holds no other objects. */
  static boolean isJdkValue(Object value) {
    return isOfJdk(value.getClass())
        && !(value instanceof Collection<?>
            || value instanceof Map<?, ?>
            || value instanceof Optional<?>
            || value instanceof Object[]);
  }

  /** Whether it stands for another object, which has the fields' values. */
  static boolean isProxy(Class<?> type) {
    return Proxy.isProxyClass(type)
        || type.getName().contains("$HibernateProxy")
        || type.getName().contains("$$SpringCGLIB");
  }

  private static boolean isReachable(Field field) {
    return !Modifier.isStatic(field.getModifiers())
        && !isOfJdk(field.getDeclaringClass())
        && field.trySetAccessible();
  }
}
