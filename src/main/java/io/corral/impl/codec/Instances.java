package io.corral.impl.codec;

import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.deser.ValueInstantiator;
import org.objenesis.instantiator.ObjectInstantiator;
import org.objenesis.strategy.StdInstantiatorStrategy;

/** Makes the empty object that Jackson then fills, with no call to a constructor. */
final class Instances {
  private Instances() {}

  /** A constructor still runs if fields are left out, since nothing else would set those. */
  static ValueInstantiator always(
      DeserializationConfig config, BeanDescription bean, ValueInstantiator own) {
    return !isFilled(bean) || (ClassFields.of(bean.getBeanClass()).leavesOut() && takesObjects(own))
        ? own
        : new Empty(new ValueInstantiator.Base(bean.getType()));
  }

  static ValueInstantiator ifNoConstructorFits(
      DeserializationConfig config, BeanDescription bean, ValueInstantiator own) {
    return !isFilled(bean) || takesObjects(own) || own.canCreateUsingDelegate()
        ? own
        : new Empty(own);
  }

  private static boolean isFilled(BeanDescription bean) {
    return !bean.getType().isAbstract()
        && !bean.isRecordType()
        && ClassFields.isOpen(bean.getBeanClass());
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
    public Object createUsingDefault(DeserializationContext context) {
      return instances.newInstance();
    }
  }
}
