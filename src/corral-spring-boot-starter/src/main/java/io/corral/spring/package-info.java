/**
 * Spring's cache abstraction on Corral. {@code CorralCacheInterceptor} takes the place of Spring's
 * own, and {@code CachedCall} takes one call of an annotated method from start to end. It reaches
 * the node only through the API and {@code io.corral.spi}.
 */
@NullMarked
package io.corral.spring;

import org.jspecify.annotations.NullMarked;
