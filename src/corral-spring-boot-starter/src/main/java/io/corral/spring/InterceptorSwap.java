package io.corral.spring;

import org.springframework.beans.BeansException;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.BeanFactoryAware;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheInterceptor;
import org.springframework.core.Ordered;
import org.springframework.core.PriorityOrdered;

/** Puts Corral's interceptor in the place of the one that {@code @EnableCaching} has made. */
final class InterceptorSwap implements BeanPostProcessor, BeanFactoryAware, PriorityOrdered {
  @SuppressWarnings("NullAway.Init") // Spring sets it before any bean is processed.
  private BeanFactory beans;

  @Override
  public void setBeanFactory(BeanFactory beans) throws BeansException {
    this.beans = beans;
  }

  @Override
  public int getOrder() {
    return Ordered.LOWEST_PRECEDENCE;
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    // By default the order of the two is left to chance. Outside a method's own transaction, a hit
    // takes no connection, and a load begins before the transaction and ends after its commit.
    if (bean instanceof BeanFactoryCacheOperationSourceAdvisor advisor
        && advisor.getOrder() == Ordered.LOWEST_PRECEDENCE) {
      advisor.setOrder(Ordered.LOWEST_PRECEDENCE - 1);
    }
    return bean.getClass() == CacheInterceptor.class
        ? new CorralCacheInterceptor(
            (CacheInterceptor) bean, (ConfigurableListableBeanFactory) beans)
        : bean;
  }
}
