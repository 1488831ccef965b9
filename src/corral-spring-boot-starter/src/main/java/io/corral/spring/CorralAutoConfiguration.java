package io.corral.spring;

import io.corral.Corral;
import io.corral.CorralOptions;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import io.vertx.core.Vertx;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.cache.CacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;

/** Starts a node, and makes it the cache behind Spring's annotations. */
@AutoConfiguration(
    beforeName = {
      "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration",
      "org.springframework.boot.cache.autoconfigure.CachesEndpointAutoConfiguration"
    })
public final class CorralAutoConfiguration {
  CorralAutoConfiguration() {}

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static InterceptorSwap corralInterceptorSwap() {
    return new InterceptorSwap();
  }

  @Bean
  @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
  static Transactions corralTransactions() {
    return new Transactions();
  }

  @Bean
  CorralProperties corralProperties(ConfigurableEnvironment environment, BeanFactory beans) {
    return new CorralProperties(environment, beans);
  }

  @Bean
  @ConditionalOnMissingBean(Corral.class)
  EmbeddedNode corralNode(
      CorralProperties properties,
      ObjectProvider<Vertx> vertx,
      ObjectProvider<MeterRegistry> meters) {
    CorralOptions options = properties.node();
    meters.ifUnique(options::setMeterRegistry);
    return new EmbeddedNode(vertx.getIfUnique(), options);
  }

  /** The node closes it, and waits for that. */
  @Bean(destroyMethod = "")
  @ConditionalOnMissingBean
  Corral corral(EmbeddedNode node) {
    return node.corral();
  }

  /** With {@code spring.cache.type}, the application has asked for another cache, or for none. */
  @Bean
  @ConditionalOnMissingBean(value = CacheManager.class, name = "cacheResolver")
  @ConditionalOnProperty(name = "spring.cache.type", havingValue = "<unset>", matchIfMissing = true)
  CorralCacheManager cacheManager(
      Corral corral,
      CorralProperties properties,
      Transactions transactions,
      ObjectProvider<ObservationRegistry> observations) {
    return new CorralCacheManager(corral, properties, transactions, new Spans(observations));
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  @ConditionalOnClass(name = "org.springframework.orm.jpa.EntityManagerHolder")
  static class ServletRequests {
    @Bean
    RequestStartFilter corralRequestStartFilter(Transactions transactions) {
      return new RequestStartFilter(transactions);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnEnabledHealthIndicator.class)
  static class HealthBeans {
    @Bean
    @ConditionalOnEnabledHealthIndicator("corral")
    @ConditionalOnMissingBean(name = "corralHealthIndicator")
    CorralHealthIndicator corralHealthIndicator(Corral corral) {
      return new CorralHealthIndicator(corral);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
  static class EndpointBeans {
    @Bean
    @ConditionalOnAvailableEndpoint
    CorralEndpoint corralEndpoint(Corral corral, Environment environment) {
      return new CorralEndpoint(
          corral,
          environment.getProperty("management.endpoints.web.path-mapping.corral", "corral"));
    }
  }
}
