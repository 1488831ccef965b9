package io.corral.impl.codec;

import static java.lang.invoke.MethodHandles.collectArguments;
import static java.lang.invoke.MethodHandles.dropArguments;
import static java.lang.invoke.MethodHandles.filterArguments;
import static java.lang.invoke.MethodHandles.foldArguments;
import static java.lang.invoke.MethodHandles.identity;
import static java.lang.invoke.MethodHandles.insertArguments;
import static java.lang.invoke.MethodHandles.permuteArguments;
import static java.lang.invoke.MethodType.methodType;

import io.corral.impl.codec.ClassFields.Part;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * How the objects of one class are copied, field by field. The steps are joined into one method
 * handle, which the JVM compiles as it would a copy constructor.
 */
final class ClassPlan {
  private static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

  private final List<Field> holders;
  private final boolean immutable;
  private final boolean passesArguments;

  /** From an original and the copiers of its {@link #holders} to the copy. */
  private final MethodHandle steps;

  /**
   * How a copy comes to be.
   *
   * @param constructor null if none is called
   * @param arguments the fields that the constructor takes
   * @param assigned the fields that are set afterwards
   */
  record Making(
      @Nullable Constructor<?> constructor, List<Field> arguments, List<Field> assigned) {}

  /**
   * A field that is not among the parts is passed on as it is, if the making names it.
   *
   * @param immutable whether an object may be shared if all that it holds may
   */
  ClassPlan(Class<?> type, List<Part> parts, Making making, boolean immutable)
      throws ReflectiveOperationException {
    this.holders = parts.stream().map(Part::field).filter(ClassPlan::mayHoldMutable).toList();
    this.immutable = immutable;
    this.passesArguments = !making.arguments.isEmpty();
    MethodHandle fill = dropArguments(identity(Object.class), 1, Object.class, List.class);
    for (Field field : making.assigned) {
      MethodHandle set = erased(LOOKUP.unreflectSetter(field));
      fill = foldArguments(fill, collectArguments(set, 1, copyOf(field)));
    }
    int count = making.arguments.size();
    MethodHandle make =
        dropArguments(creatorOf(type, making.constructor), count, Object.class, List.class);
    for (int i = count - 1; i >= 0; i--) {
      make = foldArguments(make, i, copyOf(making.arguments.get(i)));
    }
    this.steps = foldArguments(fill, make);
  }

  /** The fields whose declared type does not show that they can be shared. */
  List<Field> holders() {
    return holders;
  }

  boolean isImmutable() {
    return immutable;
  }

  /** Whether a constructor gets the fields, and so may change them. */
  boolean passesArguments() {
    return passesArguments;
  }

  Object copy(Object original, List<Copier> ofHolders) {
    try {
      return (Object) steps.invokeExact(original, ofHolders);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable ofTheConstructor) {
      throw new IllegalArgumentException(ofTheConstructor);
    }
  }

  /** From an original and the copiers to what the copy's field is to hold. */
  private MethodHandle copyOf(Field field) throws ReflectiveOperationException {
    MethodHandle get = erased(LOOKUP.unreflectGetter(field));
    int index = holders.indexOf(field);
    if (index < 0) {
      return dropArguments(get, 1, List.class);
    }
    MethodHandle copyAt =
        LOOKUP.findStatic(
            Copier.class, "copyAt", methodType(Object.class, List.class, int.class, Object.class));
    return permuteArguments(
        filterArguments(insertArguments(copyAt, 1, index), 1, get),
        methodType(Object.class, Object.class, List.class),
        1,
        0);
  }

  private static MethodHandle creatorOf(Class<?> type, @Nullable Constructor<?> constructor)
      throws ReflectiveOperationException {
    if (constructor == null) {
      return LOOKUP
          .findVirtual(ObjectInstantiator.class, "newInstance", methodType(Object.class))
          .bindTo(new StdInstantiatorStrategy().newInstantiatorOf(type));
    }
    constructor.setAccessible(true);
    return erased(LOOKUP.unreflectConstructor(constructor).asFixedArity());
  }

  private static MethodHandle erased(MethodHandle handle) {
    return handle.asType(handle.type().erase());
  }

  private static boolean mayHoldMutable(Field field) {
    Class<?> type = field.getType();
    return !type.isEnum() && !(TypeSurvey.isJdkLeaf(type) && Modifier.isFinal(type.getModifiers()));
  }
}
