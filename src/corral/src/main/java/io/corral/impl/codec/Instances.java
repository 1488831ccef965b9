package io.corral.impl.codec;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import java.util.concurrent.atomic.AtomicReference;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/**
 * Makes the empty object that Jackson then fills, with no call to a constructor. A reader that has
 * an {@code AtomicReference} as an attribute under this class finds the object's class there.
 */
final class Instances {
  private Instances() {}

  static ValueInstantiator forFields(
      ClassModel model, BeanDescription bean, ValueInstantiator own, boolean usesConstructor) {
    return !isFilled(model, bean) || (usesConstructor && takesObjects(own))
        ? own
        : new Empty(new ValueInstantiator.Base(bean.getType()));
  }

  static ValueInstantiator ifNoConstructorFits(
      DeserializationConfig config, BeanDescription bean, ValueInstantiator own) {
    return !isFilled(ClassModel.PLAIN, bean) || takesObjects(own) || own.canCreateUsingDelegate()
        ? own
        : new Empty(own);
  }

  static boolean skipsConstructors(ValueInstantiator instantiator) {
    return instantiator instanceof Empty;
  }

  private static boolean isFilled(ClassModel model, BeanDescription bean) {
    return !bean.getType().isAbstract()
        && !bean.isRecordType()
        && model.isOpen(bean.getBeanClass())
        && !ClassFields.holdsItsSurroundings(bean.getBeanClass());
  }

  private static boolean takesObjects(ValueInstantiator instantiator) {
    return instantiator.canCreateUsingDefault() || instantiator.canCreateFromObjectWith();
  }

  @SuppressWarnings("serial") // A mapper is never serialized.
  private static final class Empty extends ValueInstantiator.Delegating {
    private final ObjectInstantiator<?> instances;

    Empty(ValueInstantiator rest) {
      super(rest);
      this.instances = new StdInstantiatorStrategy().newInstantiatorOf(rest.getValueClass());
    }

    @Override
    public boolean canInstantiate() {
      return true;
    }

    @Override
    public boolean canCreateUsingDefault() {
      return true;
    }

    @Override
    @SuppressWarnings("unchecked") // As the class's comment says.
    public Object createUsingDefault(DeserializationContext context) {
      if (context.getAttribute(Instances.class) instanceof AtomicReference<?> made) {
        ((AtomicReference<Class<?>>) made).set(getValueClass());
      }
      return instances.newInstance();
    }
  }
}
